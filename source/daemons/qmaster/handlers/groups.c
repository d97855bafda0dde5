#include "handlers/groups.h"

#include "base/nss.h"
#include "daemon/worker.h"

#define REFRESH_USEC (60 * USEC_PER_SEC)
#define RETRY_USEC (5 * USEC_PER_SEC)

#define NO_ID ((gid_t)-1)

struct groups {
    struct master *master;
    struct worker *worker;
    uint64_t due_usec, refresh_usec;
    struct strv missed; /* and logged */

    /* The worker's. */
    struct strv names;
    struct ids ids;
};

static void look_up(void *chore)
{
    struct groups *groups = chore;
    EACH (char, name, &groups->names) {
        gid_t gid;
        ids_push(&groups->ids, nss_group_id(name, &gid) == 0 ? gid : NO_ID);
    }
}

/* A group that is not found keeps the number that it had. */
static void learn(void *chore)
{
    struct groups *groups = chore;
    struct master *master = groups->master;

    for (uint32_t i = 0; i < groups->names.count; i++) {
        const char *name = groups->names.items[i];
        if (groups->ids.items[i] != NO_ID) {
            core_set_group_id(master_enter(master), name, groups->ids.items[i]);
            strv_remove(&groups->missed, name);
        } else if (strv_add(&groups->missed, name)) {
            log_warning("a userset has the group \"%s\", which the name service does not know", name);
        }
    }
    strv_free(&groups->names);
    ids_free(&groups->ids);

    if (groups->due_usec == 0) /* a userset has changed meanwhile */
        groups_tick(master);
}

/* Between two refreshes, only those without a number are asked for. */
static void start_round(struct groups *groups)
{
    const struct catalog *catalog = core_catalog(groups->master->core);
    AUTO(map_free) struct map seen = { 0 };
    uint64_t now = monotonic_usec();
    bool all = now >= groups->refresh_usec;
    MAP_EACH (const struct userset, userset, &catalog->objects[KIND_USERSET])
        EACH (char, entry, &userset->entries)
            if (*entry == '@' && (all || !map_get(&catalog->group_ids, entry + 1)) && !map_put(&seen, entry, entry))
                strv_push(&groups->names, entry + 1);
    groups->due_usec = now + RETRY_USEC;
    if (all)
        groups->refresh_usec = now + REFRESH_USEC;
    if (groups->names.count == 0)
        return;
    if (!groups->worker)
        groups->worker = worker_new(groups->master->loop);
    worker_post(groups->worker, look_up, learn, groups);
}

void groups_tick(struct master *master)
{
    if (!master->groups)
        *(master->groups = xmalloc(sizeof *master->groups)) = (struct groups){ master };
    if (master->groups->names.count == 0 && monotonic_usec() >= master->groups->due_usec)
        start_round(master->groups);
}

void groups_look_up(struct master *master)
{
    if (!master->groups) /* it does not serve yet */
        return;
    master->groups->due_usec = 0;
    groups_tick(master);
}
