/* qstat -why -g c: the waiting slots by cause, and the idle ones by cluster queue. It is worked out in slices. */
#include "handlers/demand.h"

#include "base/text.h"
#include "handlers/query_queues.h"

struct census {
    struct answer answer;
    struct query query;
    struct walk walk;
    struct selection selection;
    struct inquiry *inquiry; /* once the instances are selected */
    struct selector selector;
    struct map rows; /* by cause, subject and resource */
};

static struct demand_row *row_of(struct census *census, struct cause cause)
{
    AUTO(buf_free) struct buf key = { 0 };
    buf_append(&key, (uint32_t[]){ cause.code, cause.number }, 2 * sizeof(uint32_t));
    buf_puts(&key, text_or(cause.subject, ""));
    buf_putc(&key, '\n');
    buf_puts(&key, text_or(cause.resource, ""));
    struct demand_row *row = map_get_bytes(&census->rows, key.data, key.size);
    if (!row) {
        map_put_bytes(&census->rows, key.data, key.size, row = xmalloc(sizeof *row));
        *row = (struct demand_row){ cause.code,
                                    .subject = cause.number ? xasprintf("%u", cause.number) : xstrdup(cause.subject),
                                    .resource = xstrdup(cause.resource) };
    }
    return row;
}

static void count(struct census *census, const struct job *job, struct cause cause, uint32_t tasks)
{
    if (tasks == 0)
        return;
    struct demand_row *row = row_of(census, cause);
    row->tasks += tasks;
    row->slots += (uint64_t)tasks * sched_job_least_slots(&job->sched);
    row->first_job = row->first_job ? row->first_job : job_id(job);
}

struct cause demand_cause_in_line(const struct core *core, struct inquiry *inquiry, const struct job *job)
{
    AUTO(reason_clear) struct reason question = { 0 };
    if (core_totals(core).scheduler_paused)
        return (struct cause){ DEMAND_SCHEDULER_STOPPED };
    if (core_awaits_groups(core, job_request(job), &question))
        return (struct cause){ DEMAND_NAME_SERVICE };
    return inquiry_cause(inquiry, &job->sched);
}

static void count_job(struct census *census, const struct core *core, const struct job *job)
{
    struct waiting waiting = core_count_waiting(core, job), none = { { 0 } };
    if (memcmp(&waiting, &none, sizeof none) == 0 || !inquiry_concerns(census->inquiry, &job->sched))
        return;
    for (enum demand_cause code = WAITING_CAUSES - 1; code > DEMAND_NONE; code--)
        count(census, job, (struct cause){ code }, waiting.tasks[code]);
    if (waiting.tasks[DEMAND_NONE])
        count(census, job, demand_cause_in_line(core, census->inquiry, job), waiting.tasks[DEMAND_NONE]);
}

static void count_idle_slots(struct census *census, struct sched *sched)
{
    EACH (struct instance, instance, sched_instances(sched)) {
        if (census->selection.narrowed && !map_get(&census->selection.instances, instance_name(instance)))
            continue;
        struct demand_row *row = row_of(census, (struct cause){ DEMAND_NONE, instance_values(instance)->name });
        struct idle_slots idle = sched_idle_slots(sched, instance);
        row->slots += instance_values(instance)->slots;
        struct slot_use use = instance_slot_use(instance);
        row->used += use.busy;
        row->free += idle.free;
        row->reserved += idle.reserved + use.kept;
        row->closed += idle.closed;
    }
}

static enum demand_cause cause_on_host(const char *host, const void *core)
{
    static const enum demand_cause causes[CLOSURE_KINDS] = {
        [CLOSURE_UNCHECKED] = DEMAND_HOST_SICK,
        [CLOSURE_SICK] = DEMAND_HOST_SICK,
        [CLOSURE_REBOOT_PENDING] = DEMAND_HOST_REBOOTS,
        [CLOSURE_REBOOTING] = DEMAND_HOST_REBOOTS,
        [CLOSURE_REBOOT_FAILED] = DEMAND_HOST_FAILED,
        [CLOSURE_POWERING_OFF] = DEMAND_HOST_OFF,
        [CLOSURE_OFF] = DEMAND_HOST_OFF,
        [CLOSURE_POWERING_ON] = DEMAND_HOST_OFF,
        [CLOSURE_POWER_FAILED] = DEMAND_HOST_FAILED,
    };
    AUTO(closures_free) struct vec closures = { 0 };
    core_list_host_closures(core, host, &closures);
    EACH (struct closure, closure, &closures)
        if (causes[closure->kind])
            return causes[closure->kind];
    return DEMAND_NONE;
}

struct inquiry *demand_inquiry(const struct core *core, const struct map *instances)
{
    struct inquiry *inquiry = inquiry_new(core_sched(core), instances);
    inquiry_know_hosts(inquiry, cause_on_host, core);
    return inquiry;
}

static bool advance(struct answer *answer, struct peer *peer)
{
    struct census *census = CONTAINER_OF(answer, struct census, answer);
    const struct core *core = peer->master->core;
    if (!census->inquiry) {
        if (query_send_queues(peer, &census->query, &census->walk, &census->selection))
            return true;
        census->inquiry = demand_inquiry(core, census->selection.narrows_waiting ? &census->selection.instances : NULL);
        count_idle_slots(census, core_sched(core));
    }
    while (!census->selector.done) {
        const struct job *job = selector_next(core, &census->selector);
        if (job)
            count_job(census, core, job);
        if (peer_slice_is_over(peer))
            return true;
    }
    MAP_EACH (struct demand_row, row, &census->rows)
        peer_send(peer, MSG_DEMAND_ROW, row);
    return false;
}

static void census_free(struct answer *answer)
{
    struct census *census = CONTAINER_OF(answer, struct census, answer);
    MAP_EACH (struct demand_row, row, &census->rows)
        object_free(&demand_row_type, row);
    map_free(&census->rows);
    selector_clear(&census->selector);
    inquiry_free(census->inquiry);
    map_free(&census->selection.instances);
    free(census->walk.last);
    query_clear(&census->query);
    free(census);
}

int handle_demand(struct peer *peer, void *message, UNUSED const struct frame *frame, struct error *err)
{
    struct query *query = message;
    if (strv_remove(&query->users, "$user"))
        strv_push(&query->users, peer->who.user);
    query->parts = 0;
    if (query_check(core_catalog(peer->master->core), query, err) < 0)
        return -EINVAL;
    struct census *census = xmalloc(sizeof *census);
    *census = (struct census){ { advance, census_free }, *query, .selector = { &census->query.users, "*" } };
    *query = (struct query){ 0 };
    peer_stream(peer, &census->answer);
    return REQUEST_CONTINUES;
}
