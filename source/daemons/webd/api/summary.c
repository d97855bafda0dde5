/* The cluster at a glance. */
#include "api/api.h"
#include "api/brief.h"
#include "api/figures.h"
#include "client/closures.h"
#include "client/markup.h"
#include "views/demand.h"

#include <math.h>

#define MOST_IN_CARE 50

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
        const struct host_row *host = status_find_host(&status, brief->name);
        brief_open(&call->json, brief);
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
