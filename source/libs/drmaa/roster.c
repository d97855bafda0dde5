#include "roster.h"

#include "base/number.h"
#include "base/text.h"

#define MOST_LISTED 200000 /* so that a request stays below the limit of a frame */

struct task_name task_name(struct task_id id)
{
    struct task_name name;
    snprintf(name.text, sizeof name.text, id.task ? "%u.%u" : "%u", id.job, id.task);
    return name;
}

bool task_id_parse(const char *text, struct task_id *ret)
{
    AUTO(freep) char *job = xstrndup(text, strcspn(text, "."));
    const char *dot = strchr(text, '.');
    *ret = (struct task_id){ 0 };
    return parse_u32(job, &ret->job) && (!dot || (parse_u32(dot + 1, &ret->task) && ret->task));
}

void roster_init(struct roster *roster)
{
    *roster = (struct roster){ 0 };
    TAILQ_INIT(&roster->lasting);
    TAILQ_INIT(&roster->ended);
}

static struct task *look_up(const struct roster *roster, struct task_id id)
{
    return map_get_bytes(&roster->tasks, &id, sizeof id);
}

struct task *roster_find(const struct roster *roster, struct task_id id)
{
    struct task *task = look_up(roster, id);
    return task && !task->reaped ? task : NULL;
}

typedef void task_visitor(struct roster *roster, struct task_id id, struct result *result);

static void visit(struct roster *roster, uint32_t job, const struct ranges *tasks, task_visitor *visitor,
                  struct result *result)
{
    if (tasks->count == 0)
        visitor(roster, (struct task_id){ job, 0 }, result);
    for (uint32_t i = 0; i < tasks->count; i++)
        for (uint32_t task = tasks->items[i].first; task <= tasks->items[i].last; task += tasks->items[i].step)
            visitor(roster, (struct task_id){ job, task }, result);
}

/* With a result, the task ends, unless it has already. */
static void enter(struct roster *roster, struct task_id id, struct result *result)
{
    struct task *task = look_up(roster, id);
    if (!task) {
        task = xmalloc(sizeof *task);
        *task = (struct task){ .id = id };
        map_put_bytes(&roster->tasks, &id, sizeof id, task);
        TAILQ_INSERT_TAIL(&roster->lasting, task, link);
    }
    task->round = roster->round;
    if (!result || task->result)
        return;
    task->result = result;
    result->unreaped++;
    TAILQ_REMOVE(&roster->lasting, task, link);
    TAILQ_INSERT_TAIL(&roster->ended, task, link);
}

static bool parse_tasks(const char *text, struct ranges *ret)
{
    return !text || ranges_parse(text, RANGE_TASKS, ret, &(struct error){ 0 }) == 0;
}

void roster_enter(struct roster *roster, uint32_t job, const char *tasks)
{
    AUTO(ranges_free) struct ranges ranges = { 0 };
    if (parse_tasks(tasks, &ranges))
        visit(roster, job, &ranges, enter, NULL);
}

static void result_free(struct result *result)
{
    ending_clear(&result->ending);
    ranges_free(&result->tasks);
    free(result);
}

static void add_result(struct roster *roster, struct ending *ending, bool lost)
{
    struct result *result = xmalloc(sizeof *result);
    *result = (struct result){ .ending = *ending, .lost = lost };
    *ending = (struct ending){ 0 };
    if (parse_tasks(result->ending.tasks, &result->tasks))
        visit(roster, result->ending.job, &result->tasks, enter, result);
    if (result->unreaped == 0)
        result_free(result);
}

void roster_end(struct roster *roster, struct ending *ending)
{
    add_result(roster, ending, false);
}

void roster_close_roll(struct roster *roster)
{
    for (struct task *task = TAILQ_FIRST(&roster->lasting), *next; task; task = next) {
        next = TAILQ_NEXT(task, link);
        if (task->round < roster->round)
            add_result(roster,
                       &(struct ending){ .job = task->id.job,
                                         .kind = OUTCOME_NEVER_RAN,
                                         .tasks = task->id.task ? xasprintf("%u", task->id.task) : NULL },
                       true);
    }
}

void roster_reap(struct roster *roster, struct task *task)
{
    task->reaped = true;
    TAILQ_REMOVE(&roster->ended, task, link);
    if (--task->result->unreaped == 0)
        vec_push(&roster->reaped, task->result);
}

void roster_list_reaped(const struct roster *roster, struct ids *out)
{
    for (uint32_t i = 0; i < MIN(roster->reaped.count, MOST_LISTED); i++) {
        const struct result *result = roster->reaped.items[i];
        ids_push(out, result->ending.job);
        ids_push(out, result->tasks.count ? result->tasks.items[0].first : 0);
    }
}

static void erase(struct roster *roster, struct task_id id, struct result *result)
{
    const struct task *task = look_up(roster, id);
    if (task && task->result == result)
        free(map_remove_bytes(&roster->tasks, &id, sizeof id));
}

void roster_confirm_forgotten(struct roster *roster, const struct ids *listed)
{
    struct vec *reaped = &roster->reaped;
    uint32_t count = listed->count / 2;
    for (uint32_t i = 0; i < count; i++)
        vec_push(&roster->forgotten, reaped->items[i]);
    if (count) {
        memmove(reaped->items, reaped->items + count, (reaped->count - count) * sizeof *reaped->items);
        vec_truncate(reaped, reaped->count - count);
    }
    if (roster->submitting)
        return;
    EACH (struct result, result, &roster->forgotten) {
        visit(roster, result->ending.job, &result->tasks, erase, result);
        result_free(result);
    }
    vec_free(&roster->forgotten);
}

void roster_free(struct roster *roster)
{
    while (!TAILQ_EMPTY(&roster->ended))
        roster_reap(roster, TAILQ_FIRST(&roster->ended));
    EACH (struct result, result, &roster->reaped)
        result_free(result);
    EACH (struct result, result, &roster->forgotten)
        result_free(result);
    MAP_EACH (struct task, task, &roster->tasks)
        free(task);
    vec_free(&roster->reaped);
    vec_free(&roster->forgotten);
    map_free(&roster->tasks);
}
