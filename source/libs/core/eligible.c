/* job->eligible is when the first of its tasks became so. An array whose tasks are released one after another also
 * keeps some of those releases; beyond that, the two that are closest in time count as one. */
#include "core/eligible.h"

#define NOT_ELIGIBLE UINT32_MAX
#define MOST_RELEASES 32

struct release {
    uint32_t first, last, time;
};
#define IDS_A_RELEASE 3

bool eligible_note_job(struct job *job, bool is_eligible, uint64_t now_usec)
{
    uint32_t now = (uint32_t)(now_usec / USEC_PER_SEC);
    if (is_eligible == (job->eligible != NOT_ELIGIBLE))
        return false;
    job->eligible = !is_eligible ? NOT_ELIGIBLE : now > job->submitted_usec / USEC_PER_SEC ? now : 0;
    if (job->extras)
        ids_free(&job->extras->releases);
    return true;
}

static void merge_closest(struct ids *list)
{
    struct release *releases = (struct release *)list->items;
    uint32_t count = list->count / IDS_A_RELEASE, best = 0;
    for (uint32_t i = 1; i + 1 < count; i++)
        if (releases[i + 1].time - releases[i].time < releases[best + 1].time - releases[best].time)
            best = i;
    releases[best].first = MIN(releases[best].first, releases[best + 1].first);
    releases[best].last = MAX(releases[best].last, releases[best + 1].last);
    memmove(&releases[best + 1], &releases[best + 2], (count - best - 2) * sizeof *releases);
    list->count -= IDS_A_RELEASE;
}

void eligible_note_change(struct job *job, struct range tasks, struct task_change change, uint64_t now_usec)
{
    AUTO(ranges_free) struct ranges released = { 0 };
    if (!job_is_array(job) || job->eligible == NOT_ELIGIBLE || !(change.clear & TASK_NOT_READY) ||
        (change.set & TASK_NOT_READY))
        return;
    taskset_select_changing(&job->tasks, tasks, change, &released);
    for (uint32_t i = 0; i < released.count; i++) {
        struct ids *list = &job_extras(job)->releases;
        ids_push(list, released.items[i].first);
        ids_push(list, released.items[i].last);
        ids_push(list, (uint32_t)(now_usec / USEC_PER_SEC));
        if (list->count > MOST_RELEASES * IDS_A_RELEASE)
            merge_closest(list);
    }
}

uint32_t eligible_since(const struct job *job, uint32_t task)
{
    uint32_t since = job->eligible == NOT_ELIGIBLE ? 0 : job->eligible;
    for (uint32_t i = 0; job->extras && i < job->extras->releases.count / IDS_A_RELEASE; i++) {
        const struct release *release = (const struct release *)job->extras->releases.items + i;
        since = task >= release->first && task <= release->last ? MAX(since, release->time) : since;
    }
    return since;
}
