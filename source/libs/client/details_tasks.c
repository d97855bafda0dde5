#include "client/details_tasks.h"

#include "base/map.h"
#include "base/number.h"
#include "base/text.h"
#include "client/dialect/layouts.h"
#include "model/complex.h"
#include "model/unbound.h"

static void format_figure(const struct usage_item *item, double value, struct buf *out)
{
    if (item->form == USAGE_TIME) {
        uint64_t usec = seconds_to_usec(value + 0.5e-6);
        uint64_t seconds = usec / USEC_PER_SEC;
        format_duration(out, item->decimals ? (double)seconds : value);
        if (item->decimals)
            buf_printf(out, ".%06" PRIu64, usec % USEC_PER_SEC);
    } else if (item->form == USAGE_NUMBER) {
        buf_printf(out, "%.*f%s", item->decimals, value, text_or(item->unit, ""));
    } else if (value > 0) {
        format_size(out, value, item->decimals);
    } else {
        buf_puts(out, "N/A");
    }
}

static void format_usage(const struct task_details *task, struct buf *out)
{
    for (const struct usage_item *item = details_layout()->usage; item->name; item++) {
        double value = *(const double *)((const char *)task + item->offset);
        if (item->form == USAGE_SIZE_IF_KNOWN && value <= 0)
            continue;
        buf_separate(out, details_layout()->usage_separator);
        buf_printf(out, "%s=", item->name);
        format_figure(item, value, out);
    }
}

static void format_state(const struct task_details *task, struct buf *out)
{
    buf_puts(out, text_or(task->state, ""));
}

static void format_start(const struct task_details *task, struct buf *out)
{
    buf_puts(out, date_format(task->start_usec, details_layout()->date).text);
}

static void format_binding(const struct task_details *task, struct buf *out)
{
    buf_puts(out, text_or(task->binding, ""));
}

static void format_host_binding(const struct task_details *task, struct buf *out)
{
    if (task->binding && task->grants.count)
        buf_printf(out, "%s=%s", ((const struct grant *)task->grants.items[0])->host, task->binding);
}

static void format_unbound(const struct task_details *task, struct buf *out)
{
    AUTO(freep) char *unbound = unbound_describe(&task->unbound, &task->grants);
    buf_puts(out, text_or(unbound, ""));
}

static void format_queues(const struct task_details *task, struct buf *out)
{
    EACH (struct grant, grant, &task->grants)
        buf_printf(out, "%s%s@%s%s%u", out->size ? "," : "", grant->queue, grant->host, details_layout()->slots_mark,
                   grant->slots);
}

/* A host stands once, with the slots of all its queues. */
static void format_hosts(const struct task_details *task, struct buf *out)
{
    AUTO(map_free) struct map slots = { 0 };
    EACH (struct grant, grant, &task->grants)
        counter_add(&slots, grant->host, grant->slots);
    EACH (struct grant, grant, &task->grants) {
        uint32_t count = counter_get(&slots, grant->host);
        if (count)
            buf_printf(out, "%s%s%s%u", out->size ? "," : "", grant->host, details_layout()->slots_mark, count);
        counter_add(&slots, grant->host, -(int64_t)count);
    }
}

static void format_consumed(const struct task_details *task, struct buf *out)
{
    EACH (struct resource_row, row, &task->consumed) {
        buf_printf(out, "%s%s=", out->size ? ", " : "", row->name);
        if (row->type == TYPE_MEMORY)
            format_size(out, row->number, 3);
        else
            buf_printf(out, "%.15g", row->number);
    }
}

/* gpu=node1=(0 1),gpu=node2=(0) */
static void format_map_grants(const struct task_details *task, struct buf *out)
{
    const struct map_grant *previous = NULL;
    EACH (struct map_grant, grant, &task->map_grants) {
        if (previous && streq(previous->resource, grant->resource) && streq(previous->host, grant->host))
            buf_printf(out, " %s", grant->id);
        else
            buf_printf(out, "%s%s=%s=(%s", previous ? ")," : "", grant->resource, grant->host, grant->id);
        previous = grant;
    }
    buf_puts(out, previous ? ")" : "");
}

static void put_line(const struct task_line *line, uint32_t task, const char *value, struct buf *out)
{
    if (value)
        buf_printf(out, "%-*s %*u:%*s%s\n", line->label_width, line->label, line->number_width, task, line->gap, "",
                   value);
}

static void format_line(const struct task_line *line, const struct task_details *task, struct buf *out)
{
    /* Each gets an empty buffer, and leaves it so if it has nothing to say. */
    static void (*const formats[])(const struct task_details *task, struct buf *out) = {
        [TASK_STATE] = format_state,
        [TASK_START] = format_start,
        [TASK_USAGE] = format_usage,
        [TASK_BINDING] = format_binding,
        [TASK_HOST_BINDING] = format_host_binding,
        [TASK_UNBOUND] = format_unbound,
        [TASK_QUEUES] = format_queues,
        [TASK_HOSTS] = format_hosts,
        [TASK_CONSUMED] = format_consumed,
        [TASK_MAP] = format_map_grants,
    };
    AUTO(buf_free) struct buf value = { 0 };
    formats[line->fact](task, &value);
    put_line(line, task->task, value.size ? value.data : line->absent, out);
}

void details_format_tasks(const struct job_details *job, struct buf *out)
{
    const struct details_layout *layout = details_layout();
    if (layout->by_task) {
        EACH (struct task_details, task, &job->running)
            for (const struct task_line *line = layout->task_lines; line->label; line++)
                format_line(line, task, out);
    } else {
        for (const struct task_line *line = layout->task_lines; line->label; line++)
            EACH (struct task_details, task, &job->running)
                format_line(line, task, out);
    }
    EACH (char, entry, &job->errors)
        put_line(&layout->error_line, (uint32_t)strtoul(entry, NULL, 10), pair_value(entry), out);
}
