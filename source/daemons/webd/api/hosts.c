/* Hosts, in full and in brief. */
#include "views/hosts.h"
#include "api/api.h"
#include "api/brief.h"
#include "api/figures.h"
#include "api/found.h"
#include "client/closures.h"
#include "client/lookup.h"
#include "client/markup.h"
#include "model/rsmap.h"
#include "views/rows.h"

static int fetch_hosts(struct call *call, const char *name, struct status *ret, struct error *err)
{
    AUTO(query_clear) struct query query = { QUERY_HOSTS | QUERY_QUEUES | (name ? QUERY_EXPLANATIONS : 0) };
    strv_push(&query.shown_resources, "*");
    if (name) {
        strv_push(&query.hosts, name);
        strv_push_owned(&query.queues, xasprintf("*@%s", name));
    }
    return status_fetch(&call->session, &query, ret, err);
}

int serve_hosts(struct call *call, struct error *err)
{
    static struct figures figures;
    AUTO(status_free) struct status status = { 0 };
    struct json_writer *json = &call->json;
    bool brief = false;
    uint32_t next = 0;
    if (call_flag(call, "brief", &brief, err) < 0 ||
        (brief ? figures_fetch(call, (struct metric_request){ FAMILY_BIT(FAMILY_HOST) }, &figures, err)
               : fetch_hosts(call, NULL, &status, err)) < 0)
        return -EINVAL;
    json->is_one_line = brief; /* a page asks for thousands again and again */
    status_open_json(json, "hosts");
    EACH (struct metric_row, host, &figures.rows[FAMILY_HOST]) {
        brief_open(json, host);
        json_close(json, '}');
    }
    EACH (struct host_row, host, &status.hosts) {
        AUTO(vec_free) struct vec queues = queues_of_host(&status, host, &next);
        view_host(json, &status, host, &queues);
        status_flush(json->out, false);
    }
    status_close_json(json);
    return 0;
}

/* Rows with details, of the runs on the host. */
static int fetch_runs(struct call *call, const char *host, struct status *ret, struct error *err)
{
    static struct found found;
    AUTO(query_clear) struct query query = { QUERY_JOBS | QUERY_ROW_DETAILS, SHOW_RUNNING | SHOW_SUSPENDED };
    struct job_search search = {
        .phases = PHASE_BITS_PRESENT, .host = (char *)host, .limit = SEARCH_MOST_JOBS, .most_runs = 1
    };
    if (found_fetch(call, &search, &found, err) < 0)
        return -EIO;
    EACH (struct found_job, job, &found.jobs)
        strv_push_owned(&query.jobs, xasprintf("%u", job->head.job));
    strv_push_owned(&query.queues, xasprintf("*@%s", host));
    return query.jobs.count ? status_fetch(&call->session, &query, ret, err) : 0;
}

static void put_card(struct json_writer *json, const char *host, const char *resource, const char *id,
                     const struct vec *runs)
{
    json_open(json, NULL, '{');
    json_put_text(json, "resource", resource);
    json_put_text(json, "id", id);
    json_open(json, "jobs", '[');
    EACH (struct job_row, row, runs) {
        EACH (struct task_details, task, &row_details(row)->running) {
            bool has_it = false;
            EACH (struct map_grant, grant, &task->map_grants)
                has_it |= streq(grant->id, id) && streq(grant->resource, resource) && streq(grant->host, host);
            if (!has_it)
                continue;
            json_open(json, NULL, '{');
            json_put_integer(json, "job", row->job);
            json_put_number(json, "task", row->tasks ? (double)task->task : NAN);
            json_put_text(json, "owner", row->owner);
            json_close(json, '}');
        }
    }
    status_close_json(json);
}

static int put_cards(struct call *call, const char *name, struct error *err)
{
    AUTO(catalog_free) struct catalog catalog = { 0 };
    AUTO(status_free) struct status runs = { 0 };
    bool has_runs = false;
    if (session_get_objects(&call->session, KIND_HOST, name, &catalog, err) < 0 ||
        session_get_objects(&call->session, KIND_COMPLEX, NULL, &catalog, err) < 0)
        return -EIO;
    const struct host *host = catalog_find(&catalog, KIND_HOST, name);
    json_open(&call->json, "cards", '[');
    EACH (char, pair, host ? &host->complex_values : &(struct strv){ 0 }) {
        AUTO(freep) char *resource = pair_name(pair);
        AUTO(rsmap_free) struct vec ids = { 0 };
        const struct centry *centry = catalog_find(&catalog, KIND_COMPLEX, resource);
        if (!centry || centry->type != TYPE_RSMAP || rsmap_parse(resource, pair_value(pair), &ids, err) < 0)
            continue;
        if (!has_runs && fetch_runs(call, name, &runs, err) < 0)
            return -EIO;
        has_runs = true;
        EACH (struct rsmap_id, id, &ids)
            put_card(&call->json, name, resource, id->name, &runs.running);
    }
    json_close(&call->json, ']');
    return 0;
}

int serve_host(struct call *call, struct error *err)
{
    static struct figures figures;
    AUTO(status_free) struct status status = { 0 };
    AUTO(freep) char *name = NULL;
    struct json_writer *json = &call->json;
    if (call_host(call, &name, err) < 0 ||
        figures_fetch(call, (struct metric_request){ FAMILY_BIT(FAMILY_HOST), name }, &figures, err) < 0 ||
        (figures.rows[FAMILY_HOST].count && fetch_hosts(call, name, &status, err) < 0))
        return -EINVAL;
    const struct host_row *host = status_find_host(&status, name);
    if (!host)
        return call_fail(call, PROBLEM_NOT_FOUND, err, "there is no execution host \"%s\"", name);
    status_open_json(json, "hosts");
    json_open(json, NULL, '{');
    view_put_host(json, &status, host, &status.queues);
    brief_put(json, figures.rows[FAMILY_HOST].items[0]);
    closures_put_json(json, &host->closures);
    if (put_cards(call, name, err) < 0)
        return -EIO;
    json_close(json, '}');
    status_close_json(json);
    return 0;
}
