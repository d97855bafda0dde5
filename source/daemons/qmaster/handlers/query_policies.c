#include "handlers/query_policies.h"

#include "base/pattern.h"
#include "sched/describe.h"
#include "store/spending.h"

void query_send_shares(struct peer *peer)
{
    AUTO(vec_free) struct vec rows = { 0 };
    sched_describe_shares(core_sched(peer->master->core), now_usec(), &rows);
    EACH (struct share_row, row, &rows) {
        peer_send(peer, MSG_SHARE_ROW, row);
        object_free(&share_row_type, row);
    }
}

struct asking {
    struct peer *peer;
    const struct query *query;
};

/* A holder must be one of those asked for; a shared limit must apply to one of them. */
static bool is_wanted(const struct catalog *catalog, const struct quota_use *use, enum quota_filter filter,
                      const struct strv *asked)
{
    const char *holder = use->holders[filter];
    EACH (char, name, asked) {
        const struct userset *set =
            filter == FILTER_USERS ? catalog_find(catalog, KIND_USERSET, text_after(name, "@")) : NULL;
        if (holder ? (filter == FILTER_HOSTS ? catalog_host_matches(catalog, name, holder)
                                             : pattern_match(name, holder)) ||
                         (set && strv_contains(&set->entries, holder))
                   : !pattern_is_literal(name) || *name == '@' ||
                         quota_filter_admits(catalog, use->rule, filter, name, NULL))
            return true;
    }
    return asked->count == 0;
}

static void send_use(const struct quota_use *use, void *context)
{
    const struct asking *asking = context;
    const struct query *query = asking->query;
    const struct catalog *catalog = core_catalog(asking->peer->master->core);
    const struct strv *asked[FILTER_COUNT] = { &query->users,  &query->projects, &query->pes,
                                               &query->queues, &query->hosts,    &(struct strv){ 0 } };
    struct quota_row row = { .rule = (char *)use->rule_label,
                             .resource = (char *)use->resource,
                             .limit = (char *)use->limit,
                             .used = (char *)use->used };
    bool wanted = query->shown_resources.count == 0;
    EACH (char, name, &query->shown_resources)
        wanted |= catalog_find_complex(catalog, name) == catalog_find_complex(catalog, use->resource);
    for (enum quota_filter filter = 0; filter < FILTER_COUNT; filter++) {
        AUTO(buf_free) struct buf list = { 0 };
        wanted &= is_wanted(catalog, use, filter, asked[filter]);
        quota_filter_format(use->rule, filter, &list);
        if (use->rule->filters[filter].count)
            pairs_set(&row.filters, quota_filter_names[filter], text_or(use->holders[filter], list.data));
    }
    if (wanted)
        peer_send(asking->peer, MSG_QUOTA_ROW, &row);
    strv_free(&row.filters);
}

void query_send_quotas(struct peer *peer, const struct query *query)
{
    sched_describe_quotas(core_sched(peer->master->core), send_use, &(struct asking){ peer, query });
}

/* Whether it may hold for a job of any of those users, in any of those projects. */
static bool concerns(const struct catalog *catalog, const struct budget *budget, const struct query *query)
{
    bool has_user = query->users.count == 0, has_project = query->projects.count == 0 || budget->projects.count == 0;
    EACH (char, user, &query->users) {
        has_user |= budget_covers(catalog, &(struct budget){ .users = budget->users }, user, NULL) || streq(user, "*");
        EACH (char, entry, &budget->users)
            has_user |= pattern_match_name(user, entry);
    }
    EACH (char, project, &budget->projects)
        has_project |= pattern_match_any(&query->projects, project);
    return has_user && has_project;
}

void query_send_budgets(struct peer *peer, const struct query *query)
{
    const struct catalog *catalog = core_catalog(peer->master->core);
    AUTO(vec_free) struct vec rows = { 0 };
    core_list_budgets(master_enter(peer->master), &rows);
    bool is_outdated = rows.count && spending_is_outdated(peer->master);
    EACH (struct budget_row, row, &rows) {
        row->is_outdated = is_outdated;
        if (concerns(catalog, catalog_find(catalog, KIND_BUDGET, row->name), query))
            peer_send(peer, MSG_BUDGET_ROW, row);
        object_free(&budget_row_type, row);
    }
}

static void list_problems(struct master *master, const struct reservation *reservation, struct strv *out)
{
    EACH (struct grant, grant, &reservation->grants) {
        const struct node *node = sched_node(core_sched(master->core), grant->host);
        EACH (struct instance, instance, node ? node_instances(node) : &(struct vec){ 0 }) {
            const char *word = instance_state(instance) & INSTANCE_UNKNOWN     ? "unknown"
                               : instance_state(instance) & INSTANCE_ERROR     ? "error"
                               : instance_state(instance) & INSTANCE_DISABLED  ? "disabled"
                               : instance_state(instance) & INSTANCE_SUSPENDED ? "suspended"
                                                                               : NULL;
            if (word && streq(instance_values(instance)->name, grant->queue))
                strv_push_owned(out, xasprintf("reserved queue %s is %s", instance_name(instance), word));
        }
    }
}

void query_send_advances(struct peer *peer, const struct query *query)
{
    const struct reservation *reservation;
    for (uint32_t id = 0; (reservation = core_next_advance(peer->master->core, &id));) {
        AUTO(freep) char *number = xasprintf("%u", id);
        if (query->jobs.count ? !strv_contains(&query->jobs, number)
                              : !pattern_match_any(&query->users, reservation->request.owner.user))
            continue;
        struct reservation row = *reservation;
        list_problems(peer->master, reservation, &row.problems);
        row.state = row.deleted ? "d" : row.problems.count ? (row.begun ? "E" : "W") : row.begun ? "r" : "w";
        peer_send(peer, MSG_RESERVATION, &row);
        strv_free(&row.problems);
    }
}
