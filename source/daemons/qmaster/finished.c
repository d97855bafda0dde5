#include "finished.h"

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
    };
    TAILQ_INSERT_TAIL(&master->finished, entry, link);
    for (master->finished_count++; master->finished_count > master->catalog.config->finished_jobs;
         master->finished_count--) {
        entry = TAILQ_FIRST(&master->finished);
        TAILQ_REMOVE(&master->finished, entry, link);
        content_release(master, entry->spec);
        free(entry->name);
        free(entry->owner);
        free(entry);
    }
}
