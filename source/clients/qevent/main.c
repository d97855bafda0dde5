/* qevent: prints what happens to jobs, or runs scripts when they end. */
#include "base/file.h"
#include "base/pattern.h"
#include "client/flags.h"
#include "client/submit.h"

#include <spawn.h>
#include <sys/wait.h>

#define PID_FILE "qevent.pid"

struct follower {
    struct strv on_job_end, on_task_end; /* scripts */
    bool prints, connected;
    uint32_t run_count, job_count; /* as last printed */
};

/* One at a time, so that scripts see the events in order. qmaster keeps those that come meanwhile. */
static void run_scripts(const struct strv *scripts, const char *name, uint32_t job, uint32_t task)
{
    AUTO(freep) char *job_text = xasprintf("%u", job), *task_text = xasprintf("%u", task);
    EACH (char, script, scripts) {
        pid_t child;
        int status, failure = posix_spawn(&child, script, NULL, NULL,
                                          (char *[]){ script, (char *)name, job_text, task_text, NULL }, environ);
        if (failure)
            fprintf(stderr, "error: cannot run %s: %s\n", script, strerror(failure));
        else if (waitpid(child, &status, 0) == child && status != 0)
            fprintf(stderr, "warning: %s failed for %s %u %u\n", script, name, job, task);
    }
}

static void print_line(const struct follower *follower, const char *name, const struct job_event *event, uint32_t task)
{
    if (!follower->prints)
        return;
    printf("%s (%u.%u:ECL_TIME=%" PRIu64, name, event->job, task, event->usec / USEC_PER_SEC);
    if (event->kind == EVENT_JOB_ADD)
        printf(":project=%s", text_or(event->project, "NONE"));
    puts(")");
}

/* The end of a job's last task is the job's end, and no task's. */
static void report_ends(const struct follower *follower, const struct job_event *event)
{
    for (uint32_t task = event->first; task <= event->last; task += MAX(event->step, 1)) {
        bool is_last = event->kind == EVENT_JOB_END && event->last - task < MAX(event->step, 1);
        print_line(follower, "JOB_FINISH", event, task);
        if (is_last)
            print_line(follower, "JOB_DEL", event, task);
        fflush(stdout);
        run_scripts(is_last ? &follower->on_job_end : &follower->on_task_end, is_last ? "JB_END" : "JB_TASK_END",
                    event->job, task);
    }
}

static bool on_event(unsigned type, void *message, void *context)
{
    struct follower *follower = context;
    const struct job_event *event = message;
    if (type != MSG_EVENT)
        return false;
    if (event->kind == EVENT_JOB_ADD || event->kind == EVENT_TASK_START)
        print_line(follower, event->kind == EVENT_JOB_ADD ? "JOB_ADD" : "JOB_START", event,
                   event->kind == EVENT_JOB_ADD ? 0 : event->first);
    else if (event->kind == EVENT_TASK_END || event->kind == EVENT_JOB_END)
        report_ends(follower, event);
    else if (event->kind == EVENT_OVERFLOW)
        fprintf(stderr, "warning: qevent fell too far behind, and has missed events\n");
    if (follower->prints &&
        (!follower->connected || event->run_count != follower->run_count || event->job_count != follower->job_count))
        printf("ECL_STATE (jobs_running=%u:jobs_registered=%u:ECL_TIME=%" PRIu64 ")\n", event->run_count,
               event->job_count, event->usec / USEC_PER_SEC);
    follower->run_count = event->run_count;
    follower->job_count = event->job_count;
    follower->connected = true;
    return true;
}

static int follow(struct session *session, struct follower *follower, struct error *err)
{
    AUTO(freep) char *pid = xasprintf("%d\n", getpid());
    struct backoff backoff = { 0 };
    if (session_open(session, err) < 0 || session_call(session, MSG_SUBSCRIBE, NULL, on_event, follower, err) < 0)
        return -EIO;
    if (session->status == 0 && file_replace(AT_FDCWD, PID_FILE, 0644, pid, strlen(pid)) < 0)
        fprintf(stderr, "warning: cannot write " PID_FILE ": %s\n", strerror(errno));
    while (session->status == 0 && fflush(stdout) == 0) {
        int rc = session_call(session, MSG_SUBSCRIBE, NULL, on_event, follower, err);
        if (rc == 0) {
            backoff = (struct backoff){ 0 };
            continue;
        }
        if (!is_outage(rc))
            return rc;
        if (follower->connected)
            fprintf(stderr, "warning: lost the connection to qmaster; events are missed until it is back\n");
        follower->connected = false;
        backoff_sleep(&backoff);
    }
    return 0;
}

static int add_trigger(struct follower *follower, const char *event, const char *script, struct error *err)
{
    if (!script)
        return error_set(err, -EINVAL, "error: -trigger takes an event and a script");
    if (!streq(event, "JB_END") && !streq(event, "JB_TASK_END"))
        return error_set(err, -EINVAL, "error: the event \"%s\" is neither JB_END nor JB_TASK_END", event);
    if (access(script, X_OK) < 0)
        return error_errno(err, "error: cannot run %s", script);
    strv_push(streq(event, "JB_END") ? &follower->on_job_end : &follower->on_task_end, script);
    return 0;
}

static void print_help(void)
{
    help_print_head("qevent", NULL);
    help_print_line("-sm|-subscribe", NULL, "print a line for each event");
    help_print_line("-trigger", "event script", "run the script at each JB_END or JB_TASK_END");
    help_print_line("-ts|-testsuite", NULL, "the same as -sm");
}

/* Returns 1 after the help. -trigger has two arguments, which a table of flags cannot say. */
static int read_options(char **words, struct follower *follower, struct error *err)
{
    if (!*words)
        return error_set(err, -EINVAL, "error: no option selected; see qevent -help");
    for (; *words; words++) {
        if (pattern_match("-h|-help|--help", *words)) {
            print_help();
            return 1;
        }
        if (pattern_match("-sm|-subscribe|-ts|-testsuite", *words))
            follower->prints = true;
        else if (!streq(*words, "-trigger"))
            return error_set(err, -EINVAL, "error: invalid option argument \"%s\"; see qevent -help", *words);
        else if (add_trigger(follower, words[1], words[1] ? words[2] : NULL, err) < 0)
            return -EINVAL;
        else
            words += 2;
    }
    return 0;
}

int main(UNUSED int argc, char **argv)
{
    struct follower follower = { 0 };
    struct session session = { 0 };
    struct error err;
    int rc = read_options(argv + 1, &follower, &err);
    if (rc == 0)
        rc = follow(&session, &follower, &err);
    strv_free(&follower.on_job_end);
    strv_free(&follower.on_task_end);
    return command_finish(&session, rc, &err);
}
