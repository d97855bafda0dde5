/* Hosts, in full and in brief; and the summary, with those that need care. */
#include "views/hosts.h"
#include "api/api.h"
#include "api/figures.h"
#include "api/found.h"
#include "client/closures.h"
#include "client/lookup.h"
#include "client/markup.h"
#include "model/rsmap.h"
#include "views/demand.h"
#include "views/rows.h"

#define MOST_IN_CARE 50

static void put_brief(struct json_writer *json, const struct metric_row *host)
{
    json_put_text(json, "state",
                  host_condition_names[MIN((size_t)metric_value(host, HOST_CONDITION), CONDITION_FAILED)]);
    json_put_number(json, "used", metric_value(host, HOST_USED));
    json_put_number(json, "total", metric_value(host, HOST_TOTAL));
    json_put_number(json, "memory_used", round(metric_value(host, HOST_MEMORY_USED)));
    json_put_number(json, "memory_total", round(metric_value(host, HOST_MEMORY)));
}

/* Leaves its object open. */
static void open_brief(struct json_writer *json, const struct metric_row *host)
{
    json_open(json, NULL, '{');
    json_put_text(json, "name", host->name);
    put_brief(json, host);
    json_put_number(json, "load", metric_value(host, HOST_LOAD));
}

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
        open_brief(json, host);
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

static const struct host_row *find_host(const struct status *status, const char *name)
{
    EACH (struct host_row, host, &status->hosts)
        if (streq(host->name, name))
            return host;
    return NULL;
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
    const struct host_row *host = find_host(&status, name);
    if (!host)
        return call_fail(call, PROBLEM_NOT_FOUND, err, "there is no execution host \"%s\"", name);
    status_open_json(json, "hosts");
    json_open(json, NULL, '{');
    view_put_host(json, &status, host, &status.queues);
    put_brief(json, figures.rows[FAMILY_HOST].items[0]);
    closures_put_json(json, &host->closures);
    if (put_cards(call, name, err) < 0)
        return -EIO;
    json_close(json, '}');
    status_close_json(json);
    return 0;
}

static int compare_trouble(const void *a, const void *b)
{
    const struct metric_row *x = *(struct metric_row *const *)a, *y = *(struct metric_row *const *)b;
    double order = metric_value(y, HOST_CONDITION) - metric_value(x, HOST_CONDITION);
    return order != 0 ? (int)order : strverscmp(x->name, y->name);
}

/* The worst first. */
static int put_care(struct call *call, struct vec *hosts, struct error *err)
{
    AUTO(status_free) struct status status = { 0 };
    AUTO(query_clear) struct query query = { QUERY_HOSTS | QUERY_EXPLANATIONS | QUERY_BY_EXACT_NAMES };
    vec_sort(hosts, compare_trouble);
    for (uint32_t i = 0; i < MIN(hosts->count, MOST_IN_CARE); i++)
        strv_push(&query.hosts, ((struct metric_row *)hosts->items[i])->name);
    if (hosts->count && status_fetch(&call->session, &query, &status, err) < 0)
        return -EIO;
    json_open(&call->json, "care", '[');
    for (uint32_t i = 0; i < MIN(hosts->count, MOST_IN_CARE); i++) {
        const struct metric_row *brief = hosts->items[i];
        const struct host_row *host = find_host(&status, brief->name);
        open_brief(&call->json, brief);
        closures_put_json(&call->json, host ? &host->closures : &(struct vec){ 0 });
        json_close(&call->json, '}');
    }
    json_close(&call->json, ']');
    return 0;
}

static int compare_causes(const void *a, const void *b)
{
    const struct demand_row *x = a, *y = b;
    return x->slots != y->slots ? (x->slots > y->slots ? -1 : 1) : (int)x->cause - (int)y->cause;
}

static void put_causes(struct json_writer *json, const struct figures *figures)
{
    struct demand_row rows[DEMAND_CAUSES];
    for (uint32_t cause = 0; cause < DEMAND_CAUSES; cause++)
        rows[cause] =
            (struct demand_row){ cause, .slots = (uint64_t)fmax(0, figure(figures, FAMILY_CAUSE_SLOTS, cause)),
                                 .tasks = (uint64_t)fmax(0, figure(figures, FAMILY_CAUSE_JOBS, cause)) };
    qsort(rows, DEMAND_CAUSES, sizeof *rows, compare_causes);
    json_open(json, "causes", '[');
    for (const struct demand_row *row = rows; row < rows + DEMAND_CAUSES && row->tasks; row++) {
        AUTO(freep) char *words = demand_words(row);
        json_open(json, NULL, '{');
        json_put_text(json, "cause", demand_key(row));
        json_put_text(json, "text", words);
        json_put_integer(json, "tasks", (int64_t)row->tasks);
        json_put_integer(json, "slots", (int64_t)row->slots);
        json_close(json, '}');
    }
    json_close(json, ']');
}

static void put_counts(struct json_writer *json, const struct figures *figures)
{
    json_open(json, "jobs", '{');
    for (enum phase phase = 0; phase < PRESENT_PHASES; phase++)
        json_put_number(json, phase_names[phase], figure(figures, FAMILY_JOBS, phase));
    json_close(json, '}');
    json_open(json, "slots", '{');
    json_put_number(json, "used", figure(figures, FAMILY_CLUSTER, SLOTS_USED));
    json_put_number(json, "total", figure(figures, FAMILY_CLUSTER, SLOTS_TOTAL));
    json_put_number(json, "closed", figure(figures, FAMILY_CLUSTER, SLOTS_CLOSED));
    json_put_number(json, "waiting", figure(figures, FAMILY_JOBS, PRESENT_PHASES + PHASE_PENDING));
    json_close(json, '}');
    json_open(json, "hosts", '{');
    for (enum host_condition condition = 0; condition < HOST_CONDITIONS; condition++)
        json_put_number(json, host_condition_names[condition], figure(figures, FAMILY_HOSTS, condition));
    json_close(json, '}');
    json_open(json, "resources", '[');
    EACH (struct metric_row, row, &figures->rows[FAMILY_RESOURCE]) {
        json_open(json, NULL, '{');
        json_put_text(json, "name", row->name);
        json_put_number(json, "booked", metric_value(row, RESOURCE_BOOKED));
        json_put_number(json, "capacity", metric_value(row, RESOURCE_CAPACITY));
        json_put_bool(json, "is_memory", metric_value(row, RESOURCE_IS_MEMORY) > 0);
        json_close(json, '}');
    }
    json_close(json, ']');
}

int serve_summary(struct call *call, struct error *err)
{
    static struct figures figures;
    uint32_t families = FAMILY_BIT(FAMILY_JOBS) | FAMILY_BIT(FAMILY_CLUSTER) | FAMILY_BIT(FAMILY_HOSTS) |
                        FAMILY_BIT(FAMILY_TROUBLE) | FAMILY_BIT(FAMILY_CAUSE_JOBS) | FAMILY_BIT(FAMILY_CAUSE_SLOTS) |
                        FAMILY_BIT(FAMILY_RESOURCE);
    if (figures_fetch(call, (struct metric_request){ families }, &figures, err) < 0)
        return -EIO;
    json_open(&call->json, NULL, '{');
    json_put_time(&call->json, "time", now_usec());
    json_put_bool(&call->json, "scheduler_stopped", figure(&figures, FAMILY_CLUSTER, CLUSTER_STOPPED) > 0);
    put_counts(&call->json, &figures);
    put_causes(&call->json, &figures);
    if (put_care(call, &figures.rows[FAMILY_TROUBLE], err) < 0)
        return -EIO;
    json_close(&call->json, '}');
    return 0;
}
