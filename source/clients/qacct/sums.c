#include "sums.h"

#include "acct/days.h"
#include "acct/spending.h"
#include "model/names.h"
#include "select.h"

/* One thread's. */
struct adder {
    struct acct_run run;
    uint64_t records;
    struct map tops; /* of struct top, by a statement's key */
    __int128 amounts[MOST_AMOUNTS];
};

/* The most that single runs have wasted so far, the least first. */
struct top {
    __int128 wasted[MOST_WASTERS];
};

/* A record, while it is added. The sums are of the whole run, in the units of a row. */
struct entry {
    struct report *report;
    const struct acct_line *line;
    struct acct_worker *worker;
    struct adder *adder;
    enum end_state state;
    bool is_job, is_running, is_spread, is_waster; /* the third: its usage is of all its hosts */
    uint64_t slots;
    __int128 cpu, wasted, memory; /* the last for each second */
};

static void adder_free(void *state)
{
    struct adder *adder = state;
    MAP_EACH (struct top, top, &adder->tops)
        free(top);
    map_free(&adder->tops);
    acct_run_free(&adder->run);
    free(adder);
}

bool sums_is_in_period(const struct report *report, const struct acct_line *line)
{
    uint32_t from = acct_from(line);
    return (from >= report->period.from || acct_until(line) > report->period.from) &&
           (report->period.until == UINT32_MAX || (from && from < report->period.until));
}

/* All spellings of a host are one row. */
static struct slice label_of(struct slice name, struct acct_worker *worker)
{
    const char *host = slice_text(name, &worker->text);
    char *label = map_get(&worker->memo, host);
    if (!label)
        map_put(&worker->memo, host, label = streq(host, UNRUN_PLACE) ? xstrdup(host) : host_label(host));
    return (struct slice){ label, strlen(label) };
}

static struct usage_row *row_for(const struct entry *entry, enum view_name name, const struct run_place *place,
                                 const struct day *day)
{
    const struct view *view = &entry->report->views[name];
    struct acct_worker *worker = entry->worker;
    enum period period = PERIOD_NONE;
    worker->key.size = 0;
    acct_key_add(&worker->key, (struct slice){ &(char){ (char)('0' + name) }, 1 });
    for (const struct key *key = view->keys; key < view->keys + view->count; key++) {
        period = MAX(period, key->period);
        acct_key_add(&worker->key, key->period
                                       ? (struct slice){ day->date, key->period == PERIOD_DAY ? strlen(day->date) : 7 }
                                   : key->field == ACCT_HOSTNAME ? label_of(place->host, worker)
                                   : key->field == ACCT_QNAME    ? place->queue
                                                                 : acct_field(entry->line, key->field));
    }
    struct usage_row *row =
        acct_group(worker, entry->line, sizeof *row + entry->report->amount_count * sizeof *row->amounts);
    if (row->amount_count == 0 && period)
        row->period = (struct span){ (uint32_t)(period == PERIOD_DAY ? day->start : day->month),
                                     (uint32_t)MIN(UINT32_MAX, period == PERIOD_DAY ? day->next : day->next_month) };
    row->amount_count = entry->report->amount_count;
    return row;
}

static void count_job(struct usage_row *row, const struct entry *entry)
{
    const struct acct_line *line = entry->line;
    const struct acct_run *run = &entry->adder->run;
    row->jobs++;
    row->failed += acct_millionths(line, ACCT_FAILED) || acct_millionths(line, ACCT_EXIT_STATUS);
    row->outcomes[entry->state] += !entry->is_running;
    if (line->start && !entry->is_running && run->limit_seconds > 0) {
        row->seconds_run += run->span.until - run->span.from;
        row->seconds_allowed += (uint64_t)MIN(ceil(run->limit_seconds), UINT32_MAX);
    }
    if (!line->start || !line->submitted)
        return;
    waits_add(&row->waits, line->start - MIN(line->submitted, line->start), 1);
    if (entry->report->counts_eligible_waits && line->places.size) {
        uint64_t eligible = acct_time(line, ACCT_ELIGIBLE_TIME);
        waits_add(&row->eligible_waits, line->start - (uint32_t)MIN(eligible, line->start), 1);
    }
}

/* Reckoned from the start, so that the parts add up to the whole. */
static __int128 part_of(__int128 sum, uint64_t from, uint64_t until, uint64_t whole)
{
    return until - from == whole ? sum : sum * until / whole - sum * from / whole;
}

static uint32_t seconds_shared(struct span one, struct span other)
{
    uint32_t from = MAX(one.from, other.from), until = MIN(one.until, other.until);
    return until - MIN(from, until);
}

static void add_stretch(const struct report *report, const struct run_place *place, const struct stretch *stretch,
                        struct span span, __int128 *amounts)
{
    int64_t seconds = seconds_shared(stretch->span, span), net_seconds = stretch->is_idle ? -seconds : seconds;
    __int128 amount = to_whole(stretch->amount * BILLION),
             kept = stretch->kept > 0 ? to_whole(stretch->kept * BILLION) : 0;
    if (stretch->resource == SLOTS_RESOURCE) {
        amounts[stretch->is_idle ? SLOTS_SUSPENDED : SLOTS_HELD] += amount * seconds;
        amounts[SLOTS_KEPT] += kept * net_seconds;
    }
    if (report->held_at[stretch->resource] && !stretch->is_idle)
        amounts[report->held_at[stretch->resource]] += amount * seconds;
    if (stretch->is_asked_memory && !stretch->is_idle)
        amounts[MEMORY_ASKED] += amount * seconds;
    if (report->in_use_at[stretch->resource]) {
        struct span known = { MAX(span.from, report->known.from), MIN(span.until, report->known.until) };
        amounts[report->in_use_at[stretch->resource]] +=
            (amount + kept) * seconds_shared(stretch->span, known) * (stretch->is_idle ? -1 : 1);
    }
    for (int which = 0, rate; which < 2; which++) {
        if ((rate = stretch_rate(&report->judge, stretch, which)) < 0)
            continue;
        amounts[report->costs_at + (uint32_t)rate] += stretch_cost(stretch, &place->prices[rate], span);
        if (report->billed_at)
            amounts[report->billed_at + (uint32_t)rate] += (amount + kept) * net_seconds;
    }
}

/* `before` counts the slots of the places before this one. The tasks of a parallel job run in what its own record has.
 */
static void work_out(const struct entry *entry, const struct run_place *place, uint64_t before, struct span span)
{
    const struct acct_run *run = &entry->adder->run;
    __int128 *amounts = entry->adder->amounts;
    uint32_t from = span.from - run->span.from, until = span.until - run->span.from,
             whole = run->span.until - run->span.from;
    uint64_t after = before + place->slots;
    bool has_asked = false, has_usage = entry->is_spread || place == run->places;
    memset(amounts, 0, entry->report->amount_count * sizeof *amounts);
    for (const struct stretch *own = run->stretches + place->first; own < run->stretches + place->first + place->count;
         own++) {
        has_asked |= own->is_asked_memory;
        if (entry->is_job)
            add_stretch(entry->report, place, own, span, amounts);
    }
    amounts[CPU_WASTED] = part_of(part_of(entry->wasted, before, after, entry->slots), from, until, whole);
    if (!has_usage)
        return;
    uint64_t sharing = entry->is_spread ? entry->slots : place->slots;
    amounts[CPU_USED] = part_of(part_of(entry->cpu, before, after, sharing), from, until, whole);
    amounts[MEMORY_USED] = part_of(entry->memory, before, after, sharing) * (until - from);
    amounts[MEMORY_USED_OF_ASKED] = has_asked ? amounts[MEMORY_USED] : 0;
}

static void add_place(const struct entry *entry, const struct run_place *place, uint64_t before)
{
    const struct report *report = entry->report;
    struct span whole = entry->adder->run.span;
    uint32_t at = MAX(whole.from, report->period.from), end = MIN(whole.until, report->period.until);
    do {
        const struct day *day = day_of(report->step ? at : 0);
        uint32_t next = (uint32_t)MIN(end, report->step == PERIOD_DAY ? day->next : day->next_month);
        money cost = 0;
        work_out(entry, place, before, (struct span){ at, next });
        for (enum view_name name = 0; name < VIEW_COUNT; name++) {
            if (!report->views[name].is_filled || (name == VIEW_WASTERS && !entry->is_waster))
                continue;
            struct usage_row *row = row_for(entry, name, place, day);
            if (entry->is_job && row->last_record != entry->adder->records) {
                row->running += entry->is_running;
                if (at == whole.from)
                    count_job(row, entry);
            }
            row->last_record = entry->adder->records;
            for (uint32_t i = 0; i < report->amount_count; i++)
                row->amounts[i] += entry->adder->amounts[i];
        }
        for (uint32_t i = 0; i < report->rates.resources.count; i++)
            cost += entry->adder->amounts[report->costs_at + i];
        if (cost)
            month_cost_of(entry->worker, entry->line, day)->sum += cost;
        at = next;
    } while (at < end);
}

static void add_earlier_cost(const struct entry *entry, const struct run_place *place)
{
    const struct report *report = entry->report;
    const struct day *day = day_of(report->period.from);
    money cost = place_cost(&entry->adder->run, &report->judge, place,
                            (struct span){ (uint32_t)day->month, report->period.from });
    if (cost)
        month_cost_of(entry->worker, entry->line, day)->earlier += cost;
}

/* qmaster's record of a job knows the CPU time of its tasks. Any other job's tasks take theirs off what it wasted. */
static void measure(struct entry *entry)
{
    const struct acct_line *line = entry->line;
    const struct acct_run *run = &entry->adder->run;
    int64_t seconds = run->span.until - run->span.from;
    ITEMS_EACH (const struct acct_pause, pause, &line->pauses)
        seconds -= seconds_shared(run->span, span_within(run->span, pause->from_usec, pause->until_usec));
    for (uint32_t i = 0; i < run->place_count; i++)
        entry->slots += run->places[i].slots;
    entry->cpu = acct_millionths(line, ACCT_CPU) * 1000;
    entry->memory = to_whole(acct_peak_bytes(line) * (BILLION / GIB));
    entry->is_spread = entry->slots && acct_field(line, ACCT_SUMMARY).size;
    if (entry->is_job)
        entry->wasted = MAX(0, (__int128)entry->slots * seconds * (int64_t)BILLION - entry->cpu -
                                   acct_millionths(line, ACCT_TASKS_CPU) * 1000);
    else if (!line->has_granted)
        entry->wasted = -entry->cpu;
}

/* A job with one record needs a row only if it may be among those that wasted most. */
static bool may_waste_most(const struct entry *entry)
{
    const struct acct_line *line = entry->line;
    struct adder *adder = entry->adder;
    struct span span = adder->run.span, period = entry->report->period;
    if (acct_count(line, ACCT_TASK_NUMBER) || (acct_is_parallel(line) && !line->has_granted) ||
        selection_names_places(entry->report->selection) || span.from < period.from || span.until > period.until)
        return true;
    struct slice key = acct_field(line, entry->report->views[VIEW_WASTERS].keys[0].field);
    struct top *top = map_get_bytes(&adder->tops, key.data, key.size);
    if (!top)
        map_put_bytes(&adder->tops, key.data, key.size, top = xcalloc(1, sizeof *top));
    if (entry->wasted <= 0 || entry->wasted < top->wasted[0])
        return false;
    size_t at = 0;
    for (; at + 1 < MOST_WASTERS && top->wasted[at + 1] < entry->wasted; at++)
        top->wasted[at] = top->wasted[at + 1];
    top->wasted[at] = entry->wasted;
    return true;
}

bool sums_add(struct report *report, const struct acct_line *line, enum end_state state, bool is_running,
              struct acct_worker *worker)
{
    struct adder *adder = acct_worker_state(worker, sizeof *adder, adder_free);
    struct entry entry = { report, line, worker, adder, state, !acct_is_pe_task(line), is_running };
    bool is_in_period = sums_is_in_period(report, line), has_counted = false, is_homeless = false;
    uint64_t before = 0;
    adder->records++;
    acct_run_read(&adder->run, &report->judge, line);
    measure(&entry);
    entry.is_waster = is_in_period && report->views[VIEW_WASTERS].is_filled && may_waste_most(&entry);
    for (const struct run_place *place = adder->run.places; place < adder->run.places + adder->run.place_count;
         before += place++->slots) {
        enum verdict verdict = selection_judge_place(report->selection, place->queue, place->host, worker);
        is_homeless |= verdict == HOMELESS;
        if (verdict != ADMITTED)
            continue;
        if (is_in_period)
            add_place(&entry, place, before);
        if (entry.is_job && report->judge.rates && adder->run.span.from < report->period.from)
            add_earlier_cost(&entry, place);
        has_counted = is_in_period;
    }
    if (is_homeless && is_in_period)
        report->selection->homeless++;
    return has_counted;
}
