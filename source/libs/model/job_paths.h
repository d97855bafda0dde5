/* Where a task works, reads and writes. */
#pragma once

#include "model/job.h"

/* All that the paths depend on. */
struct job_place {
    const struct job_spec *spec;
    uint32_t job, task;           /* the second is 0 for a job that is no array */
    const char *host, *full_host; /* the master's label, and its $HOSTNAME; the second may be NULL for the same */
    const char *user, *home;
    bool of_any_task; /* the paths keep $TASK_ID */
};

struct job_files {
    char *directory, *input, *output, *errors;
};
void job_files_clear(struct job_files *files);

/* As the job has named them, without a look at them: an output may be a directory. */
void job_files_name(const struct job_place *place, struct job_files *ret);
/* The files themselves; under -j y both outputs are the same. It looks, with the caller's rights, whether -o and -e
 * name directories. With `of_pe` they are the .po and .pe files. */
void job_files_find(const struct job_place *place, bool of_pe, struct job_files *ret);

/* Whether the two, of one job, may write to different files. */
bool job_outputs_differ(const struct job_spec *a, const struct job_spec *b);

/* Opens an output for reading, and returns the descriptor. It leaves a pipe or a device alone, and fails with -EINVAL.
 */
int job_output_open(const char *path, struct error *err);
