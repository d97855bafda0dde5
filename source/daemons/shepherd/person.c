#include "person.h"

#include <grp.h>
#include <pwd.h>

int person_find(const char *name, struct person *ret, struct error *err)
{
    const struct passwd *entry = name ? getpwnam(name) : NULL;
    if (!entry)
        return error_set(err, -ENOENT, "can't get password entry for user \"%s\"", text_or(name, ""));
    if (geteuid() != 0 && entry->pw_uid != geteuid())
        return error_set(err, -EPERM, "sge_execd does not run as root here, so it cannot act as \"%s\"", name);
    *ret =
        (struct person){ xstrdup(name), xstrdup(entry->pw_dir), xstrdup(*entry->pw_shell ? entry->pw_shell : "/bin/sh"),
                         entry->pw_uid, entry->pw_gid,          { 0 } };
    for (int count = 64;;) {
        AUTO(freep) gid_t *groups = xcalloc((size_t)count, sizeof *groups);
        if (getgrouplist(name, ret->gid, groups, &count) < 0)
            continue;
        for (int i = 0; i < count; i++)
            ids_push(&ret->groups, groups[i]);
        return 0;
    }
}

int person_become(const struct shepherd *shepherd, struct person *person, bool for_good, struct error *err)
{
    if (getuid() != 0)
        return 0;
    if (shepherd->launch.tracking_gid && person->groups.count < sysconf(_SC_NGROUPS_MAX))
        ids_push(&person->groups, shepherd->launch.tracking_gid);
    if (seteuid(0) < 0 || setgroups(person->groups.count, person->groups.items) < 0 || setgid(person->gid) < 0 ||
        (for_good ? setuid(person->uid) : seteuid(person->uid)) < 0)
        return error_errno(err, "can't become user \"%s\"", person->name);
    return 0;
}
