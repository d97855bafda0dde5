#include "api/found.h"

static bool keep(unsigned type, void *message, void *context)
{
    struct found *found = context;
    struct job_found *head = type == MSG_JOB_FOUND ? message : NULL;
    if (head && head->job) {
        struct found_job *job = xmalloc(sizeof *job);
        *job = (struct found_job){ *head };
        *head = (struct job_found){ 0 };
        while (job->head.tasks.count < PHASES)
            ids_push(&job->head.tasks, 0);
        vec_push(&found->jobs, job);
    } else if (head) {
        found->total = head->total;
        found->last = head->last;
    } else if (type == MSG_JOB_ROW && found->jobs.count) {
        message_keep(&((struct found_job *)found->jobs.items[found->jobs.count - 1])->rows, type, message);
    }
    return type != MSG_NOTE;
}

int found_fetch(struct call *call, const struct job_search *search, struct found *ret, struct error *err)
{
    return call_master(call, MSG_SEARCH, search, keep, ret, err);
}

int found_fetch_one(struct call *call, uint32_t id, uint32_t most_runs, const struct found_job **ret, struct error *err)
{
    static struct found found;
    struct job_search search = { id, PHASE_BITS_PRESENT | PHASE_BITS_ENDED, .limit = 1, .most_runs = most_runs };
    if (found_fetch(call, &search, &found, err) < 0)
        return -EIO;
    *ret = found.jobs.count ? found.jobs.items[0] : NULL;
    return *ret && (*ret)->rows.count
               ? 0
               : call_fail(call, PROBLEM_NOT_FOUND, err,
                           "there is no job %u, or it has ended too long ago; qacct may know it", id);
}
