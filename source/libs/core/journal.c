#include "core/journal.h"

static struct journal_entry *slot_of(const struct core *core, uint64_t number)
{
    return &core->journal[number % JOURNAL_ENTRIES];
}

/* Neighbours mostly have the same name. */
struct shared_name {
    uint32_t references;
    char text[];
};

static char *hold_name(const char *name, char *previous)
{
    if (!name)
        return NULL;
    struct shared_name *shared = streq(name, previous) ? CONTAINER_OF(previous, struct shared_name, text)
                                                       : xcalloc(1, sizeof *shared + strlen(name) + 1);
    if (shared->references++ == 0)
        stpcpy(shared->text, name);
    return shared->text;
}

static void release_name(char *text)
{
    if (text && --CONTAINER_OF(text, struct shared_name, text)->references == 0)
        free(CONTAINER_OF(text, struct shared_name, text));
}

static void append(struct core *core, struct journal_entry entry, const char *name)
{
    if (!core->journal)
        core->journal = xcalloc(JOURNAL_ENTRIES, sizeof *core->journal);
    entry.number = ++core->last.journal;
    entry.usec = core->now_usec;
    entry.name = hold_name(name, slot_of(core, entry.number - 1)->name);
    release_name(slot_of(core, entry.number)->name);
    *slot_of(core, entry.number) = entry;
    core->journal_count = MIN(core->journal_count + 1, JOURNAL_ENTRIES);
    core->counters_changed = true;
}

static void note_job(struct core *core, enum journal_kind kind, const struct job *job, struct range tasks,
                     enum end_state outcome)
{
    struct journal_entry entry = { .kind = kind, .job = job_id(job), .outcome = outcome };
    if (job_is_array(job)) {
        entry.first = tasks.first;
        entry.last = tasks.last;
        entry.step = tasks.step;
    }
    append(core, entry, job_owner(job));
}

/* A rerun has only some of its array's. */
static struct range tasks_left(const struct job *job)
{
    struct range tasks = { .step = job->tasks.step };
    SPANS_EACH(span, &job->tasks)
    tasks = (struct range){ tasks.first ? tasks.first : span->first, span->last, tasks.step };
    return tasks;
}

void journal_note(struct core *core, const struct core_event *event)
{
    const struct job *job = event->job;
    switch (event->kind) {
    case CORE_JOB_ADDED:
        note_job(core, JOURNAL_JOB_SUBMITTED, job, tasks_left(job), 0);
        break;
    case CORE_RUN_ORDERED: /* and not at its go, which has no commit */
        note_job(core, JOURNAL_TASK_STARTED, job, event->tasks, 0);
        break;
    case CORE_TASKS_ENDED:
        note_job(core, JOURNAL_TASK_ENDED, job, event->tasks, event->end_state);
        if (job->tasks.page_count == 0)
            note_job(core, JOURNAL_JOB_ENDED, job, (struct range){ 0 }, job->has_failed ? END_FAILED : END_COMPLETED);
        break;
    case CORE_RUN_ENDED:
        if (event->fate != FATE_OVER)
            note_job(core, JOURNAL_JOB_CHANGED, job, event->tasks, 0);
        break;
    case CORE_JOB_CHANGED:
        note_job(core, JOURNAL_JOB_CHANGED, job, event->tasks, 0);
        break;
    case CORE_QUEUE_CHANGED:
        append(core, (struct journal_entry){ .kind = JOURNAL_QUEUE_CHANGED }, instance_name(event->instance));
        break;
    case CORE_OBJECT_CHANGED:
        append(core, (struct journal_entry){ .kind = JOURNAL_CONFIG_CHANGED }, event->text);
        break;
    default:
        break;
    }
}

const struct journal_entry *core_journal_entry(const struct core *core, uint64_t number)
{
    return number <= core->last.journal && core->last.journal - number < core->journal_count ? slot_of(core, number)
                                                                                             : NULL;
}

struct journal_span core_journal_span(const struct core *core)
{
    return (struct journal_span){ core->last.journal - core->journal_count, core->last.journal };
}

void journal_free(struct core *core)
{
    for (uint32_t i = 0; core->journal && i < JOURNAL_ENTRIES; i++)
        release_name(core->journal[i].name);
    free(core->journal);
}
