#include "utilisation.h"

#include "base/clock.h"
#include "select.h"

struct places {
    const struct selection *selection;
    const char *queue; /* NULL for any */
};

/* The memo of the verdicts, and of the capacities: many rows have the same. */
static struct acct_worker verdicts;
static struct map capacities;

static bool is_chosen(const char *queue, const char *host, void *context)
{
    const struct places *places = context;
    return (!places->queue || streq(places->queue, queue)) &&
           selection_judge_place(places->selection, (struct slice){ queue, strlen(queue) },
                                 (struct slice){ host, strlen(host) }, &verdicts) == ADMITTED;
}

static const char *key_for(const struct report *report, const struct usage_row *row, enum acct_field field)
{
    const struct view *view = &report->views[*row->group.key.data - '0'];
    for (size_t i = 0; i < view->count; i++)
        if (!view->keys[i].period && view->keys[i].field == field)
            return row_key(row, i);
    return NULL;
}

double utilisation_of(const struct report *report, const struct usage_row *row, uint32_t resource)
{
    if (!row->group.key.size) /* it stands for several others */
        return NAN;
    struct places places = { report->selection, key_for(report, row, ACCT_QNAME) };
    const char *host = key_for(report, row, ACCT_HOSTNAME);
    struct span span = span_within(report->known, row->period.from * USEC_PER_SEC, row->period.until * USEC_PER_SEC);
    AUTO(freep) char *key =
        xasprintf("%u %u %u %s@%s", resource, span.from, span.until, text_or(places.queue, ""), text_or(host, ""));
    double *capacity = map_get(&capacities, key);
    if (!capacity) {
        map_put(&capacities, key, capacity = xmalloc(sizeof *capacity));
        *capacity =
            capacity_over(&report->capacity, report->judge.resources[resource].name, host, span,
                          places.queue || selection_names_places(report->selection) ? is_chosen : NULL, &places);
    }
    return percent_of(row_hours(row, report->in_use_at[resource]), *capacity / 3600);
}
