#include "finished.h"

/* Nipype takes a job for lost unless it is listed for ten minutes after its end, and here the usual number of jobs can
 * end in a second. So the recent ones stay too, unless the administrator has asked for a shorter list than usual. */
#define USUAL_FINISHED_JOBS 100
#define GRACE_USEC (900 * USEC_PER_SEC)
#define MOST_IN_GRACE 20000

void finished_expire(struct master *master)
{
    uint32_t wanted = master->catalog.config->finished_jobs;
    uint32_t most = wanted < USUAL_FINISHED_JOBS ? wanted : MAX(wanted, MOST_IN_GRACE);
    for (uint64_t now = monotonic_usec(); master->finished_count > wanted; master->finished_count--) {
        struct finished *entry = TAILQ_FIRST(&master->finished);
        if (master->finished_count <= most && now < entry->ended_usec + GRACE_USEC)
            break;
        TAILQ_REMOVE(&master->finished, entry, link);
        content_release(master, entry->spec);
        free(entry->name);
        free(entry->owner);
        free(entry);
    }
}

void finished_add(struct master *master, const struct job *job, uint32_t task, uint32_t slots)
{
    struct finished *entry = xmalloc(sizeof *entry);
    *entry = (struct finished){
        .spec = content_hold(job->spec),
        .name = xstrdup(job->name),
        .owner = xstrdup(job_owner(job)),
        .job = job_id(job),
        .task = job_is_array(job) ? task : 0,
        .slots = slots,
        .submitted_usec = job->submitted_usec,
        .ended_usec = monotonic_usec(),
    };
    TAILQ_INSERT_TAIL(&master->finished, entry, link);
    master->finished_count++;
    finished_expire(master);
}
