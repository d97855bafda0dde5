#include "model/people.h"

#include "base/text.h"

static const struct codec codec_userset_types = CODEC_FLAGS("userset type", "ACL", "DEPT");

/* clang-format off */
static const struct field userset_fields[] = {
    FIELD(1, "name",    struct userset, name,    codec_name,          "template"),
    FIELD(2, "type",    struct userset, types,   codec_userset_types, "ACL"),
    FIELD(3, "fshare",  struct userset, fshare,  codec_u32,           "0"),
    FIELD(4, "oticket", struct userset, oticket, codec_u32,           "0"),
    FIELD(5, "entries", struct userset, entries, codec_comma_names,   NULL, .flags = FIELD_MAY_BE_EMPTY),
};

static const struct field project_fields[] = {
    FIELD(1, "name",    struct project, name,               codec_name,  "template"),
    FIELD(2, "oticket", struct project, oticket,            codec_u32,   "0"),
    FIELD(3, "fshare",  struct project, fshare,             codec_u32,   "0"),
    FIELD(4, "acl",     struct project, access.user_lists,  codec_names, NULL, .refers = KIND_USERSET),
    FIELD(5, "xacl",    struct project, access.xuser_lists, codec_names, NULL, .refers = KIND_USERSET),
};

static const struct field user_fields[] = {
    FIELD(1, "name",            struct user, name,            codec_string, "template"),
    FIELD(2, "oticket",         struct user, oticket,         codec_u32,    "0"),
    FIELD(3, "fshare",          struct user, fshare,          codec_u32,    "0"),
    FIELD(4, "delete_time",     struct user, delete_time,     codec_u32,    "0"),
    FIELD(5, "default_project", struct user, default_project, codec_name,   NULL, .refers = KIND_PROJECT),
};

static const struct field identity_fields[] = {
    MEMBER(1, struct identity, uid,    codec_u32),
    MEMBER(2, struct identity, gid,    codec_u32),
    MEMBER(3, struct identity, user,   codec_string),
    MEMBER(4, struct identity, group,  codec_string),
    MEMBER(5, struct identity, host,   codec_string),
    MEMBER(6, struct identity, groups, codec_strings),
    MEMBER(7, struct identity, unnamed,  codec_ids),
    MEMBER(8, struct identity, unlisted, codec_ids),
    MEMBER(9, struct identity, home,     codec_string),
};
/* clang-format on */

const struct object_type userset_type =
    OBJECT_TYPE("userset", struct userset, userset_fields, KEEPS_UNKNOWN(struct userset), .name_width = 8);
const struct object_type project_type =
    OBJECT_TYPE("project", struct project, project_fields, KEEPS_UNKNOWN(struct project));
const struct object_type user_type = OBJECT_TYPE("user", struct user, user_fields, KEEPS_UNKNOWN(struct user));
const struct object_type identity_type = OBJECT_TYPE("identity", struct identity, identity_fields);

static const uint32_t *id_of(const struct userset *userset, const char *group)
{
    return userset->group_ids ? map_get(userset->group_ids, group) : NULL;
}

static bool has_group(const struct userset *userset, const struct identity *who, const char *group)
{
    const uint32_t *gid = who->unnamed.count ? id_of(userset, group) : NULL;
    return streq(group, who->group) || strv_contains(&who->groups, group) || (gid && ids_contain(&who->unnamed, *gid));
}

bool userset_contains(const struct userset *userset, const struct identity *who)
{
    EACH (char, entry, &userset->entries)
        if (*entry == '@' ? has_group(userset, who, entry + 1) : streq(entry, who->user))
            return true;
    return false;
}

const char *userset_unknown_group(const struct userset *userset)
{
    EACH (char, entry, &userset->entries)
        if (*entry == '@' && !id_of(userset, entry + 1))
            return entry + 1;
    return NULL;
}

enum membership_verdict userset_judge(const struct userset *userset, const struct identity *who)
{
    if (userset_contains(userset, who))
        return MEMBER_YES;
    return who->unnamed.count && userset_unknown_group(userset) ? MEMBER_UNKNOWN : MEMBER_NO;
}
