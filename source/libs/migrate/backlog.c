#include "migrate/backlog.h"

#include "base/pattern.h"
#include "base/text.h"
#include "migrate/old_job.h"
#include "model/task.h"

#define NUMBER "JB_job_number"

struct backlog_job *backlog_find(const struct backlog *backlog, uint32_t id)
{
    return map_get_bytes(&backlog->jobs, &id, sizeof id);
}

static struct backlog_job *job_of(struct backlog *backlog, uint32_t id)
{
    struct backlog_job *job = backlog_find(backlog, id);
    if (!job) {
        *(job = xmalloc(sizeof *job)) = (struct backlog_job){ id, .step = 1 };
        map_put_bytes(&backlog->jobs, &id, sizeof id, job);
    }
    return job;
}

static void add_group(struct vec *groups, struct range range, uint32_t state)
{
    struct task_group group = { range.first, range.last, range.step, state };
    vec_push(groups, object_copy(&task_group_type, &group));
}

/* `hold` is 0 for the listing of all jobs. */
static int read_row(struct backlog *backlog, const struct xml_node *row, uint32_t hold, struct error *err)
{
    AUTO(ranges_free) struct ranges tasks = { 0 };
    const char *state = xml_child_text(row, "state"), *text = xml_child_text(row, "tasks");
    uint32_t id = xml_child_number(row, NUMBER);
    if (!id || !*state || ranges_parse(*text ? text : "1", RANGE_TASKS, &tasks, err) < 0)
        return -EBADMSG;
    struct backlog_job *job = hold ? backlog_find(backlog, id) : job_of(backlog, id);
    bool waits = strpbrk(state, "qw");
    if (!job)
        return 0;
    uint32_t bits = hold ? hold : (strchr(state, 'E') ? TASK_ERROR : 0U) | (strchr(state, 'R') ? TASK_RESTARTED : 0U);
    job->is_array |= *text != '\0';
    job->suspended |= !waits && strpbrk(state, "sSTNP");
    job->deleted |= waits && strchr(state, 'd');
    for (uint32_t i = 0; i < tasks.count && !(waits && strchr(state, 'd')); i++)
        add_group(hold ? &job->held : waits ? &job->waiting : &job->started, tasks.items[i], bits);
    return 0;
}

static int read_listing(struct backlog *backlog, const char *directory, const char *name, uint32_t hold,
                        struct error *err)
{
    AUTO(freep) char *path = xasprintf("%s/%s", directory, name);
    AUTO(xml_document_close) struct xml_document listing = { 0 };
    if (xml_document_open(&listing, path, err) < 0)
        return -EIO;
    for (const char *at = listing.start; (at = xml_find(&listing, at, "job_list"));) {
        AUTO(xml_node_freep) struct xml_node *row = xml_parse(&listing, at);
        if (!row || read_row(backlog, row, hold, err) < 0)
            return error_set(err, -EBADMSG, "\"%s\" is damaged at byte %td", path, at - listing.start);
    }
    return 0;
}

/* A job's number is its first member, so one damaged job does not hide the next. */
static void read_details(struct backlog *backlog)
{
    const struct xml_document *details = &backlog->details;
    for (const char *at = details->start; (at = xml_find(details, at, NUMBER));) {
        uint32_t id = (uint32_t)strtoul(at + strlen("<" NUMBER ">"), NULL, 10);
        struct backlog_job *job = job_of(backlog, id);
        if (job->details || !(job->details = memrchr(details->start, '<', (size_t)(at - details->start))))
            continue;
        AUTO(xml_node_freep) struct xml_node *element = xml_parse(details, job->details);
        job->name = xstrdup(xml_child_text(element, "JB_job_name"));
        EACH (const struct xml_node, range, xml_items(element, "JB_ja_structure"))
            job->step = MAX(job->step, xml_child_number(range, "RN_step"));
        old_job_list(element, "JB_jid_predecessor_list", &job->predecessors);
        old_job_list(element, "JB_ja_ad_predecessor_list", &job->task_predecessors);
    }
}

static uint32_t predecessor_count(const struct backlog_job *job)
{
    return job->predecessors.count + job->task_predecessors.count;
}

static struct backlog_job *predecessor(const struct backlog *backlog, const struct backlog_job *job, uint32_t index)
{
    const struct ids *plain = &job->predecessors;
    return backlog_find(backlog, index < plain->count ? plain->items[index]
                                                      : job->task_predecessors.items[index - plain->count]);
}

/* qalter, and numbers that wrap around, make jobs wait for higher ones. The path may be as long as the backlog. */
static void put_in_order(struct backlog *backlog, struct backlog_job *first)
{
    AUTO(vec_free) struct vec path = { 0 };
    AUTO(ids_free) struct ids places = { 0 };
    for (struct backlog_job *next = first; next || path.count;) {
        if (next && !next->ordered) {
            next->ordered = true;
            vec_push(&path, next);
            ids_push(&places, 0);
        }
        if (path.count == 0)
            return;
        struct backlog_job *job = path.items[path.count - 1];
        uint32_t place = places.items[places.count - 1]++;
        next = place < predecessor_count(job) ? predecessor(backlog, job, place) : NULL;
        if (place >= predecessor_count(job)) {
            vec_push(&backlog->order, job);
            vec_truncate(&path, --places.count);
        }
    }
}

int backlog_read(struct backlog *backlog, const char *directory, struct error *err)
{
    AUTO(freep) char *path = xasprintf("%s/details.xml", directory);
    AUTO(ids_free) struct ids numbers = { 0 };
    if (read_listing(backlog, directory, "all.xml", 0, err) < 0 ||
        read_listing(backlog, directory, "hu.xml", TASK_HOLD_USER, err) < 0 ||
        read_listing(backlog, directory, "ho.xml", TASK_HOLD_OPERATOR, err) < 0 ||
        read_listing(backlog, directory, "hs.xml", TASK_HOLD_SYSTEM, err) < 0)
        return -EIO;
    if (access(path, F_OK) == 0 && xml_document_open(&backlog->details, path, err) < 0)
        return -EIO;
    read_details(backlog);
    MAP_EACH (const struct backlog_job, job, &backlog->jobs)
        ids_push(&numbers, job->id);
    ids_sort(&numbers);
    for (uint32_t i = 0; i < numbers.count; i++)
        put_in_order(backlog, backlog_find(backlog, numbers.items[i]));
    return 0;
}

static void groups_free(struct vec *groups)
{
    EACH (struct task_group, group, groups)
        free(group);
    vec_free(groups);
}

void backlog_free(struct backlog *backlog)
{
    MAP_EACH (struct backlog_job, job, &backlog->jobs) {
        groups_free(&job->waiting);
        groups_free(&job->held);
        groups_free(&job->started);
        ids_free(&job->predecessors);
        ids_free(&job->task_predecessors);
        strv_free(&job->lost);
        free(job->problem);
        free(job->name);
        free(job);
    }
    map_free(&backlog->jobs);
    vec_free(&backlog->order);
    xml_document_close(&backlog->details);
}

static void copy_groups(const struct vec *groups, struct vec *out)
{
    EACH (const struct task_group, group, groups)
        vec_push(out, object_copy(&task_group_type, group));
}

/* Only this product has -hold_jid_ok, and it lists those predecessors with the others. */
static bool must_succeed(const struct job_spec *spec, const struct backlog_job *other)
{
    EACH (char, reference, &spec->after_success)
        if (text_is_number(reference) ? strtoul(reference, NULL, 10) == other->id
                                      : pattern_match_name(reference, text_or(other->name, "")))
            return true;
    return false;
}

static void hold_counterparts(const struct backlog_job *job, const struct backlog_job *other, struct vec *held)
{
    EACH (const struct task_group, group, &other->started)
        add_group(held, tasks_overlapping(task_group_range(group), other->step, job->step), TASK_HOLD_SYSTEM);
}

void backlog_fill(const struct backlog *backlog, const struct backlog_job *job, struct imported_job *ret)
{
    bool stays_held = ret->spec.after_failure.count || ret->spec.after_task_success.count; /* those do not come over */
    bool is_unnamed = ret->spec.after_tasks.count == 0;
    copy_groups(&job->waiting, &ret->waiting);
    copy_groups(&job->held, &ret->held);
    copy_groups(&job->started, &ret->started);
    for (uint32_t i = 0; i < predecessor_count(job); i++) {
        const struct backlog_job *other = predecessor(backlog, job, i);
        bool by_task = i >= job->predecessors.count;
        if (!other)
            continue;
        if (by_task && is_unnamed)
            strv_push_owned(&ret->spec.after_tasks, xasprintf("%u", other->id));
        if (other->arrives)
            ids_push(by_task                           ? &ret->task_predecessors
                     : must_succeed(&ret->spec, other) ? &ret->required
                                                       : &ret->predecessors,
                     other->id);
        if (by_task && (other->arrives || !other->waiting.count))
            hold_counterparts(job, other, &ret->held);
        else
            stays_held |= !other->arrives || other->started.count;
        stays_held |= !other->waiting.count && !other->started.count;
    }
    if (stays_held)
        add_group(&ret->held, ALL_TASKS, TASK_HOLD_SYSTEM);
}

const struct backlog_job *backlog_obstacle(const struct backlog *backlog, const struct backlog_job *job)
{
    for (uint32_t i = 0; i < predecessor_count(job); i++) {
        const struct backlog_job *other = predecessor(backlog, job, i);
        if (other && (!other->arrives || other->started.count))
            return other;
    }
    return NULL;
}
