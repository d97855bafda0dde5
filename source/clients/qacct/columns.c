#include "columns.h"

#include "base/text.h"
#include "utilisation.h"

#define USUAL "jobs,failed,slot_hours,gpu_hours,cpu_hours,cpu_eff,mem_eff,wait_p50,wait_p90,wait_p99,wait_max"
#define COUNT_AT(member) offsetof(struct usage_row, member)

static double count(UNUSED const struct report *report, const struct usage_row *row, uint32_t offset)
{
    return *(const uint32_t *)((const char *)row + offset);
}

static double outcome(UNUSED const struct report *report, const struct usage_row *row, uint32_t state)
{
    return row->outcomes[state];
}

static double hours(UNUSED const struct report *report, const struct usage_row *row, uint32_t at)
{
    return row_hours(row, at);
}

static double hours_held(const struct report *report, const struct usage_row *row, uint32_t resource)
{
    return row_hours(row, report->held_at[resource]);
}

static double gpu_hours(const struct report *report, const struct usage_row *row, UNUSED uint32_t parameter)
{
    return hours_held(report, row, report->gpu);
}

static double cpu_efficiency(UNUSED const struct report *report, const struct usage_row *row, UNUSED uint32_t parameter)
{
    return percent_of(row_hours(row, CPU_USED), row_hours(row, SLOTS_HELD) - row_hours(row, SLOTS_SUSPENDED));
}

static double memory_efficiency(UNUSED const struct report *report, const struct usage_row *row,
                                UNUSED uint32_t parameter)
{
    return percent_of(row_hours(row, MEMORY_USED_OF_ASKED), row_hours(row, MEMORY_ASKED));
}

static double time_efficiency(UNUSED const struct report *report, const struct usage_row *row,
                              UNUSED uint32_t parameter)
{
    return percent_of((double)row->seconds_run, (double)row->seconds_allowed);
}

static double whole_wait(UNUSED const struct report *report, const struct usage_row *row, uint32_t percent)
{
    return waits_percentile(&row->waits, percent);
}

static double eligible_wait(UNUSED const struct report *report, const struct usage_row *row, uint32_t percent)
{
    return waits_percentile(&row->eligible_waits, percent);
}

static double cost(UNUSED const struct report *report, const struct usage_row *row, UNUSED uint32_t parameter)
{
    return (double)row->cents / 100;
}

/* clang-format off */
static const struct column known[] = {
    { "jobs",                count,             COUNT_AT(jobs),    UNIT_COUNT,   "runs that started in the period" },
    { "failed",              count,             COUNT_AT(failed),  UNIT_COUNT,   "those with a failed code or an exit status" },
    { "slot_hours",          hours,             SLOTS_HELD,        UNIT_HOURS,   "slots, times the hours that they were held" },
    { "gpu_hours",           gpu_hours,         0,                 UNIT_HOURS,   "the same for GPUs" },
    { "cpu_hours",           hours,             CPU_USED,          UNIT_HOURS,   "CPU time" },
    { "cpu_eff",             cpu_efficiency,    0,                 UNIT_PERCENT, "that, in percent of the slot-hours not spent suspended" },
    { "mem_eff",             memory_efficiency, 0,                 UNIT_PERCENT, "peak resident memory, in percent of the request" },
    { "wait_p50",            whole_wait,        50,                UNIT_SECONDS, "the median of the seconds from submission to start" },
    { "wait_p90",            whole_wait,        90,                UNIT_SECONDS, "their 90th percentile" },
    { "wait_p99",            whole_wait,        99,                UNIT_SECONDS, "their 99th percentile" },
    { "wait_max",            whole_wait,        100,               UNIT_SECONDS, "the longest" },
    { "running",             count,             COUNT_AT(running), UNIT_COUNT,   "runs that go on, and count up to now" },
    { "cost",                cost,              0,                 UNIT_MONEY,   "by the rates" },
    { "suspended_hours",     hours,             SLOTS_SUSPENDED,   UNIT_HOURS,   "the slot-hours that were spent suspended" },
    { "exclusive_hours",     hours,             SLOTS_KEPT,        UNIT_HOURS,   "further slot-hours that exclusive jobs kept from others" },
    { "wasted_hours",        hours,             CPU_WASTED,        UNIT_HOURS,   "core-hours that were held and not used" },
    { "mem_requested_hours", hours,             MEMORY_ASKED,      UNIT_HOURS,   "GB-hours of memory that were requested" },
    { "mem_used_hours",      hours,             MEMORY_USED,       UNIT_HOURS,   "GB-hours of peak resident memory" },
    { "time_eff",            time_efficiency,   0,                 UNIT_PERCENT, "run time, in percent of h_rt" },
    { "completed",           outcome,           END_COMPLETED,     UNIT_COUNT,   "runs that ended well" },
    { "errors",              outcome,           END_FAILED,        UNIT_COUNT,   "runs that failed by themselves" },
    { "timeout",             outcome,           END_TIMEOUT,       UNIT_COUNT,   "runs that reached a limit on time" },
    { "out_of_memory",       outcome,           END_MEMORY,        UNIT_COUNT,   "runs that reached a limit on memory" },
    { "deleted",             outcome,           END_DELETED,       UNIT_COUNT,   "runs that were deleted" },
    { "lost",                outcome,           END_LOST,          UNIT_COUNT,   "runs that were lost with their host" },
    { "preempted",           outcome,           END_PREEMPTED,     UNIT_COUNT,   "runs that were pre-empted or rescheduled" },
    { "eligible_wait_p50",   eligible_wait,     50,                UNIT_SECONDS, "like wait_p50, without holds, dependencies and start times" },
    { "eligible_wait_p90",   eligible_wait,     90,                UNIT_SECONDS, "the same for wait_p90" },
    { "eligible_wait_p99",   eligible_wait,     99,                UNIT_SECONDS, "the same for wait_p99" },
    { "eligible_wait_max",   eligible_wait,     100,               UNIT_SECONDS, "the same for wait_max" },
    { "utilisation",         utilisation_of,    SLOTS_RESOURCE,    UNIT_PERCENT, "slots in use, in percent of those that the cluster had" },
};
/* clang-format on */

static const struct column *find_known(const char *name)
{
    for (const struct column *column = known; column < known + ARRAY_SIZE(known); column++)
        if (streq(column->name, name))
            return column;
    return NULL;
}

double column_value(const struct report *report, const struct usage_row *row, const char *name)
{
    const struct column *column = find_known(name);
    return column->value(report, row, column->parameter);
}

void columns_print_help(void)
{
    for (const struct column *column = known; column < known + ARRAY_SIZE(known); column++)
        printf("%-21s %s\n", column->name, column->help);
    puts("NAME_hours            the amount of any resource, times the hours; memory by the GB\n"
         "NAME_utilisation      like utilisation, for any consumable\n"
         "outcomes              the seven from completed to preempted\n"
         "all                   each of those above that has a name of its own");
}

static int refuse(const char *name, struct error *err)
{
    return error_set(err, -EINVAL, "error: there is no column \"%s\"; qacct -columns help lists them", name);
}

static int name_resource(struct report *report, const char *name, struct column *ret, struct error *err)
{
    const char *last = strrchr(name, '_');
    bool of_hours = streq(last, "_hours");
    if (last == name || !(of_hours || streq(last, "_utilisation") || streq(last, "_utilization")))
        return refuse(name, err);
    AUTO(freep) char *given = xstrndup(name, (size_t)(last - name));
    const struct centry *centry = catalog_find_complex(report->judge.catalog, given);
    if (centry && !centry_can_be_held(centry))
        return error_set(err, -EINVAL, "error: \"%s\" is no amount that a job holds, so it has no hours", given);
    int resource = acct_judge_add(&report->judge, centry ? centry->name : given);
    if (resource < 0)
        return error_set(err, -E2BIG, "error: a report takes at most %d resources", MOST_RESOURCES);
    *ret = (struct column){ NULL, of_hours ? hours_held : utilisation_of, (uint32_t)resource,
                            of_hours ? UNIT_HOURS : UNIT_PERCENT };
    return 0;
}

static void make_room(struct report *report, uint32_t *at)
{
    *at = *at ? *at : report->amount_count++;
}

static int add_column(struct report *report, const char *name, struct error *err)
{
    const struct column *found = find_known(streq(name, "utilization")         ? "utilisation"
                                            : streq(name, ANY_MEMORY "_hours") ? "mem_requested_hours"
                                                                               : name);
    struct column column = found ? *found : (struct column){ 0 };
    if (!found && name_resource(report, name, &column, err) < 0)
        return -EINVAL;
    if (column.value == cost && !report->judge.rates)
        return error_set(err, -ENOENT, "error: the column cost needs rates: common/" RATES_FILE ", or -rates FILE");
    if (column.value == hours_held || column.value == utilisation_of)
        make_room(report, &(column.value == hours_held ? report->held_at : report->in_use_at)[column.parameter]);
    report->counts_outcomes |= column.value == outcome;
    report->counts_eligible_waits |= column.value == eligible_wait;
    column.name = xstrdup(name);
    buf_append(&report->columns, &column, sizeof column);
    return 0;
}

bool columns_have_cost(const struct strv *names)
{
    return !names->count || *names->items[0] == '+' || strv_contains(names, "all") || strv_contains(names, "cost") ||
           strv_contains(names, "+cost");
}

int columns_choose(struct report *report, const struct strv *names, struct error *err)
{
    AUTO(strv_free) struct strv all = { 0 };
    if (!names->count || *names->items[0] == '+') {
        strv_split(&all, USUAL, ",");
        strv_split(&all, report->counts_running ? "running" : "", ",");
        strv_split(&all, report->judge.rates ? "cost" : "", ",");
    }
    EACH (char, given, names) {
        const char *name = given + (*given == '+');
        bool is_all = streq(name, "all"), is_group = is_all || streq(name, "outcomes");
        for (const struct column *column = known; is_group && column < known + ARRAY_SIZE(known); column++)
            if (is_all ? column->value != cost || report->judge.rates : column->value == outcome)
                strv_add(&all, column->name);
        if (!is_group)
            strv_add(&all, name);
    }
    make_room(report, &report->held_at[report->gpu]);
    EACH (char, name, &all)
        if (add_column(report, name, err) < 0)
            return -EINVAL;
    return 0;
}

int columns_check(const struct report *report, struct error *err)
{
    ITEMS_EACH (const struct column, column, &report->columns)
        if (!column->help && !acct_judge_knows(&report->judge, &report->judge.resources[column->parameter]))
            return refuse(column->name, err);
    return 0;
}
