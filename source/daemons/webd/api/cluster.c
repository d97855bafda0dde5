/* What the API has of the cluster as the commands show it. */
#include "api/api.h"
#include "api/figures.h"
#include "views/demand.h"
#include "views/history.h"
#include "views/hosts.h"
#include "views/policies.h"
#include "views/shares.h"

#include <math.h>

#define USUAL_ENTRIES 100
#define MOST_ENTRIES 10000

int serve_usage(struct call *call, struct error *err)
{
    static const char *const names[] = { "time", "used", "total", "waiting" };
    static struct figures figures;
    if (figures_fetch(call, (struct metric_request){ FAMILY_BIT(FAMILY_USE) }, &figures, err) < 0)
        return -EIO;
    call->json.is_one_line = true;
    status_open_json(&call->json, "samples");
    EACH (struct metric_row, sample, &figures.rows[FAMILY_USE]) {
        json_open(&call->json, NULL, '{');
        for (size_t i = 0; i < ARRAY_SIZE(names); i++)
            json_put_number(&call->json, names[i], round(100 * metric_value(sample, i)) / 100);
        json_close(&call->json, '}');
    }
    status_close_json(&call->json);
    return 0;
}

int serve_demand(struct call *call, struct error *err)
{
    AUTO(demand_free) struct demand demand = { 0 };
    if (demand_fetch(&call->session, &(struct query){ 0 }, &demand, err) < 0)
        return -EIO;
    view_demand(&demand, &call->out);
    return 0;
}

int serve_queues(struct call *call, struct error *err)
{
    AUTO(status_free) struct status status = { 0 };
    if (status_fetch(&call->session, &(struct query){ QUERY_QUEUES }, &status, err) < 0)
        return -EIO;
    status_open_json(&call->json, "cluster_queues");
    view_cluster_queues(&call->json, &status.queues);
    json_close(&call->json, ']');
    json_open(&call->json, "queues", '[');
    queues_sort_for_listing(&status.queues);
    EACH (struct queue_row, queue, &status.queues)
        status_put_queue(&call->json, queue);
    status_close_json(&call->json);
    return 0;
}

int serve_quotas(struct call *call, struct error *err)
{
    AUTO(status_free) struct status status = { 0 };
    AUTO(query_clear) struct query query = { QUERY_QUOTAS };
    call_list(call, "user", &query.users);
    if (status_fetch(&call->session, &query, &status, err) < 0)
        return -EIO;
    status_open_json(&call->json, "quotas");
    EACH (struct quota_row, row, &status.quotas)
        view_quota(&call->json, row);
    status_close_json(&call->json);
    return 0;
}

int serve_budgets(struct call *call, struct error *err)
{
    AUTO(status_free) struct status status = { 0 };
    AUTO(query_clear) struct query query = { QUERY_BUDGETS };
    strv_push(&query.users, "$user");
    if (status_fetch(&call->session, &query, &status, err) < 0)
        return -EIO;
    view_budgets(&status.budgets, &call->out);
    return 0;
}

int serve_shares(struct call *call, struct error *err)
{
    AUTO(status_free) struct status status = { 0 };
    AUTO(ids_free) struct ids fields = { 0 };
    if (status_fetch(&call->session, &(struct query){ QUERY_SHARES }, &status, err) < 0)
        return -EIO;
    while (fields.count < CLASSIC_SHARE_COLUMNS)
        ids_push(&fields, fields.count);
    view_shares(&fields, &status.shares, now_usec(), &call->out);
    return 0;
}

static bool keep_entry(unsigned type, void *message, void *entries)
{
    if (type == MSG_AUDIT_ENTRY)
        message_keep(entries, type, message);
    return type != MSG_NOTE;
}

int serve_history(struct call *call, struct error *err)
{
    static struct vec entries;
    AUTO(audit_request_clear) struct audit_request request = { 0 };
    uint64_t since = 0, limit = USUAL_ENTRIES;
    if (call_number(call, "since", 0, UINT32_MAX, &since, err) < 0 ||
        call_number(call, "limit", 1, MOST_ENTRIES, &limit, err) < 0)
        return -EINVAL;
    request.since_usec = since * USEC_PER_SEC;
    call_list(call, "object", &request.objects);
    call_list(call, "user", &request.users);
    if (call_master(call, MSG_AUDIT, &request, keep_entry, &entries, err) < 0)
        return -EIO;
    status_open_json(&call->json, "objects");
    for (size_t i = entries.count - MIN(entries.count, limit); i < entries.count; i++) {
        audit_word_dates(entries.items[i]);
        view_audit_entry(&call->json, entries.items[i]);
    }
    status_close_json(&call->json);
    return 0;
}
