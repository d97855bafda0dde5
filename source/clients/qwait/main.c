/* qwait: waits for jobs to end. It asks again and again, so that qmaster keeps nothing for it, and may restart. */
#include "base/map.h"
#include "base/number.h"
#include "client/flags.h"
#include "client/submit.h"
#include "report.h"

#define JOBS_A_QUESTION 1000U
#define LEAST_PAUSE_USEC 20000U
#define MOST_PAUSE_USEC 500000U
#define PAUSE_FACTOR 10 /* times as long as the answer took, at least */

struct awaited {
    struct job_progress progress; /* the last that was heard */
    bool by_number;
    bool is_stale; /* it has been asked for, and not heard of */
};

struct waiter {
    struct session session;
    struct strv references;
    bool *found; /* for each reference, until all are known */
    uint32_t own_job;
    struct map jobs;
    struct vec open; /* those that are not over, oldest first */
    bool has_failed;
};

static int add_reference(const char *word, void *context, struct error *err)
{
    struct strv *references = &((struct waiter *)context)->references;
    uint32_t first = references->count;
    strv_split(references, word, LIST_SEPARATORS);
    for (char **at = references->items + first; at && *at; at++)
        if (strspn(*at, DIGITS) && (*at)[strspn(*at, DIGITS)] == '.')
            return error_set(err, -EINVAL, "qwait: it waits for whole jobs, and \"%s\" names tasks", *at);
    return 0;
}

static bool hear(unsigned type, void *message, void *context)
{
    struct waiter *waiter = context;
    struct job_progress *progress = message;
    if (type != MSG_PROGRESS)
        return false;
    struct awaited *job = map_get_bytes(&waiter->jobs, &progress->job, sizeof progress->job);
    if (waiter->found && progress->reference < waiter->references.count) {
        bool by_number = text_is_number(waiter->references.items[progress->reference]);
        waiter->found[progress->reference] = true;
        if (!job && progress->job != waiter->own_job) {
            map_put_bytes(&waiter->jobs, &progress->job, sizeof progress->job, job = xcalloc(1, sizeof *job));
            vec_push(&waiter->open, job);
        }
        if (job)
            job->by_number |= by_number;
    }
    if (!job)
        return true;
    if (progress->error && !job->progress.error)
        report_error_state(progress);
    if (!progress->name)
        progress->name = TAKE(job->progress.name);
    job_progress_clear(&job->progress);
    job->progress = *progress;
    job->is_stale = false;
    *progress = (struct job_progress){ 0 };
    return true;
}

/* It waits for qmaster for as long as that takes: an exit status of 1 would say that a job has failed. */
static int ask(struct waiter *waiter, const struct strv *jobs, struct error *err)
{
    struct query query = { .parts = QUERY_PROGRESS, .jobs = *jobs };
    for (struct backoff backoff = { 0 };; backoff_sleep(&backoff)) {
        int rc = session_call(&waiter->session, MSG_QUERY, &query, hear, waiter, err);
        if (!is_outage(rc))
            return rc == 0 && waiter->session.status ? error_set(err, -EIO, "%s", "") : rc;
        if (backoff.usec == 0) {
            bar_leave(true);
            if (waiter->found || advice_is_wanted())
                fprintf(stderr, "qwait: qmaster does not answer; waiting for it\n");
        }
    }
}

static int find_jobs(struct waiter *waiter, struct error *err)
{
    AUTO(freep) bool *found = waiter->found = xcalloc(waiter->references.count, sizeof *found);
    AUTO(buf_free) struct buf unknown = { 0 };
    int rc = ask(waiter, &waiter->references, err);
    waiter->found = NULL;
    for (uint32_t i = 0; rc == 0 && i < waiter->references.count; i++) {
        const char *reference = waiter->references.items[i];
        if (!found[i])
            buf_printf(&unknown, "%sqwait: %s \"%s\"", unknown.size ? "\n" : "",
                       text_is_number(reference) ? "there is no job" : "no job of yours is known by the name",
                       reference);
    }
    return unknown.size ? error_set(err, -ENOENT, "%s", unknown.data) : rc;
}

/* Says whether any has ended. */
static bool drop_ended(struct waiter *waiter)
{
    struct vec open = { 0 };
    EACH (struct awaited, job, &waiter->open) {
        if (job->is_stale) /* as after a spool was restored */
            fprintf(stderr, "job %u: qmaster no longer knows it\n", job->progress.job);
        if (job->is_stale || job->progress.left == 0)
            waiter->has_failed |= job->is_stale || report_failures(&job->progress, !job->by_number);
        else
            vec_push(&open, job);
    }
    bool has_any = open.count < waiter->open.count;
    vec_free(&waiter->open);
    waiter->open = open;
    return has_any;
}

static bool are_all_in_error(const struct waiter *waiter)
{
    EACH (struct awaited, job, &waiter->open)
        if (!job->progress.error)
            return false;
    return true;
}

/* Without a bar, the first that can still end will do. */
static int refresh(struct waiter *waiter, bool all, struct error *err)
{
    for (uint32_t next = 0; next < waiter->open.count;) {
        AUTO(strv_free) struct strv numbers = { 0 };
        while (next < waiter->open.count && numbers.count < JOBS_A_QUESTION) {
            struct awaited *job = waiter->open.items[next++];
            if ((job->is_stale = all || !job->progress.error))
                strv_push_owned(&numbers, xasprintf("%u", job->progress.job));
        }
        int rc = ask(waiter, &numbers, err);
        if (rc < 0 || !all)
            return rc;
    }
    return 0;
}

static void draw(const struct waiter *waiter)
{
    struct tally tally = { 0 };
    MAP_EACH (struct awaited, job, &waiter->jobs) {
        tally.ended += job->progress.ended;
        tally.failed += job->progress.failed;
        tally.running += job->progress.running;
        tally.left += job->progress.left;
    }
    bar_draw(&tally);
}

/* A job in the error state may be mended while others are waited for. */
static int wait_for_jobs(struct waiter *waiter, struct error *err)
{
    bool has_bar = advice_is_wanted() && !streq(getenv("TERM"), "dumb"), saw_all = true;
    for (uint64_t pause = 0, took = 0;;) {
        pause = drop_ended(waiter) && !has_bar ? 0 : MIN(MAX(2 * pause, LEAST_PAUSE_USEC), MOST_PAUSE_USEC);
        if (has_bar)
            draw(waiter);
        bool is_stuck = are_all_in_error(waiter);
        if (waiter->open.count == 0 || (is_stuck && saw_all))
            break;
        usleep((useconds_t)MIN(MAX(pause, PAUSE_FACTOR * took), 5 * USEC_PER_SEC));
        uint64_t start = monotonic_usec();
        if (refresh(waiter, saw_all = has_bar || is_stuck, err) < 0)
            return -EIO;
        took = monotonic_usec() - start;
    }
    EACH (struct awaited, job, &waiter->open)
        report_failures(&job->progress, !job->by_number);
    waiter->session.status = waiter->has_failed || waiter->open.count;
    return 0;
}

int main(UNUSED int argc, char **argv)
{
    static const struct flag flags[] = { SESSION_FLAG };
    static const struct command command = { "qwait", "job...", flags, ARRAY_SIZE(flags), add_reference };
    static struct waiter waiter;
    struct error err;
    int rc = flags_parse(&command, argv + 1, &waiter, &err);
    if (rc == 0 && waiter.references.count == 0)
        rc = error_set(&err, -EINVAL, "usage: qwait job..., by number, name or pattern; '*' is all of yours");
    parse_u32(text_or(getenv("JOB_ID"), ""), &waiter.own_job); /* which would wait for ever */
    if (rc == 0 && (rc = session_open(&waiter.session, &err)) == 0 && (rc = find_jobs(&waiter, &err)) == 0)
        rc = wait_for_jobs(&waiter, &err);
    bar_leave(false);
    return command_finish(&waiter.session, rc, &err);
}
