/* Adding up a report: each run is split over the periods that it spans, and counted once, where it starts. */
#include "report.h"

#include "acct/index.h"
#include "files.h"
#include "model/names.h"
#include "report_page.h"
#include "report_table.h"
#include "runs.h"

#include <stdatomic.h>
#include <time.h>

#define MOST_KEYS 16
#define NO_DATE "unknown"

enum period { PERIOD_NONE, PERIOD_MONTH, PERIOD_DAY };

struct view {
    struct key {
        enum acct_field field;
        enum period period; /* in place of the field */
    } keys[MOST_KEYS];
    size_t count;
    enum period period; /* the shortest of the keys' */
};

struct report {
    struct selection *selection;
    uint32_t begin, end; /* the end is not part of it */
    struct view views[VIEW_COUNT];
    size_t view_count;
    char *gpu;
    bool gpus_a_slot;
    /* Of the classic file that was last read: whether any job there asked for GPUs, and when those jobs ended. */
    _Atomic uint32_t first_gpu_end, last_gpu_end;
};

/* What a record adds. */
struct contribution {
    bool is_job;
    __int128 a_second[AMOUNT_KINDS], cpu;
};

static void merge(void *into, void *from)
{
    struct usage_row *row = into, *more = from;
    row->jobs += more->jobs;
    row->failed += more->failed;
    row->longest_wait = MAX(row->longest_wait, more->longest_wait);
    for (enum amount_kind kind = 0; kind < AMOUNT_KINDS; kind++)
        row->amounts[kind] += more->amounts[kind];
    for (uint32_t i = 0; i < more->waits.size; i++)
        waits_add(&row->waits, more->waits.items[i].seconds, more->waits.items[i].count);
    free(more->waits.items);
}

/* A day in local time. */
struct day {
    int64_t start, next, next_month;
    char date[16]; /* 2030-12-31 */
};

static int64_t midnight(struct tm date, int days, int months)
{
    return mktime(&(struct tm){ .tm_year = date.tm_year,
                                .tm_mon = date.tm_mon + months,
                                .tm_mday = months ? 1 : date.tm_mday + days,
                                .tm_isdst = -1 });
}

/* The calendar functions are slow, and take a lock. The time 0 has a day without end. */
static const struct day *day_of(uint32_t time)
{
    static const struct day undated = { 0, INT64_MAX, INT64_MAX, NO_DATE };
    static _Thread_local struct day known[512];
    struct day *day = &known[time / (6 * 3600) % ARRAY_SIZE(known)];
    struct tm date;
    if (time && time >= day->start && time < day->next)
        return day;
    if (!time || !localtime_r(&(time_t){ time }, &date))
        return &undated;
    day->start = MIN(time, midnight(date, 0, 0));
    day->next = MAX((int64_t)time + 1, midnight(date, 1, 0));
    day->next_month = MAX(day->next, midnight(date, 0, 1));
    strftime(day->date, sizeof day->date, "%Y-%m-%d", &date);
    return day;
}

/* All spellings of a host are one row. */
static struct slice host_of(const struct acct_line *line, struct acct_worker *worker)
{
    const char *host = slice_text(acct_field(line, ACCT_HOSTNAME), &worker->text);
    char *label = map_get(&worker->memo, host);
    if (!label)
        map_put(&worker->memo, host, label = streq(host, "UNKNOWN") ? xstrdup(host) : host_label(host));
    return (struct slice){ label, strlen(label) };
}

static struct usage_row *row_for(const struct report *report, enum view_name name, const struct acct_line *line,
                                 const struct day *day, struct acct_worker *worker)
{
    const struct view *view = &report->views[name];
    worker->key.size = 0;
    acct_key_add(&worker->key, (struct slice){ &(char){ (char)('0' + name) }, 1 });
    for (const struct key *key = view->keys; key < view->keys + view->count; key++)
        acct_key_add(&worker->key, key->period
                                       ? (struct slice){ day->date, key->period == PERIOD_DAY ? strlen(day->date) : 7 }
                                   : key->field == ACCT_HOSTNAME ? host_of(line, worker)
                                                                 : acct_field(line, key->field));
    return acct_group(worker, line, sizeof(struct usage_row));
}

static void count_job(struct usage_row *row, const struct acct_line *line)
{
    row->jobs++;
    row->failed += acct_millionths(line, ACCT_FAILED) || acct_millionths(line, ACCT_EXIT_STATUS);
    if (line->start && line->submitted) {
        uint32_t wait = line->start - MIN(line->submitted, line->start);
        waits_add(&row->waits, wait, 1);
        row->longest_wait = MAX(row->longest_wait, wait);
    }
}

/* Reckoned from the start of the run, so that the parts add up to the whole. */
static __int128 cpu_until(const struct acct_line *line, __int128 cpu, uint32_t time)
{
    uint32_t from = acct_from(line), until = acct_until(line);
    return time <= from ? 0 : time >= until ? cpu : cpu * (time - from) / (until - from);
}

static void spread(const struct report *report, enum view_name name, const struct acct_line *line,
                   const struct contribution *adds, struct acct_worker *worker)
{
    enum period period = report->views[name].period;
    uint32_t from = acct_from(line), until = acct_until(line), at = MAX(from, report->begin),
             end = report->end ? MIN(until, report->end) : until;
    do {
        const struct day *day = day_of(period ? at : 0);
        uint32_t next = (uint32_t)MIN(end, period == PERIOD_DAY ? day->next : day->next_month);
        struct usage_row *row = row_for(report, name, line, day, worker);
        if (adds->is_job && at == from)
            count_job(row, line);
        for (enum amount_kind kind = 0; kind < AMOUNT_KINDS; kind++)
            row->amounts[kind] += adds->a_second[kind] * (next - at);
        row->amounts[CPU_MILLIONTHS] +=
            from == until ? adds->cpu : cpu_until(line, adds->cpu, next) - cpu_until(line, adds->cpu, at);
        at = next;
    } while (at < end);
}

static bool is_in_period(const struct report *report, const struct acct_line *line)
{
    uint32_t from = acct_from(line);
    return (from >= report->begin || acct_until(line) > report->begin) &&
           (!report->end || (from && from < report->end));
}

/* The master has one of the slots. */
static __int128 for_all_slots(int64_t master, int64_t slave, uint32_t slots)
{
    return slots ? master + (__int128)slave * (slots - 1) : 0;
}

static int64_t gpus_asked(const struct report *report, const struct acct_line *line)
{
    struct acct_amounts asked = acct_requests(line, report->gpu);
    int64_t master = (int64_t)ceil(asked.master), slave = (int64_t)ceil(asked.slave);
    __int128 count =
        report->gpus_a_slot ? for_all_slots(master, slave, acct_count(line, ACCT_SLOTS)) : MAX(master, slave);
    return (int64_t)MIN(count, UINT32_MAX);
}

static int64_t gpus_granted(const struct report *report, const struct acct_line *line)
{
    struct slice grants = acct_field(line, ACCT_GRANTS);
    size_t length = strlen(report->gpu);
    int64_t count = 0;
    for (const char *at = grants.data, *end = at + grants.size, *next; (next = memchr(at, '\n', (size_t)(end - at)));
         at = next + 1)
        count += (size_t)(next - at) > length && at[length] == '\t' && memcmp(at, report->gpu, length) == 0;
    return count;
}

static struct acct_amounts memory_asked(const struct acct_line *line)
{
    static const char *const resources[] = { "h_vmem", "mem_free", "virtual_free", "m_mem_free",
                                             "mfree",  "h_rss",    "s_vmem" };
    struct acct_amounts bytes = { 0 };
    for (size_t i = 0; i < ARRAY_SIZE(resources) && (bytes.master == 0 || bytes.slave == 0); i++) {
        struct acct_amounts asked = acct_requests(line, resources[i]);
        bytes.master = bytes.master > 0 ? bytes.master : asked.master;
        bytes.slave = bytes.slave > 0 ? bytes.slave : asked.slave;
    }
    return bytes;
}

static void note_gpu_job(struct report *report, uint32_t end)
{
    uint32_t first = report->first_gpu_end, last = report->last_gpu_end;
    while (end < first && !atomic_compare_exchange_weak(&report->first_gpu_end, &first, end))
        continue;
    while (end > last && !atomic_compare_exchange_weak(&report->last_gpu_end, &last, end))
        continue;
}

static bool add_record(const struct acct_line *line, struct acct_worker *worker, void *context)
{
    struct report *report = context;
    if (!is_in_period(report, line) || !selection_admits(report->selection, line, worker))
        return false;
    /* The tasks of a parallel job run in the slots that its own record has. */
    struct contribution adds = { .is_job = !acct_is_pe_task(line), .cpu = acct_millionths(line, ACCT_CPU) };
    uint32_t slots = acct_count(line, ACCT_SLOTS);
    struct acct_amounts memory = memory_asked(line);
    adds.a_second[MEMORY_USED] = memory.master + memory.slave > 0 ? (int64_t)acct_number(line, ACCT_MAXVMEM) : 0;
    if (adds.is_job) {
        int64_t granted = gpus_granted(report, line);
        adds.a_second[SLOT_SECONDS] = slots;
        adds.a_second[GPU_SECONDS] = granted ? granted : gpus_asked(report, line);
        adds.a_second[MEMORY_ASKED] = for_all_slots((int64_t)memory.master, (int64_t)memory.slave, slots);
        if (adds.a_second[GPU_SECONDS] && !line->is_json)
            note_gpu_job(report, line->end);
    }
    for (enum view_name name = 0; name < report->view_count; name++)
        spread(report, name, line, &adds, worker);
    return false;
}

static bool is_in_states(const struct selection *selection, const struct acct_line *line)
{
    if (!selection->states)
        return true;
    AUTO(extras_clear) struct extras extras = extras_of(line);
    AUTO(acct_ending_clear) struct acct_ending ending = ending_of(line, &extras);
    return selection_takes_state(selection, ending.state);
}

/* A classic record has only the request, which may be for each slot or each host. Its companion has the GPUs that
 * were granted, and adds the difference. */
static bool correct_gpus(const struct acct_line *line, struct acct_worker *worker, void *context)
{
    struct report *report = context;
    struct contribution adds = { 0 };
    int64_t granted = gpus_granted(report, line);
    if (!granted || line->end < report->first_gpu_end || line->end > report->last_gpu_end || acct_is_pe_task(line) ||
        !is_in_period(report, line) || selection_judge(report->selection, line, worker) != ADMITTED ||
        !is_in_states(report->selection, line))
        return false;
    adds.a_second[GPU_SECONDS] = granted - gpus_asked(report, line);
    for (enum view_name name = 0; name < report->view_count && adds.a_second[GPU_SECONDS]; name++)
        spread(report, name, line, &adds, worker);
    return false;
}

static int add_key(struct view *view, const char *word, struct error *err)
{
    struct key key = { ACCT_JOB_NAME, streq(word, "day") ? PERIOD_DAY : streq(word, "month") ? PERIOD_MONTH : 0 };
    bool known = key.period || streq(word, "name");
    for (enum category category = 0; category < CATEGORY_COUNT && !known; category++)
        if ((known = streq(word, categories[category].key)))
            key.field = categories[category].field;
    if (!known)
        return error_set(err, -EINVAL,
                         "error: -report cannot group by \"%s\"; it takes owner, group, project, department, account, "
                         "queue, host, pe, slots, ar, name, day and month",
                         word);
    view->keys[view->count++] = key;
    view->period = MAX(view->period, key.period);
    return 0;
}

/* An option such as -P without a value is a key too. */
static int choose_keys(const struct settings *settings, struct strv *keys, struct view *view, struct error *err)
{
    AUTO(strv_free) struct strv words = { 0 };
    strv_split(&words, settings->report, LIST_SEPARATORS);
    for (enum category category = 0; category < CATEGORY_COUNT; category++) {
        const struct criterion *criterion = &settings->selection.criteria[category];
        if (criterion->given && !criterion->value && (category != BY_QUEUE || settings->selection.queues.count == 0))
            strv_push(&words, categories[category].key);
    }
    if (words.count == 0)
        strv_push(&words, "owner");
    EACH (char, word, &words)
        if (strv_add(keys, word) && add_key(view, word, err) < 0)
            return -EINVAL;
    return 0;
}

static int read_files(struct settings *settings, struct report *report, struct acct_scan *scan, struct error *err)
{
    EACH (char, path, &settings->files) {
        AUTO(freep) char *companion = companion_path(path);
        report->first_gpu_end = UINT32_MAX;
        report->last_gpu_end = 0;
        scan->visit = add_record;
        int rc = scan_by_state(settings, scan, path, err);
        if (rc < 0 && !(rc == -ENOENT && settings->of_cell))
            return rc;
        scan->visit = correct_gpus;
        if (companion && report->last_gpu_end && acct_scan_file(scan, companion, err) < 0)
            return -EIO;
    }
    return 0;
}

static int compare_rows(const void *a, const void *b)
{
    const struct buf *x = &(*(struct acct_group *const *)a)->key, *y = &(*(struct acct_group *const *)b)->key;
    int order = 0;
    for (size_t at = 0; at < x->size && order == 0; at += strlen(x->data + at) + 1)
        order = strverscmp(x->data + at, y->data + at);
    return order;
}

static void print(struct settings *settings, const struct map *groups, struct report_result *result)
{
    struct usage_row nothing = { 0 };
    MAP_EACH (struct usage_row, row, groups)
        vec_push(&result->rows[*row->group.key.data - '0'], row);
    for (enum view_name name = 0; name < VIEW_COUNT; name++)
        vec_sort(&result->rows[name], compare_rows);
    if (result->rows[VIEW_TOTAL].count == 0)
        vec_push(&result->rows[VIEW_TOTAL], &nothing);
    if (settings->format == TABLE_HTML)
        report_print_page(settings, result);
    else
        report_print_table(result, settings->format);
    for (enum view_name name = 0; name < VIEW_COUNT; name++)
        vec_free(&result->rows[name]);
}

int print_report(struct settings *settings, struct error *err)
{
    const char *gpu = text_or(settings->gpu, "gpu"), *mode = strchrnul(gpu, '/');
    AUTO(freep) char *resource = xstrndup(gpu, (size_t)(mode - gpu));
    struct report report = {
        .selection = &settings->selection,
        .begin = settings->selection.bounds.least_end,
        .end = settings->selection.bounds.most_start,
        .views = { [VIEW_DAYS] = { { { .period = PERIOD_DAY } }, 1, PERIOD_DAY },
                   [VIEW_OWNERS] = { { { ACCT_OWNER } }, 1 },
                   [VIEW_SHARES] = { { { ACCT_OWNER }, { ACCT_PROJECT } }, 2 } },
        .view_count = settings->format == TABLE_HTML ? VIEW_COUNT : VIEW_TOTAL + 1,
        .gpu = resource,
        .gpus_a_slot = *mode,
    };
    struct report_result result = { 0 };
    AUTO(acct_scan_free) struct acct_scan scan = scan_for(settings, &report);
    scan.merge = merge;
    if (!*resource || (*mode && !streq(mode, "/slot")))
        return error_set(err, -EINVAL, "error: -gpu takes NAME or NAME/slot, and not \"%s\"", gpu);
    if (report.end && report.end <= report.begin)
        return error_set(err, -EINVAL, "error: the period of the report ends before it begins");
    int rc = choose_keys(settings, &result.keys, &report.views[VIEW_ASKED], err);
    if (rc == 0 && (rc = read_files(settings, &report, &scan, err)) == 0)
        print(settings, &scan.groups, &result);
    MAP_EACH (struct usage_row, row, &scan.groups)
        free(row->waits.items);
    strv_free(&result.keys);
    return rc;
}
