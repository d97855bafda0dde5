/* Runs a command as a job, waits for it, and prints how it ended and what it used.
 *
 *   lib=$SGE_ROOT/lib/$($SGE_ROOT/util/arch)
 *   cc -o run_and_wait run_and_wait.c -I$SGE_ROOT/include -L$lib -Wl,-rpath,$lib -ldrmaa
 *   ./run_and_wait /bin/sleep 1
 */
#include <drmaa.h>
#include <stdio.h>
#include <stdlib.h>

static char why[DRMAA_ERROR_STRING_BUFFER];
#define WHY why, sizeof why

static void must(int code)
{
    if (code == DRMAA_ERRNO_SUCCESS)
        return;
    fprintf(stderr, "%s: %s\n", drmaa_strerror(code), why);
    exit(1);
}

static void print_end(const char *id, int stat)
{
    char signal[DRMAA_SIGNAL_BUFFER];
    int exited, signaled, status;
    must(drmaa_wifexited(&exited, stat, WHY));
    must(drmaa_wifsignaled(&signaled, stat, WHY));
    if (exited) {
        must(drmaa_wexitstatus(&status, stat, WHY));
        printf("job %s exited with %d\n", id, status);
    } else if (signaled) {
        must(drmaa_wtermsig(signal, sizeof signal, stat, WHY));
        printf("job %s was killed by %s\n", id, signal);
    } else {
        printf("job %s was aborted: %s\n", id, why);
    }
}

int main(int argc, const char **argv)
{
    char id[DRMAA_JOBNAME_BUFFER], entry[DRMAA_ATTR_BUFFER];
    drmaa_job_template_t *job;
    drmaa_attr_values_t *usage;
    int stat;
    if (argc < 2) {
        fprintf(stderr, "usage: %s COMMAND [ARGUMENT...]\n", argv[0]);
        return 2;
    }
    must(drmaa_init(NULL, WHY));
    must(drmaa_allocate_job_template(&job, WHY));
    must(drmaa_set_attribute(job, DRMAA_REMOTE_COMMAND, argv[1], WHY));
    must(drmaa_set_vector_attribute(job, DRMAA_V_ARGV, argv + 2, WHY));
    must(drmaa_run_job(id, sizeof id, job, WHY));
    must(drmaa_delete_job_template(job, WHY));

    must(drmaa_wait(id, NULL, 0, &stat, DRMAA_TIMEOUT_WAIT_FOREVER, &usage, WHY));
    print_end(id, stat);
    while (drmaa_get_next_attr_value(usage, entry, sizeof entry) == DRMAA_ERRNO_SUCCESS)
        printf("  %s\n", entry);
    drmaa_release_attr_values(usage);
    must(drmaa_exit(WHY));
    return 0;
}
