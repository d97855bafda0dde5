#include "owners.h"

#include <sys/stat.h>

#define KEEP_USEC (5 * USEC_PER_SEC)

static bool account_files_changed(struct execd *execd)
{
    static const char *const paths[ARRAY_SIZE(execd->account_files)] = { "/etc/passwd", "/etc/group" };
    bool changed = false;
    for (size_t i = 0; i < ARRAY_SIZE(paths); i++) {
        struct stat status = { 0 };
        struct timespec *known = &execd->account_files[i];
        changed |= stat(paths[i], &status) < 0 || status.st_ctim.tv_sec != known->tv_sec ||
                   status.st_ctim.tv_nsec != known->tv_nsec;
        *known = status.st_ctim;
    }
    return changed;
}

void owner_recall(struct execd *execd, const char *user, struct buf *out)
{
    uint64_t now = monotonic_usec();
    if (account_files_changed(execd) || now > execd->owners_since_usec + KEEP_USEC) {
        MAP_EACH (struct buf, packed, &execd->owners) {
            buf_free(packed);
            free(packed);
        }
        map_free(&execd->owners);
        execd->owners_since_usec = now;
    }
    const struct buf *packed = map_get(&execd->owners, user);
    if (packed)
        buf_append(out, packed->data, packed->size);
}

void owner_remember(struct execd *execd, uint64_t launched_usec, struct buf *packed)
{
    AUTO(person_clear) struct person person = { 0 };
    if (packed->size && launched_usec >= execd->owners_since_usec &&
        object_unpack(&person_type, &person, packed->data, packed->size, &(struct error){ 0 }) == 0 && person.name &&
        !map_get(&execd->owners, person.name)) {
        map_put(&execd->owners, person.name, memcpy(xmalloc(sizeof *packed), packed, sizeof *packed));
        *packed = (struct buf){ 0 };
    }
    buf_free(packed);
}
