#include "handlers/query_ended.h"

#include "base/number.h"
#include "base/pattern.h"
#include "handlers/query_jobs.h"
#include "sched/describe.h"

#define JOBS_A_LOOK 256 /* at the clock, while none is sent */

static void send_groups(struct peer *peer, struct job_row row, const struct vec *groups, struct job_details *details)
{
    buf_free(&details->spec.stream_key);
    void *list[] = { details, NULL };
    row.details = (struct vec){ list, details->job != 0 };
    EACH (struct end_group, group, groups) {
        const struct exec_host *host = group->host ? core_find_host(peer->master->core, group->host) : NULL;
        row.state = (char *)end_state_name(group->state);
        row.tasks = group->tasks;
        struct row_extras extras = { .ends = { (void *[]){ group, NULL }, 1 },
                                     .full_host = host ? host->full_name : NULL };
        row.extras = (struct vec){ (void *[]){ &extras, NULL }, 1 };
        peer_send(peer, MSG_JOB_ROW, &row);
    }
}

static void send_array(struct peer *peer, const struct query *query, const struct job *job)
{
    const struct core *core = peer->master->core;
    AUTO(job_summary_clear) struct job_summary summary = { 0 };
    AUTO(job_details_clear) struct job_details details = { query->parts & QUERY_ROW_DETAILS ? job_id(job) : 0 };
    core_list_task_ends(core, job_id(job), &summary.groups);
    if (details.job)
        spec_unpack(job->spec, NULL, &details.spec);
    send_groups(peer,
                (struct job_row){ job_id(job), sched_job_slots(core_sched(core), &job->sched),
                                  .name = (char *)job->name, .owner = (char *)job_owner(job),
                                  .time_usec = job->submitted_usec },
                &summary.groups, &details);
}

/* False if its request has yet to be read. */
static bool send_finished(struct peer *peer, const struct query *query, const struct finished_job *job)
{
    AUTO(job_summary_clear) struct job_summary summary = { 0 };
    AUTO(job_details_clear) struct job_details details = { 0 };
    int rc = query->parts & QUERY_ROW_DETAILS ? core_finished_spec(peer->master->core, job, &details.spec) : -ENOENT;
    if (rc == -EAGAIN)
        return false;
    details.job = rc == 0 ? job->id : 0;
    strv_free(&details.spec.variables);
    strv_free(&details.spec.origin);
    query_measure_requests(peer->master, NULL, &details);
    finished_unpack(job, &summary);
    send_groups(peer,
                (struct job_row){ job->id, summary.slots, .name = (char *)finished_name(job),
                                  .owner = (char *)job->owner, .time_usec = summary.submitted_seconds * USEC_PER_SEC },
                &summary.groups, &details);
    return true;
}

static bool is_wanted(const struct query *query, const char *wildcard, const char *owner, const char *name)
{
    return query_takes_owner(query, owner) && (!wildcard || wildcard_match(wildcard, name));
}

/* The disk is asked for many at once. */
static void read_ahead(struct core *core, const struct query *query, const char *wildcard, uint32_t id)
{
    const struct finished_job *job;
    for (int count = 0; count < JOBS_A_LOOK && (job = core_next_finished(core, &id)); count++) {
        AUTO(job_spec_clear) struct job_spec spec = { 0 };
        if (is_wanted(query, wildcard, job->owner, finished_name(job)))
            core_finished_spec(core, job, &spec);
    }
}

/* Says whether it is through. */
static bool send_matches(struct peer *peer, const struct query *query, const char *wildcard, struct ended_walk *walk)
{
    struct core *core = peer->master->core;
    for (int count = 0; count < JOBS_A_LOOK && !peer_is_full(peer); count++) {
        uint32_t id = walk->last;
        const struct job *array = walk->past_arrays ? NULL : core_next_partly_ended(core, &id);
        const struct finished_job *job = walk->past_arrays ? core_next_finished(core, &id) : NULL;
        if (!array && !job && walk->past_arrays)
            return true;
        if (array && is_wanted(query, wildcard, job_owner(array), array->name))
            send_array(peer, query, array);
        if (job && is_wanted(query, wildcard, job->owner, finished_name(job)) && !send_finished(peer, query, job)) {
            read_ahead(core, query, wildcard, id);
            walk->awaits_disk = true;
            break;
        }
        walk->past_arrays |= !array;
        walk->last = array || job ? id : 0;
    }
    return false;
}

bool query_send_ends_of(struct peer *peer, const struct query *query, uint32_t id, struct ended_walk *walk)
{
    const struct job *job = core_job(peer->master->core, id);
    const struct finished_job *finished = job ? NULL : core_finished(peer->master->core, id);
    if (job && is_wanted(query, NULL, job_owner(job), NULL))
        send_array(peer, query, job);
    walk->awaits_disk =
        finished && is_wanted(query, NULL, finished->owner, NULL) && !send_finished(peer, query, finished);
    return !walk->awaits_disk;
}

bool query_send_ended(struct peer *peer, const struct query *query, struct ended_walk *walk)
{
    for (walk->awaits_disk = false; walk->reference < MAX(query->jobs.count, 1);) {
        const char *reference = query->jobs.count ? query->jobs.items[walk->reference] : NULL;
        uint32_t id;
        if (reference && parse_u32(reference, &id) ? query_send_ends_of(peer, query, id, walk)
                                                   : send_matches(peer, query, reference, walk))
            *walk = (struct ended_walk){ walk->reference + 1 };
        if (walk->awaits_disk || peer_is_full(peer) || peer_slice_is_over(peer))
            return true;
    }
    return false;
}

static void count_ends(const struct vec *groups, struct job_progress *progress)
{
    EACH (struct end_group, group, groups) {
        progress->ended += MAX(group->count, 1);
        progress->failed += end_group_failed(group) ? MAX(group->count, 1) : 0;
    }
}

static void describe_present(const struct core *core, const struct job *job, struct job_progress *progress)
{
    progress->name = xstrdup(job->name);
    progress->running = job->run_count;
    progress->left = taskset_count(&job->tasks, 0);
    count_ends(core_task_ends(core, job_id(job)), progress);
    if (!job_is_settled(job))
        return;
    uint32_t task = taskset_first(&job->tasks, ALL_TASKS, 0, 0);
    const struct setback *setback = setback_find(job, task);
    progress->error = xstrdup(text_or(setback ? setback->error : NULL, ""));
    core_list_task_ends(core, job_id(job), &progress->ends);
}

/* Returns false for a job of which nothing is known. */
static bool describe_progress(const struct core *core, struct job_progress *progress)
{
    AUTO(job_summary_clear) struct job_summary summary = { 0 };
    const struct job *job = core_job(core, progress->job);
    const struct finished_job *finished = core_finished(core, progress->job);
    bool failed;
    if (job) {
        describe_present(core, job, progress);
        return true;
    }
    if (finished) {
        progress->name = xstrdup(finished_name(finished));
        finished_unpack(finished, &summary);
    } else if (core_verdict(core, progress->job, &failed)) {
        struct end_group group = { failed ? END_FAILED : END_COMPLETED, NO_EXIT_STATUS };
        vec_push(&summary.groups, object_copy(&end_group_type, &group));
    }
    count_ends(&summary.groups, progress);
    progress->ends = summary.groups;
    summary.groups = (struct vec){ 0 };
    return finished || progress->ends.count;
}

static void send_progress(struct peer *peer, uint32_t id, uint32_t reference, bool by_name)
{
    AUTO(job_progress_clear) struct job_progress progress = { id, reference };
    if (!describe_progress(peer->master->core, &progress))
        return;
    if (by_name && progress.name)
        core_note_waited(peer->master->core, peer->who.user, progress.name);
    peer_send(peer, MSG_PROGRESS, &progress);
}

bool query_send_progress(struct peer *peer, const struct query *query, struct ended_walk *walk)
{
    while (walk->reference < query->jobs.count) {
        const char *reference = query->jobs.items[walk->reference];
        bool by_name = !text_is_number(reference);
        uint32_t id = 0;
        if (by_name && !walk->roundup.selector.name)
            roundup_begin(&walk->roundup, peer->who.user, reference);
        if (by_name ? (id = roundup_next(peer->master->core, &walk->roundup)) : parse_u32(reference, &id))
            send_progress(peer, id, walk->reference, by_name);
        if (!by_name || walk->roundup.done) {
            roundup_clear(&walk->roundup);
            walk->reference++;
        }
        if (peer_is_full(peer) || peer_slice_is_over(peer))
            return true;
    }
    return false;
}
