#include "portrait.h"

static void put_ids(const char *label, struct ids *ids, struct buf *out)
{
    for (uint32_t i = 0; i < ids->count; i++)
        buf_printf(out, " %s %u", label, ids->items[i]);
    ids_free(ids);
}

static void put_run(const struct run *run, struct buf *out)
{
    const struct run_record *record = &run->record;
    const struct part *part;
    uint64_t parts = 0;
    LIST_FOREACH (part, &run->parts, of_run)
        parts += part->record.id;
    buf_printf(out, "  run %lu of %u on %s: %u slots, %u ids, parts %lu, %g bytes, asked %s, %s %s %u %d %d %d\n",
               record->id, record->task, run->host->name, run->allocation->slots, run->allocation->map_grants.count,
               parts, run->terms->bytes_a_slot,
               text_or(pairs_get(&allocation_request(run->allocation)->hard, "h_vmem"), "-"),
               text_or(record->deleted_by, "-"), text_or(record->requeued_by, "-"), record->abort_failure,
               record->suspended, run->allocation->suspension, run->state == RUN_FINISHING);
    buf_printf(out, "  gives way %u %u, borrows %d, awaits %zu, %u changes, licences %s, %g s\n", record->displacement,
               run->allocation->lent, run->allocation->borrows, record->awaited.size, record->changes.count,
               text_or(pairs_get(&allocation_request(run->allocation)->hard, "lic"), "-"), run->terms->seconds);
    EACH (struct holding, holding, &record->holdings)
        buf_printf(out, "  holds %g of %s from %lu until %lu\n", holding->booked + holding->requested,
                   holding->resource, holding->from_usec, holding->until_usec);
}

static void put_groups(const struct vec *groups, struct buf *out)
{
    EACH (struct end_group, group, groups)
        buf_printf(out, "  ended %s: %u %u %s\n", text_or(group->tasks, ""), group->state, group->exit_status,
                   text_or(group->reason, ""));
}

static void put_job(const struct core *core, const struct job *job, struct buf *out)
{
    struct relatives relatives = core_relatives(core, job);
    AUTO(vec_free) struct vec runs = job_runs(job);
    buf_printf(out, "job %u %s of %s, spec %x, since %lu: ready %d, awaits %d %d, failed %d", job_id(job), job->name,
               job_owner(job), job->spec->digest[0], job->sched.since_usec, job->sched.ready, job_awaits_jobs(job),
               job_awaits_time(job), job->has_failed);
    buf_printf(out, ", eligible %u", job->eligible);
    put_ids("after", &relatives.predecessors, out);
    put_ids("before", &relatives.successors, out);
    put_ids("after array", &relatives.task_predecessors, out);
    put_ids("before array", &relatives.task_successors, out);
    EACH (char, host, &job_request(job)->avoided_hosts)
        buf_printf(out, " avoids %s", host);
    SPANS_EACH(span, &job->tasks)
    buf_printf(out, " %u-%u=%x", span->first, span->last, span->state);
    buf_printf(out, ", %u setbacks, %u refusals\n", job->extras ? map_count(&job->extras->setbacks) : 0,
               job->extras ? job->extras->refusals.count : 0);
    EACH (struct run, run, &runs)
        put_run(run, out);
    AUTO(job_summary_clear) struct job_summary summary = { 0 };
    core_list_task_ends(core, job_id(job), &summary.groups);
    put_groups(&summary.groups, out);
}

static void put_ended(const char *label, const struct ended *ended, struct buf *out)
{
    buf_printf(out, "%s %u.%s: %u %u\n", label, ended->job, text_or(ended->tasks, ""), ended->kind,
               ended->report.exit_status);
}

/* Whether a host answers, and has yet to be checked, is learnt anew. */
static void put_closures(const struct core *core, const struct instance *instance, struct buf *out)
{
    AUTO(closures_free) struct vec closures = { 0 };
    core_list_queue_closures(core, instance, &closures);
    core_list_host_closures(core, node_name(instance_node(instance)), &closures);
    EACH (struct closure, closure, &closures)
        if (closure->kind != CLOSURE_UNKNOWN && closure->kind != CLOSURE_UNCHECKED)
            buf_printf(out, "%s: closure %u, %s by %s, %lu to %lu\n", instance_name(instance), closure->kind,
                       text_or(closure->reason, "-"), text_or(closure->author, "-"), closure->since_usec,
                       closure->until_usec);
}

void portray(struct core *core, struct buf *out)
{
    const struct job *job;
    const struct reservation *advance;
    for (uint32_t id = 0; (job = core_next_job(core, &id));)
        put_job(core, job, out);
    const struct finished_job *finished;
    for (uint32_t id = 0; (finished = core_next_finished(core, &id));) {
        AUTO(job_summary_clear) struct job_summary summary = { 0 };
        finished_unpack(finished, &summary);
        buf_printf(out, "finished %u %s, script %d\n", id, finished_name(finished),
                   finished->parts[KEPT_SCRIPT] != NULL);
        put_groups(&summary.groups, out);
    }
    for (uint32_t id = 0; (advance = core_next_advance(core, &id));)
        buf_printf(out, "advance %u: %d %d\n", id, advance->begun, advance->deleted);
    EACH (struct instance, instance, sched_instances(core_sched(core)))
        buf_printf(out, "%s: %x, %u used\n", instance_name(instance),
                   instance_state(instance) & (INSTANCE_SUSPENDED | INSTANCE_ERROR), instance_used_slots(instance));
    for (const struct sim_host *host = sim.hosts; host < sim.hosts + HOSTS; host++)
        buf_printf(out, "%s: %u leftovers\n", host->name, map_count(&core_host(core, host->name)->leftovers));
    EACH (struct instance, instance, sched_instances(core_sched(core)))
        put_closures(core, instance, out);
    for (const struct ended *ended = core_listed_after(core, 0); ended; ended = TAILQ_NEXT(ended, of_listed))
        put_ended("listed", ended, out);
    for (int user = 0; user < USERS; user++)
        for (const struct ended *ended = core_first_unreaped(core, people[user].user, "session"); ended;
             ended = TAILQ_NEXT(ended, of_session))
            put_ended("unreaped", ended, out);
    buf_printf(out, "last job %u\n", core_totals(core).last_job);
}
