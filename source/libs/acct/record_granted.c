/* The keys of a JSON record that say what was granted. The names in them need no escapes. */
#include "acct/record.h"

#include "base/clock.h"
#include "base/text.h"

#include <math.h>

static void add_amount(struct buf *out, const char *key, double amount)
{
    if (amount > 0 && isfinite(amount))
        buf_printf(out, ",\"%s\":%.17g", key, amount);
}

static void add_time(struct buf *out, const char *key, uint64_t usec)
{
    if (usec)
        buf_printf(out, ",\"%s\":%" PRIu64, key, usec);
}

static void add_places(const struct acct_grants *granted, struct buf *out)
{
    buf_puts(out, "\"granted\":[");
    for (uint32_t place = 0, i = 0; granted && place < granted->places->count; place++) {
        const struct grant *grant = granted->places->items[place];
        uint32_t first = i;
        buf_printf(out, "%s{\"qname\":\"%s\",\"hostname\":\"%s\",\"slots\":%u", place ? "," : "", grant->queue,
                   grant->host, grant->slots);
        for (const struct holding *own;
             i < granted->holdings->count && (own = granted->holdings->items[i])->place <= place; i++) {
            buf_printf(out, "%s{\"name\":\"%s\"", i == first ? ",\"resources\":[" : ",", own->resource);
            add_amount(out, "booked", own->booked);
            add_amount(out, "requested", own->requested);
            add_amount(out, "kept", own->kept);
            add_time(out, "from", own->from_usec);
            add_time(out, "until", own->until_usec);
            buf_putc(out, '}');
        }
        buf_puts(out, i == first ? "}" : "]}");
    }
    buf_puts(out, "],");
}

static void add_suspensions(const struct vec *times, const struct run_report *report, struct buf *out)
{
    uint64_t sum = 0;
    EACH (struct suspended_time, time, times) {
        uint64_t from = MAX(time->from_usec, report->start_usec),
                 until = time->until_usec ? MIN(time->until_usec, report->end_usec) : report->end_usec;
        if (from >= until)
            continue;
        buf_printf(out, "%s{\"from\":%" PRIu64 ",\"until\":%" PRIu64, sum ? "," : "\"suspensions\":[", from, until);
        if (time->lent.count) {
            buf_puts(out, ",\"lent\":\"");
            strv_join(&time->lent, ",", out);
            buf_putc(out, '"');
        }
        buf_putc(out, '}');
        sum += until - from;
    }
    buf_printf(out, sum ? "],\"suspended\":%.6f," : "\"suspended\":%.1f,", usec_to_seconds(sum));
}

void acct_format_granted(const struct acct_record *record, struct buf *out)
{
    const struct acct_grants *granted = record->granted;
    add_places(granted, out);
    if (!granted)
        return;
    uint64_t eligible = MAX(record->submitted_usec, granted->eligible * USEC_PER_SEC);
    buf_printf(out, "\"run_id\":%" PRIu64 ",\"eligible_time\":%" PRIu64 ",\"limits\":{", granted->run, eligible);
    EACH (struct run_limit, limit, granted->limits)
        buf_printf(out, "%s\"%s\":%.15g", limit == granted->limits->items[0] ? "" : ",", limit->name, limit->value);
    buf_puts(out, "},");
    add_suspensions(granted->suspensions, record->report, out);
    if (granted->is_summary)
        buf_puts(out, "\"summary\":true,");
    else if (granted->tasks->cpu > 0)
        buf_printf(out, "\"tasks_cpu\":%.6f,", granted->tasks->cpu);
}
