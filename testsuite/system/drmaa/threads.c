/* Threads submit and reap in one session at once; and what a C caller can get wrong. */
#include <drmaa.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>

enum { THREADS = 4, JOBS_A_THREAD = 25, JOBS = THREADS * JOBS_A_THREAD };
#define WHY why, sizeof why

static _Thread_local char why[DRMAA_ERROR_STRING_BUFFER];
static drmaa_job_template_t *job;
static atomic_int times_reaped[JOBS + 1];

static void must(int code)
{
    if (code) {
        printf("error %d: %s\n", code, why);
        exit(1);
    }
}

static void show(const char *what, int code)
{
    printf("%s: %d %s\n", what, code, why);
}

/* Each reaps any job, so it may take one whose submitter has not yet heard the id. */
static void *submit_and_reap(void *nothing)
{
    char id[DRMAA_JOBNAME_BUFFER];
    for (int i = 0, stat, exited; i < JOBS_A_THREAD; i++) {
        must(drmaa_run_job(id, sizeof id, job, WHY));
        must(drmaa_wait(DRMAA_JOB_IDS_SESSION_ANY, id, sizeof id, &stat, DRMAA_TIMEOUT_WAIT_FOREVER, NULL, WHY));
        must(drmaa_wifexited(&exited, stat, WHY));
        times_reaped[strtoul(id, NULL, 10) % (JOBS + 1)] += exited;
    }
    return nothing;
}

static void *wait_in_vain(void *code)
{
    *(int *)code = drmaa_wait(DRMAA_JOB_IDS_SESSION_ANY, NULL, 0, NULL, DRMAA_TIMEOUT_WAIT_FOREVER, NULL, NULL, 0);
    return NULL;
}

static void on_alarm(int number)
{
    (void)number;
}

static void set_alarms(long usec)
{
    if (sigaction(SIGALRM, &(struct sigaction){ .sa_handler = on_alarm }, NULL) < 0 ||
        setitimer(ITIMER_REAL, &(struct itimerval){ { 0, usec }, { 0, usec } }, NULL) < 0)
        exit(1);
}

static void check_buffers(void)
{
    char value[8] = "-------", long_value[5000];
    memset(long_value, 'x', sizeof long_value - 1);
    long_value[sizeof long_value - 1] = '\0';
    must(drmaa_set_attribute(job, DRMAA_WD, long_value, WHY));
    must(drmaa_get_attribute(job, DRMAA_WD, long_value, sizeof long_value, WHY));
    printf("a long value comes back with %zu bytes\n", strlen(long_value));
    must(drmaa_set_attribute(job, DRMAA_WD, "", WHY));
    show("a short buffer", drmaa_get_attribute(job, DRMAA_REMOTE_COMMAND, value, 4, WHY));
    printf("it has %s, and beyond it %s\n", value, value + 4);
    show("no template", drmaa_run_job(value, sizeof value, NULL, WHY));
    show("no state", drmaa_job_ps("1", NULL, WHY));
    show("no id", drmaa_control("1.x", DRMAA_CONTROL_HOLD, WHY));
    show("no action", drmaa_control("1", 5, WHY));
}

int main(void)
{
    pthread_t threads[THREADS];
    int once = 0, code = 0;
    show("a bad contact", drmaa_init("junk", WHY));
    must(drmaa_init(NULL, WHY));
    must(drmaa_allocate_job_template(&job, WHY));
    must(drmaa_set_attribute(job, DRMAA_REMOTE_COMMAND, "/bin/true", WHY));
    must(drmaa_set_attribute(job, DRMAA_NATIVE_SPECIFICATION, "-o /dev/null -j y", WHY));
    check_buffers();

    for (int i = 0; i < THREADS - 1; i++)
        must(pthread_create(&threads[i], NULL, submit_and_reap, NULL));
    set_alarms(1000); /* these interrupt this thread's calls, and must make no job twice */
    submit_and_reap(NULL);
    set_alarms(0);
    for (int i = 0; i < THREADS - 1; i++)
        pthread_join(threads[i], NULL);
    for (int i = 1; i <= JOBS; i++)
        once += times_reaped[i] == 1;
    printf("%d jobs were reaped once\n", once);
    show("one more", drmaa_wait(DRMAA_JOB_IDS_SESSION_ANY, NULL, 0, NULL, DRMAA_TIMEOUT_WAIT_FOREVER, NULL, WHY));

    must(drmaa_set_attribute(job, DRMAA_JS_STATE, DRMAA_SUBMISSION_STATE_HOLD, WHY));
    must(drmaa_run_job(NULL, 0, job, WHY));
    must(pthread_create(&threads[0], NULL, wait_in_vain, &code));
    show("a second", drmaa_wait(DRMAA_JOB_IDS_SESSION_ANY, NULL, 0, NULL, 1, NULL, WHY));
    must(drmaa_exit(WHY));
    pthread_join(threads[0], NULL);
    printf("drmaa_exit ends a wait with %d\n", code);
    return drmaa_delete_job_template(job, WHY);
}
