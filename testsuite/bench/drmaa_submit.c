/* drmaa_submit THREADS JOBS: each thread submits that many held jobs in one session. Prints the seconds it took. */
#include <drmaa.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define MOST_THREADS 64
#define WHY why, sizeof why

static _Thread_local char why[DRMAA_ERROR_STRING_BUFFER];
static drmaa_job_template_t *job;
static long jobs_a_thread;

static void must(int code)
{
    if (code) {
        fprintf(stderr, "DRMAA error %d: %s\n", code, why);
        exit(1);
    }
}

static double seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static void *submit(void *nothing)
{
    char id[DRMAA_JOBNAME_BUFFER];
    for (long i = 0; i < jobs_a_thread; i++)
        must(drmaa_run_job(id, sizeof id - 1, job, WHY));
    return nothing;
}

int main(int argc, char **argv)
{
    pthread_t threads[MOST_THREADS];
    long count = argc == 3 ? strtol(argv[1], NULL, 10) : 0;
    if (count < 1 || count > MOST_THREADS) {
        fprintf(stderr, "usage: drmaa_submit THREADS JOBS, with 1 to %d threads\n", MOST_THREADS);
        return 2;
    }
    jobs_a_thread = strtol(argv[2], NULL, 10);
    must(drmaa_init(NULL, WHY));
    must(drmaa_allocate_job_template(&job, WHY));
    must(drmaa_set_attribute(job, DRMAA_REMOTE_COMMAND, "/bin/true", WHY));
    must(drmaa_set_attribute(job, DRMAA_JS_STATE, DRMAA_SUBMISSION_STATE_HOLD, WHY));
    double start = seconds();
    for (long i = 0; i < count; i++)
        if (pthread_create(&threads[i], NULL, submit, NULL) != 0)
            return 1;
    for (long i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
    printf("%f\n", seconds() - start);
    must(drmaa_delete_job_template(job, WHY));
    must(drmaa_exit(WHY));
    return 0;
}
