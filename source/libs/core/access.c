#include "core/access.h"

#include "model/people.h"

bool core_is_manager(const struct core *core, const struct identity *who)
{
    return catalog_find(&core->catalog, KIND_MANAGER, who->user);
}

bool core_is_operator(const struct core *core, const struct identity *who)
{
    return core_is_manager(core, who) || catalog_find(&core->catalog, KIND_OPERATOR, who->user);
}

bool core_is_admin_host(const struct core *core, const char *host)
{
    return streq(host, core->master_host) || catalog_find(&core->catalog, KIND_ADMIN_HOST, host);
}

bool core_is_submit_host(const struct core *core, const char *host)
{
    return core->catalog.config->qmaster.any_submit_host || catalog_find(&core->catalog, KIND_SUBMIT_HOST, host);
}

void core_set_group_id(struct core *core, const char *group, uint32_t gid)
{
    if (catalog_set_group_id(&core->catalog, group, gid))
        sched_invalidate(core->sched);
}

static bool is_open(const struct userset *userset, const struct identity *who)
{
    return who->unnamed.count && userset_judge(userset, who) == MEMBER_UNKNOWN;
}

static void add_question(const struct userset *userset, const struct identity *who, struct error *err)
{
    error_wrap(err, TRY_AGAIN_LATER, REPLY_GROUP_UNKNOWN, "%s%s%u%s%s", who->user, userset->name, who->unnamed.items[0],
               who->host, userset_unknown_group(userset));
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

int groups_check_job(const struct core *core, const struct request *request, enum reply_code verdict, struct error *err)
{
    const struct userset *first = NULL, *decisive = NULL;
    if (request->owner.unnamed.count == 0)
        return 0;
    MAP_EACH (const struct userset, userset, &core->catalog.objects[KIND_USERSET]) {
        if (decisive || !is_open(userset, &request->owner))
            continue;
        if (!first && sched_would_fit(core->sched, request, VIEW_EMPTY, NULL))
            return 0;
        first = first ? first : userset;
        /* It decides if the job would fit with the owner inside alone, or outside alone. */
        if (would_fit_with(core->sched, request, userset_unknown_group(userset)) !=
            would_fit_with(core->sched, request, NULL))
            decisive = userset;
    }
    if (!decisive && !(first && would_fit_with(core->sched, request, NULL)))
        return 0;
    error_encode(err, 1, verdict, "");
    add_question(decisive ? decisive : first, &request->owner, err);
    return -EAGAIN;
}

int groups_explain_denial(const struct catalog *catalog, const struct identity *who, struct error *err)
{

    const struct userset *last = NULL;
    MAP_EACH (const struct userset, userset, &catalog->objects[KIND_USERSET])
        if (is_open(userset, who))
            last = userset;
    if (last)
        add_question(last, who, err);
    return -EPERM;
}

bool core_awaits_groups(const struct core *core, const struct request *request, struct reason *ret)
{
    struct error err;
    if (groups_check_job(core, request, REPLY_AWAITS_NAME_SERVICE, &err) == 0)
        return false;
    *ret = reason_of_error(&err);
    return true;
}
