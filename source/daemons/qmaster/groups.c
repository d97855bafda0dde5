#include "groups.h"

#include "base/nss.h"
#include "daemon/worker.h"

#define REFRESH_USEC (60 * USEC_PER_SEC)
#define RETRY_USEC (5 * USEC_PER_SEC)
#define TRY_AGAIN_LATER 25 /* qsub's exit status */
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
    bool changed = false;
    for (uint32_t i = 0; i < groups->names.count; i++) {
        const char *name = groups->names.items[i];
        if (groups->ids.items[i] != NO_ID) {
            changed |= catalog_set_group_id(&master->catalog, name, groups->ids.items[i]);
            strv_remove(&groups->missed, name);
        } else if (strv_add(&groups->missed, name)) {
            log_warning("a userset has the group \"%s\", which the name service does not know", name);
        }
    }
    strv_free(&groups->names);
    ids_free(&groups->ids);
    if (changed) {
        sched_invalidate(master->sched);
        master_wake(master);
    }
    if (groups->due_usec == 0) /* a userset has changed meanwhile */
        groups_tick(master);
}

/* Between two refreshes, only those without a number are asked for. */
static void start_round(struct groups *groups)
{
    const struct catalog *catalog = &groups->master->catalog;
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

static bool is_open(const struct userset *userset, const struct identity *who)
{
    return who->unnamed.count && userset_judge(userset, who) == MEMBER_UNKNOWN;
}

static void word_question(const char *denial, const struct userset *userset, const struct identity *who,
                          struct error *err)
{
    error_format(err, TRY_AGAIN_LATER,
                 "%s: cannot tell whether %s is in the userset \"%s\": group id %u has no name on host \"%s\", and "
                 "qmaster's host does not know the group \"%s\"",
                 denial, who->user, userset->name, who->unnamed.items[0], who->host, userset_unknown_group(userset));
}

/* If the owner's unnamed groups were just this one, or none of any userset for NULL. */
static bool would_fit_with(struct sched *sched, const struct request *request, const char *group)
{
    struct request supposed = *request;
    AUTO(strv_free) struct strv names = { 0 };
    strv_extend(&names, &request->owner.groups);
    if (group)
        strv_push(&names, group);
    supposed.owner.groups = names;
    supposed.owner.unnamed = (struct ids){ 0 };
    return sched_would_fit(sched, &supposed, VIEW_EMPTY, NULL);
}

int groups_check_job(struct master *master, const struct request *request, const char *verdict, struct error *err)
{
    const struct userset *first = NULL, *decisive = NULL;
    if (request->owner.unnamed.count == 0)
        return 0;
    MAP_EACH (const struct userset, userset, &master->catalog.objects[KIND_USERSET]) {
        if (decisive || !is_open(userset, &request->owner))
            continue;
        if (!first && sched_would_fit(master->sched, request, VIEW_EMPTY, NULL))
            return 0;
        first = first ? first : userset;
        /* It decides if the job would fit with the owner inside alone, or outside alone. */
        if (would_fit_with(master->sched, request, userset_unknown_group(userset)) !=
            would_fit_with(master->sched, request, NULL))
            decisive = userset;
    }
    if (!decisive && !(first && would_fit_with(master->sched, request, NULL)))
        return 0;
    word_question(verdict, decisive ? decisive : first, &request->owner, err);
    return -EAGAIN;
}

int groups_explain_denial(const struct catalog *catalog, const struct identity *who, struct error *err)
{
    struct error denial = *err;
    MAP_EACH (const struct userset, userset, &catalog->objects[KIND_USERSET])
        if (is_open(userset, who))
            word_question(denial.text, userset, who, err);
    return -EPERM;
}

int groups_check_guest(const struct catalog *catalog, const struct identity *who, struct error *err)
{
    struct identity claimed = *who;
    claimed.unnamed = who->unlisted;
    MAP_EACH (const struct userset, userset, &catalog->objects[KIND_USERSET])
        if (who->unlisted.count && userset_contains(userset, &claimed) && !userset_contains(userset, who))
            return error_set(err, -EAGAIN, "its name service does not know a group of the userset \"%s\" at present",
                             userset->name);
    return 0;
}
