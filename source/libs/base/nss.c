#include "base/nss.h"

#include <grp.h>
#include <pwd.h>

#define FIRST_BYTES (16 * KIB)
#define MOST_BYTES (256 * MIB) /* of a group, with the names of its members */
#define MOST_GROUPS 65536

struct room {
    char *data;
    size_t size;
};

static void room_free(struct room *room)
{
    free(room->data);
}

static bool grow(struct room *room)
{
    free(room->data);
    room->size = room->size ? 4 * room->size : FIRST_BYTES;
    room->data = xmalloc(room->size);
    return room->size <= MOST_BYTES;
}

static int failure(int code)
{
    return code == 0 || code == ESRCH ? -ENOENT : -code;
}

int nss_user_name(uid_t uid, char **ret)
{
    AUTO(room_free) struct room room = { 0 };
    struct passwd entry, *found = NULL;
    int code = ERANGE;
    while (code == ERANGE && grow(&room))
        code = getpwuid_r(uid, &entry, room.data, room.size, &found);
    if (!found)
        return failure(code);
    *ret = xstrdup(found->pw_name);
    return 0;
}

int nss_user_ids(const char *name, uid_t *ret_uid, gid_t *ret_gid)
{
    AUTO(room_free) struct room room = { 0 };
    struct passwd entry, *found = NULL;
    int code = ERANGE;
    while (code == ERANGE && grow(&room))
        code = getpwnam_r(name, &entry, room.data, room.size, &found);
    if (!found)
        return failure(code);
    *ret_uid = found->pw_uid;
    *ret_gid = found->pw_gid;
    return 0;
}

int nss_group_name(gid_t gid, char **ret)
{
    AUTO(room_free) struct room room = { 0 };
    struct group entry, *found = NULL;
    int code = ERANGE;
    while (code == ERANGE && grow(&room))
        code = getgrgid_r(gid, &entry, room.data, room.size, &found);
    if (!found)
        return failure(code);
    *ret = xstrdup(found->gr_name);
    return 0;
}

int nss_group_id(const char *name, gid_t *ret)
{
    AUTO(room_free) struct room room = { 0 };
    struct group entry, *found = NULL;
    int code = ERANGE;
    while (code == ERANGE && grow(&room))
        code = getgrnam_r(name, &entry, room.data, room.size, &found);
    if (!found)
        return failure(code);
    *ret = found->gr_gid;
    return 0;
}

void nss_groups_of(const char *user, gid_t gid, struct ids *out)
{
    AUTO(freep) gid_t *groups = xreallocarray(NULL, MOST_GROUPS, sizeof *groups);
    int count = MOST_GROUPS;
    getgrouplist(user, gid, groups, &count); /* the kernel allows no more */
    for (int i = 0; i < MIN(count, MOST_GROUPS); i++)
        ids_add(out, groups[i]);
}
