#include "core/task_ends.h"

#include "core/output.h"

/* Beyond the first of these, tasks are grouped without their reasons; beyond the second, without their exit statuses.
 */
#define MOST_WITH_REASON 32
#define MOST_WITH_STATUS 64
#define RANGES_A_GROUP 10000U /* so that each fits a frame */

struct task_ends {
    struct taskset tasks; /* a state is the place of a group, from 1; or 0 for a task that has not ended */
    struct vec groups;    /* without their tasks */
    bool changed, spooled;
};

/* One for each page. The first has the rest too. */
struct ends_record {
    struct ids spans;
    uint32_t step;
    struct vec groups;
};
DECLARE_OBJECT(ends_record)
MESSAGE(ends_record, MEMBER(1, struct ends_record, spans, codec_ids), MEMBER(2, struct ends_record, step, codec_u32),
        MEMBER(3, struct ends_record, groups, codec_end_groups))

static struct spool_key page_key(uint32_t job, uint32_t page)
{
    struct spool_key key = number_key(TABLE_TASK_ENDS, job);
    spool_key_add_number(&key, page);
    return key;
}

static void touch(struct core *core, uint32_t job, struct task_ends *ends)
{
    if (!ends->changed)
        ids_push(&core->changed_task_ends, job);
    ends->changed = true;
}

static struct task_ends *ends_new(struct core *core, const struct job *job, const struct ranges *tasks)
{
    struct task_ends *ends = xcalloc(1, sizeof *ends);
    taskset_init_with_step(&ends->tasks, tasks, 0, job->tasks.step);
    idmap_set(&core->task_ends, job_id(job), ends);
    return ends;
}

static void ends_free(struct task_ends *ends)
{
    taskset_free(&ends->tasks);
    ends_record_clear(&(struct ends_record){ .groups = ends->groups });
    free(ends);
}

static uint32_t find_group(const struct task_ends *ends, const struct end_group *how)
{
    for (uint32_t i = 0; i < ends->groups.count; i++) {
        const struct end_group *group = ends->groups.items[i];
        if (group->state == how->state && group->exit_status == how->exit_status && !group->rerun_as &&
            group->needless == how->needless && group->has_other_paths == how->has_other_paths &&
            streq(group->reason, how->reason))
            return i + 1;
    }
    return 0;
}

/* Returns its place. */
static uint32_t join_group(struct task_ends *ends, struct end_group how)
{
    uint32_t place = find_group(ends, &how);
    if (!place && ends->groups.count >= MOST_WITH_REASON) {
        how.reason = NULL;
        place = find_group(ends, &how);
    }
    if (!place && ends->groups.count >= MOST_WITH_STATUS && end_group_failed(&how)) {
        how.exit_status = NO_EXIT_STATUS;
        place = find_group(ends, &how);
    }
    if (!place && ends->groups.count >= MOST_WITH_STATUS) { /* or each qalter would add one */
        how.has_other_paths = true;
        place = find_group(ends, &how);
    }
    if (!place) {
        vec_push(&ends->groups, object_copy(&end_group_type, &how));
        return ends->groups.count;
    }
    struct end_group *group = ends->groups.items[place - 1];
    if (!streq(group->host, how.host))
        text_replace(&group->host, NULL);
    if (how.start_seconds && (!group->start_seconds || how.start_seconds < group->start_seconds))
        group->start_seconds = how.start_seconds;
    group->end_seconds = MAX(group->end_seconds, how.end_seconds);
    group->peak_kib = MAX(group->peak_kib, how.peak_kib);
    return place;
}

void task_ends_note(struct core *core, const struct job *job, const struct ranges *tasks, const struct end_group *how)
{
    struct task_ends *ends = idmap_get(&core->task_ends, job_id(job));
    if (!ends) {
        AUTO(ranges_free) struct ranges all = { 0 };
        SPANS_EACH(span, &job->tasks)
        ranges_push(&all, (struct range){ span->first, span->last, job->tasks.step });
        ends = ends_new(core, job, &all);
    }
    uint32_t place = join_group(ends, *how);
    for (const struct range *range = tasks->items; range < tasks->items + tasks->count; range++) {
        taskset_change(&ends->tasks, *range, (struct task_change){ .set = place, .clear = UINT32_MAX }, NULL);
        ((struct end_group *)ends->groups.items[place - 1])->count += range_size(*range);
    }
    touch(core, job_id(job), ends);
}

static void add_group(struct end_group group, const struct ranges *tasks, struct vec *out)
{
    for (uint32_t done = 0; done < tasks->count; done += RANGES_A_GROUP) {
        AUTO(buf_free) struct buf text = { 0 };
        const struct ranges some = { tasks->items + done, MIN(RANGES_A_GROUP, tasks->count - done) };
        ranges_format_tasks(&some, &text);
        group.tasks = text.data;
        group.count = 0;
        for (uint32_t i = 0; i < some.count; i++)
            group.count += range_size(some.items[i]);
        vec_push(out, object_copy(&end_group_type, &group));
    }
}

void core_list_task_ends(const struct core *core, uint32_t job, struct vec *out)
{
    const struct task_ends *ends = idmap_get(&core->task_ends, job);
    if (!ends)
        return;
    AUTO(freep) struct ranges *tasks = xcalloc(ends->groups.count + 1, sizeof *tasks);
    SPANS_EACH(span, &ends->tasks)
    if (span->state)
        ranges_append(&tasks[span->state - 1], (struct range){ span->first, span->last, ends->tasks.step });
    for (uint32_t i = 0; i < ends->groups.count; i++) {
        add_group(*(struct end_group *)ends->groups.items[i], &tasks[i], out);
        ranges_free(&tasks[i]);
    }
}

const struct vec *core_task_ends(const struct core *core, uint32_t job)
{
    static const struct vec none;
    const struct task_ends *ends = idmap_get(&core->task_ends, job);
    return ends ? &ends->groups : &none;
}

const struct job *core_next_partly_ended(const struct core *core, uint32_t *id)
{
    return idmap_next(&core->task_ends, id) ? job_find(core, *id) : NULL;
}

void task_ends_note_rerun(struct core *core, uint32_t job, uint32_t rerun)
{
    struct task_ends *ends = idmap_get(&core->task_ends, job);
    if (!ends)
        return;
    EACH (struct end_group, group, &ends->groups)
        if (end_group_failed(group) && !group->rerun_as)
            group->rerun_as = rerun;
    touch(core, job, ends);
}

void task_ends_note_new_paths(struct core *core, uint32_t job)
{
    struct task_ends *ends = idmap_get(&core->task_ends, job);
    if (!ends)
        return;
    EACH (struct end_group, group, &ends->groups)
        group->has_other_paths = true;
    touch(core, job, ends);
}

void task_ends_drop(struct core *core, uint32_t job)
{
    struct task_ends *ends = idmap_get(&core->task_ends, job);
    if (!ends)
        return;
    for (uint32_t i = 0; ends->spooled && i < ends->tasks.page_count; i++) {
        struct spool_key key = page_key(job, taskset_pages(&ends->tasks)[i]->number);
        record_remove(core, &key);
    }
    idmap_set(&core->task_ends, job, NULL);
    ends_free(ends);
}

static void save(struct core *core, uint32_t job, struct task_ends *ends)
{
    for (uint32_t i = 0; i < ends->tasks.page_count; i++) {
        struct task_page *page = taskset_pages(&ends->tasks)[i];
        if (i && !page->changed)
            continue;
        struct ends_record record = { .step = i ? 0 : ends->tasks.step,
                                      .groups = i ? (struct vec){ 0 } : ends->groups };
        struct spool_key key = page_key(job, page->number);
        task_page_export(page, &record.spans);
        record_put(core, &key, &ends_record_type, &record);
        ids_free(&record.spans);
        page->changed = false;
    }
    ends->spooled = true;
    ends->changed = false;
}

void task_ends_flush(struct core *core)
{
    for (uint32_t i = 0; i < core->changed_task_ends.count; i++) {
        struct task_ends *ends = idmap_get(&core->task_ends, core->changed_task_ends.items[i]);
        if (ends)
            save(core, core->changed_task_ends.items[i], ends);
    }
    ids_free(&core->changed_task_ends);
}

static bool fits_groups(const struct ids *spans, const struct vec *groups)
{
    for (uint32_t i = 2; i < spans->count; i += 3)
        if (spans->items[i] > groups->count)
            return false;
    return spans->count > 0;
}

int task_ends_read(const struct spool_key *key, const void *data, size_t size, void *context, struct error *err)
{
    struct core *core = context;
    AUTO(ends_record_clear) struct ends_record record = { 0 };
    uint32_t id = (uint32_t)spool_key_number(key, 1), page = (uint32_t)spool_key_number(key, NUMBER_KEY_BYTES);
    struct task_ends *ends = idmap_get(&core->task_ends, id), first = { .spooled = true };
    bool is_sound = object_unpack(&ends_record_type, &record, data, size, err) == 0 && job_find(core, id) &&
                    (page != 0) == (ends != NULL) && fits_groups(&record.spans, ends ? &ends->groups : &record.groups);
    first.tasks.step = record.step;
    if (!is_sound ||
        !taskset_import_page(ends ? &ends->tasks : &first.tasks, page, record.spans.items, record.spans.count))
        return error_set(err, -EBADMSG, "the outcomes of some tasks of job %u are damaged, or have lost their job", id);
    if (!ends) {
        first.groups = record.groups;
        record.groups = (struct vec){ 0 };
        idmap_set(&core->task_ends, id, memcpy(xmalloc(sizeof first), &first, sizeof first));
    }
    return 0;
}

/* Format 1 says only that some task has failed. So none that has ended may pass for a success. */
void task_ends_loaded(struct core *core, const struct job *job)
{
    if (!job->has_failed || !job_is_array(job) || idmap_get(&core->task_ends, job_id(job)))
        return;
    AUTO(job_spec_clear) struct job_spec spec = { 0 };
    AUTO(ranges_free) struct ranges all = { 0 }, gone = { 0 };
    spec_unpack(job->spec, NULL, &spec);
    if (ranges_parse(spec.tasks, RANGE_TASKS, &all, &(struct error){ 0 }) < 0)
        return;
    struct task_ends *ends = ends_new(core, job, &all);
    taskset_change(&ends->tasks, ALL_TASKS, (struct task_change){ .set = 1 }, NULL);
    SPANS_EACH(span, &job->tasks)
    taskset_change(&ends->tasks, (struct range){ span->first, span->last, job->tasks.step },
                   (struct task_change){ .clear = 1 }, NULL);
    taskset_select(&ends->tasks, ALL_TASKS, 1, 0, &gone);
    task_ends_note(core, job, &gone,
                   &(struct end_group){ END_UNKNOWN, NO_EXIT_STATUS,
                                        .end_seconds = (uint32_t)(core->now_usec / USEC_PER_SEC),
                                        .reason = "one of them failed, and only qacct knows which" });
}

void task_ends_free(struct core *core)
{
    struct task_ends *ends;
    for (uint32_t id = 0; (ends = idmap_next(&core->task_ends, &id));)
        ends_free(ends);
    idmap_free(&core->task_ends);
    ids_free(&core->changed_task_ends);
}
