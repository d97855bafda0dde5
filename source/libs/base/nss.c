#include "base/nss.h"

#include <arpa/inet.h>
#include <grp.h>
#include <netdb.h>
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

/* By name, or with NULL by id. The entry points into the room. */
static int find_user(const char *name, uid_t uid, struct room *room, struct passwd *ret)
{
    struct passwd *found = NULL;
    int code = ERANGE;
    while (code == ERANGE && grow(room))
        code = name ? getpwnam_r(name, ret, room->data, room->size, &found)
                    : getpwuid_r(uid, ret, room->data, room->size, &found);
    return found ? 0 : failure(code);
}

int nss_user_name(uid_t uid, char **ret)
{
    AUTO(room_free) struct room room = { 0 };
    struct passwd entry = { 0 };
    int rc = find_user(NULL, uid, &room, &entry);
    if (rc == 0)
        *ret = xstrdup(entry.pw_name);
    return rc;
}

int nss_user_ids(const char *name, uid_t *ret_uid, gid_t *ret_gid)
{
    AUTO(room_free) struct room room = { 0 };
    struct passwd entry = { 0 };
    int rc = find_user(name, 0, &room, &entry);
    if (rc < 0)
        return rc;
    *ret_uid = entry.pw_uid;
    *ret_gid = entry.pw_gid;
    return 0;
}

int nss_home(const char *user, uid_t uid, char **ret)
{
    AUTO(room_free) struct room room = { 0 };
    struct passwd entry = { 0 };
    int rc = find_user(user, uid, &room, &entry);
    if (rc == 0)
        *ret = xstrdup(entry.pw_dir);
    return rc;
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

static bool add_names(const struct hostent *entry, struct strv *names)
{
    if (!entry)
        return false;
    strv_push(names, entry->h_name);
    for (char **alias = entry->h_aliases; *alias; alias++)
        strv_push(names, *alias);
    return true;
}

/* getaddrinfo() would not tell the aliases. */
void nss_host_names(const char *name, struct strv *out)
{
    struct hostent entry, *found = NULL;
    struct in6_addr address;
    char room[16 * KIB];
    int code, family = strchr(name, ':') ? AF_INET6 : AF_INET;
    if (inet_pton(family, name, &address) != 1) {
        gethostbyname2_r(name, AF_INET, &entry, room, sizeof room, &found, &code);
        if (!found)
            gethostbyname2_r(name, family = AF_INET6, &entry, room, sizeof room, &found, &code);
        if (!add_names(found, out))
            return;
        memcpy(&address, found->h_addr_list[0], (size_t)found->h_length);
    }
    gethostbyaddr_r(&address, family == AF_INET ? sizeof(struct in_addr) : sizeof address, family, &entry, room,
                    sizeof room, &found, &code);
    add_names(found, out);
}
