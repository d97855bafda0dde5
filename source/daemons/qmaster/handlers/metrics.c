#include "handlers/metrics.h"

#include "base/file.h"
#include "handlers/demand.h"
#include "handlers/metrics_hosts.h"
#include "sched/describe.h"
#include "store/office.h"
#include "store/store.h"

#include <math.h>

#define JUDGING_USEC 4000 /* for one request; the cohorts that are left have their turn in the next */
#define MOST_SHARE_ROWS 5000

static void send_tally(struct metric_sink *sink, enum metric_family family, const struct job_tally *tally)
{
    double values[2 * PRESENT_PHASES];
    for (enum phase phase = 0; phase < PRESENT_PHASES; phase++) {
        values[phase] = (double)tally->tasks[phase];
        values[PRESENT_PHASES + phase] = (double)tally->slots[phase];
    }
    metric_send(sink, family, family == FAMILY_JOBS ? NULL : tally->name, values, sizeof values);
}

static bool is_of_deleted_queue(const struct core *core, const struct job_tally *tally)
{
    static const int64_t none[PRESENT_PHASES];
    return tally->name[0] != '(' && !catalog_find(core_catalog(core), KIND_QUEUE, tally->name) &&
           memcmp(tally->tasks, none, sizeof none) == 0;
}

static void send_tallies(struct metric_sink *sink, struct core *core)
{
    static const enum metric_family families[TALLY_KINDS] = { FAMILY_JOBS, FAMILY_USER, FAMILY_PROJECT, FAMILY_QUEUE };
    for (enum tally_kind kind = 0; kind < TALLY_KINDS; kind++)
        if (metric_is_wanted(sink, families[kind]))
            MAP_EACH (const struct job_tally, tally, core_tallies(core, kind))
                if (kind != TALLY_QUEUE || !is_of_deleted_queue(core, tally))
                    send_tally(sink, families[kind], tally);
}

struct judging {
    const struct core *core;
    struct inquiry *inquiry;
};

static enum demand_cause judge(const struct job *job, void *context)
{
    const struct judging *judging = context;
    return demand_cause_in_line(judging->core, judging->inquiry, job).code;
}

/* Where there are more than one request can judge, that is done once a second, however many pages ask. */
static void judge_cohorts(struct master *master)
{
    uint64_t start = monotonic_usec();
    uint32_t left = core_count_cohorts(master->core);
    if (left == 0 || start < master->next_judging_usec)
        return;
    struct judging judging = { master->core, demand_inquiry(master->core, NULL) };
    for (; left && monotonic_usec() < start + JUDGING_USEC; left--)
        core_judge_cohort(master->core, judge, &judging);
    inquiry_free(judging.inquiry);
    master->next_judging_usec = left ? start + USEC_PER_SEC : 0;
}

static void send_causes(struct metric_sink *sink, struct core *core)
{
    double tasks[DEMAND_CAUSES], slots[DEMAND_CAUSES];
    judge_cohorts(sink->peer->master);
    const struct demand_count *counts = core_demand(core);
    for (enum demand_cause cause = 0; cause < DEMAND_CAUSES; cause++) {
        tasks[cause] = (double)counts[cause].tasks;
        slots[cause] = (double)counts[cause].slots;
    }
    metric_send(sink, FAMILY_CAUSE_JOBS, NULL, tasks, sizeof tasks);
    metric_send(sink, FAMILY_CAUSE_SLOTS, NULL, slots, sizeof slots);
}

static void send_resources(struct metric_sink *sink, struct core *core)
{
    AUTO(buf_free) struct buf sums = { 0 };
    sched_sum_resources(core_sched(core), &sums);
    ITEMS_EACH (struct resource_sum, sum, &sums) {
        bool is_memory = sum->centry->type == TYPE_MEMORY;
        double values[] = { is_memory ? round(sum->booked) : sum->booked,
                            is_memory ? round(sum->capacity) : sum->capacity, is_memory };
        metric_send(sink, FAMILY_RESOURCE, sum->centry->name, values, sizeof values);
    }
}

static void send_shares(struct metric_sink *sink, struct core *core)
{
    AUTO(vec_free) struct vec rows = { 0 };
    sched_describe_shares(core_sched(core), now_usec(), &rows);
    for (uint32_t i = 0; i < rows.count; i++) {
        struct share_row *row = rows.items[i];
        double values[] = { row->long_target, row->actual, row->usage };
        if (i < MOST_SHARE_ROWS)
            metric_send(sink, FAMILY_SHARE, row->path, values, sizeof values);
        object_free(&share_row_type, row);
    }
}

static void send_budgets(struct metric_sink *sink, struct core *core)
{
    AUTO(vec_free) struct vec rows = { 0 };
    core_list_budgets(core, &rows);
    EACH (struct budget_row, row, &rows) {
        double values[] = { (double)row->amount / 100, row->is_known ? (double)row->spent / 100 : NAN,
                            row->is_known ? (double)row->claimed / 100 : NAN };
        metric_send(sink, FAMILY_BUDGET, row->name, values, sizeof values);
        object_free(&budget_row_type, row);
    }
}

static void send_use(struct metric_sink *sink, struct core *core)
{
    AUTO(buf_free) struct buf samples = { 0 };
    core_list_use(core, &samples);
    ITEMS_EACH (struct use_sample, sample, &samples) {
        double values[] = { sample->time, sample->used, sample->total, sample->waiting };
        metric_send(sink, FAMILY_USE, NULL, values, sizeof values);
    }
}

static double resident_bytes(void)
{
    AUTO(buf_free) struct buf text = { 0 };
    const char *pages = file_read(AT_FDCWD, "/proc/self/statm", KIB, &text) < 0 ? NULL : strchr(buf_text(&text), ' ');
    return pages ? strtod(pages, NULL) * (double)sysconf(_SC_PAGESIZE) : NAN;
}

static void send_master(struct metric_sink *sink, UNUSED struct core *core)
{
    const struct master *master = sink->peer->master;
    const struct statistics *counters = &master->statistics;
    struct spool_room room = office_room(master);
    struct timespec cpu = { 0 };
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &cpu);
    double values[MASTER_VALUES] = {
        [MASTER_SUBMITTED] = counters->submitted,
        [MASTER_STARTED] = counters->started,
        [MASTER_START_TIME] = usec_to_seconds(master->started_usec),
        [MASTER_EPOCH] = (double)store_epoch(master),
        [MASTER_CONNECTIONS] = master->net->peer_count,
        [MASTER_CPU] = (double)cpu.tv_sec + (double)cpu.tv_nsec / 1e9,
        [MASTER_MEMORY] = resident_bytes(),
        [MASTER_SPOOL_SIZE] = (double)room.used_bytes,
        [MASTER_SPOOL_FREE] = room.free_bytes == UINT64_MAX ? NAN : (double)room.free_bytes,
    };
    metric_send(sink, FAMILY_MASTER, master->cell.host, values, sizeof values);
    metric_send(sink, FAMILY_ENDS, NULL, counters->ends, sizeof counters->ends);
    metric_send(sink, FAMILY_WAITS, NULL, &counters->waits, sizeof counters->waits);
    metric_send(sink, FAMILY_LAG, NULL, &counters->lag, sizeof counters->lag);
    metric_send(sink, FAMILY_TURNS, NULL, &counters->turns, sizeof counters->turns);
    metric_send(sink, FAMILY_COMMITS, NULL, &counters->commits, sizeof counters->commits);
}

int handle_metrics(struct peer *peer, void *message, UNUSED const struct frame *frame, UNUSED struct error *err)
{
    /* Each sends several families, which are asked for together. */
    static const struct {
        enum metric_family family;
        void (*send)(struct metric_sink *sink, struct core *core);
    } parts[] = {
        { FAMILY_JOBS, send_tallies },  { FAMILY_CAUSE_JOBS, send_causes }, { FAMILY_RESOURCE, send_resources },
        { FAMILY_SHARE, send_shares },  { FAMILY_BUDGET, send_budgets },    { FAMILY_USE, send_use },
        { FAMILY_MASTER, send_master },
    };
    struct metric_sink sink = { peer, message };
    if (metric_is_wanted(&sink, FAMILY_HOST) || metric_is_wanted(&sink, FAMILY_CLUSTER))
        metrics_send_hosts(&sink, peer->master->core);
    for (size_t i = 0; i < ARRAY_SIZE(parts); i++)
        if (metric_is_wanted(&sink, parts[i].family))
            parts[i].send(&sink, peer->master->core);
    return 0;
}
