#include "core/hosts.h"

#include "core/audit.h"
#include "core/blame.h"
#include "core/closures.h"
#include "core/job.h"
#include "core/leftovers.h"
#include "core/objects.h"
#include "core/order.h"
#include "core/output.h"
#include "core/power.h"
#include "core/queues.h"
#include "core/reboots.h"
#include "core/run.h"
#include "core/run_end.h"
#include "model/names.h"

#define USAGE_SAVE_USEC (300 * USEC_PER_SEC)
/* In seconds: for a host to say that it has an order, for leaders to prepare, and for a master to die before them. */
#define ORDER_PATIENCE 30
#define LEADER_PATIENCE 60
#define HEAD_START 2

static void take_load(struct core *core, const struct exec_host *host, const struct strv *load)
{
    const struct node *node = sched_node(core->sched, host->name);
    bool changes = node && node_is_up(node) != (load != NULL);
    sched_report(core->sched, host->name, load);
    if (changes)
        EACH (struct instance, instance, node_instances(node))
            emit(core, (struct core_event){ CORE_QUEUE_CHANGED, .instance = instance });
}

/* If the host never reports again, its runs are accounted with this. */
static void save_usage(struct core *core, struct exec_host *host)
{
    const struct run *run;
    const struct part *part;
    LIST_FOREACH (run, &host->runs, of_host)
        if (run->record.usage.cpu > 0)
            run_save(core, run);
    LIST_FOREACH (part, &host->parts, of_host)
        if (part->record.usage.cpu > 0)
            part_save(core, part);
    host->usage_saved_usec = core->uptime_usec;
}

void core_host_load(struct core *core, struct exec_host *host, const struct strv *load)
{
    if (!load || load->count)
        take_load(core, host, load);
    if (core->uptime_usec >= host->usage_saved_usec + USAGE_SAVE_USEC)
        save_usage(core, host);
}

/* The ids of its parts, then of its runs. The end of one can take others with it. The caller frees them. */
static uint64_t *list_ids(const struct exec_host *host, size_t *ret_count)
{
    struct buf ids = { 0 };
    const struct run *run;
    const struct part *part;
    LIST_FOREACH (part, &host->parts, of_host)
        buf_append(&ids, &part->record.id, sizeof part->record.id);
    LIST_FOREACH (run, &host->runs, of_host)
        buf_append(&ids, &run->record.id, sizeof run->record.id);
    *ret_count = ids.size / sizeof(uint64_t);
    return (uint64_t *)ids.data;
}

void core_host_disconnected(struct core *core, struct exec_host *host)
{
    size_t count;
    AUTO(freep) uint64_t *ids = list_ids(host, &count);
    core_log(core, host_is_excused(host) ? LOG_LEVEL_INFO : LOG_LEVEL_WARNING,
             "the execd on %s is gone; it was last heard %.0f s ago", host->name,
             usec_to_seconds(core->uptime_usec - host->heard_usec));
    if (host_is_excused(host)) /* POWER_OFF_TIME counts from here */
        core_host_heard(core, host);
    else
        audit_note(core, NULL, "host", host->name, "lost contact with", NULL);
    host->absence = ABSENCE_GONE;
    host->link = NULL;
    save_usage(core, host);
    take_load(core, host, NULL);
    for (size_t i = 0; i < count; i++) {
        const struct part *part = part_find(core, ids[i]);
        struct run *run = part ? part->run : run_find(core, ids[i]);
        if (run)
            run_withdraw(core, run, RUN_IS_RECALLED, NULL, NULL);
    }
}

static struct run *run_on(const struct core *core, const struct exec_host *host, uint64_t id)
{
    struct run *run = run_find(core, id);
    return run && run->host == host && run->state != RUN_ORDERED && !run->record.simulated ? run : NULL;
}

static struct part *part_on(const struct core *core, const struct exec_host *host, uint64_t id)
{
    struct part *part = part_find(core, id);
    return part && part->host == host ? part : NULL;
}

/* A task's command is not kept, but its qrsh asks again. */
static void miss_part(struct core *core, struct part *part)
{
    if (!streq(part->record.incarnation, part->host->incarnation))
        part_abandon(core, part, "it was restarted, or lost its spool directory");
    else if (part->record.number == 0 && run_wish(part->run) != WISH_TERMINATE)
        run_send_order(core, part->run, part, NULL);
    else
        part_discard(core, part);
}

/* Absence alone proves nothing. Only within one incarnation does a host list every run that had its go, and a run that
 * we know to have had it is never sent again. */
static void miss_run(struct core *core, struct run *run)
{
    bool would_know = streq(run->record.incarnation, run->host->incarnation);
    if (!run_withdraw(core, run, would_know ? RUN_IS_UNKNOWN : RUN_IS_RECALLED, NULL, NULL))
        run_abandon(core, run, FAILED_UNKNOWN_TO_HOST, "its host was restarted, or lost its spool directory");
}

static void reconcile(struct core *core, struct exec_host *host, const struct vec *reports)
{
    AUTO(map_free) struct map known = { 0 };
    EACH (struct run_report, entry, reports) {
        map_put_bytes(&known, &entry->id, sizeof entry->id, entry);
        if (!run_on(core, host, entry->id) && !part_on(core, host, entry->id)) {
            core_log(core, LOG_LEVEL_WARNING,
                     "%s has a run of job %s that is over or unknown here; if it still goes on, it is killed",
                     host->name, text_or(entry->name, "?"));
            leftover_add(core, host, entry->id, &entry->map_grants);
            send_wish(core, host, entry->id, WISH_TERMINATE);
        }
    }
    size_t count;
    AUTO(freep) uint64_t *ids = list_ids(host, &count);
    for (size_t i = 0; i < count; i++) {
        bool is_known = map_get_bytes(&known, &ids[i], sizeof ids[i]);
        struct part *part = part_find(core, ids[i]);
        struct run *run = run_on(core, host, ids[i]);
        if (part && is_known)
            part_send_wish(core, part);
        else if (part)
            miss_part(core, part);
        else if (run && run->state != RUN_FINISHING && is_known)
            run_send_wish(core, run);
        else if (run && run->state != RUN_FINISHING)
            miss_run(core, run);
    }
    leftovers_keep_only(core, host, &known);
}

/* A host that qmaster itself has had rebooted or switched off comes back as it was, whatever initial_state says. */
static void follow_registration(struct core *core, struct host_state *state, const struct registration *registration)
{
    struct exec_host *host = &state->host;
    bool was_away = host_is_excused(host) || state->record.reboot.stage == REBOOT_FAILED;
    state->is_outdated = !registration->reboots;
    if (state->is_outdated && core_host_config(core, host)->execd.health_check)
        core_log(core, LOG_LEVEL_WARNING, "the execd on %s is of an earlier release, and runs no HEALTH_CHECK",
                 host->name);
    if (!state->record.has_registered) {
        state->record.has_registered = true;
        closure_save(core, state);
    }
    core_host_health(core, host, registration->health, registration->sickness);
    power_note_registration(core, state);
    if (!registration->is_rebooting)
        reboot_note_registration(core, state, registration->last_reboot);
    if (registration->is_first && !was_away)
        queue_states_start_over(core, host->name);
}

void core_host_registered(struct core *core, struct exec_host *host, void *link, struct registration registration)
{
    AUTO(freep) char *news = xasprintf("the execd on %s %s", host->name, host->absence ? "is back" : "has registered");
    struct host_state *state = host_state(host);
    bool was_missed = host->absence && !host_is_excused(host);
    emit(core, (struct core_event){ was_missed ? CORE_MILESTONE : CORE_LOG, .level = LOG_LEVEL_INFO, .text = news });
    if (was_missed)
        audit_note(core, NULL, "host", host->name, "regained contact with", NULL);
    host->absence = ABSENCE_NONE;
    host->link = link;
    text_replace(&host->incarnation, registration.incarnation);
    text_replace(&host->address, registration.address);
    text_replace(&host->full_name, host_full_name(registration.full_name, host->name));
    host->amends = registration.amends;
    host->started_usec = registration.started_usec;
    core_host_heard(core, host);
    objects_note_host(core, host->name);
    follow_registration(core, state, &registration);
    reconcile(core, host, registration.runs);
}

/* A go is not spooled: whoever comes after us takes it that any run may have had one. */
void core_run_ready(struct core *core, struct exec_host *host, uint64_t id)
{
    struct part *part = part_on(core, host, id);
    struct run *run = part ? part->run : run_on(core, host, id);
    if (!run) {
        send_wish(core, host, id, WISH_TERMINATE);
        return;
    }
    if (part)
        part_set_ready(part);
    else
        run_apply(core, run, RUN_IS_READY);
    if (run_wish(run) == WISH_TERMINATE)
        return;
    bool is_due = run->state == RUN_READY && run->unready_leaders == 0 && run_apply(core, run, RUN_GETS_GO);
    if (is_due || (!part && run->state == RUN_STARTED)) {
        send_wish(core, run->host, run->record.id, WISH_GO);
        job_note_start(core, run->job);
    }
}

void core_run_progress(struct core *core, struct exec_host *host, const struct run_report *report)
{
    struct run *run = run_on(core, host, report->id);
    struct part *part = run ? NULL : part_on(core, host, report->id);
    if (run || part)
        run_note_unbound(core, run ? run : part->run, host, report->unbound);
    if (part) {
        part->record.usage = report->usage;
        if ((part->port = report->port))
            emit(core, (struct core_event){ CORE_PART_LISTENS, .part = part });
    } else if (run) {
        run->record.usage = report->usage;
        text_replace(&run->binding, report->binding);
        run_note_confirmations(core, run, report);
        if (run->state == RUN_IN_DOUBT && report->usage.cpu > 0)
            run_apply(core, run, RUN_GETS_GO);
        if (run->state == RUN_STARTED)
            job_note_start(core, run->job);
        run->awaits_port &= !report->port;
        if (report->port != run->port && (run->port = report->port))
            emit(core, (struct core_event){ CORE_RUN_LISTENS, .run = run });
    } else { /* a host passes over this for a run that has ended there */
        send_wish(core, host, report->id, WISH_TERMINATE);
    }
}

/* A run that had no go is accounted only if somebody ended it, or its host names a fault. */
static void end_before_go(struct core *core, struct run *run, const struct run_report *report)
{
    const struct run_record *record = &run->record;
    struct run_report own = *report;
    own.start_usec = own.end_usec = own.outran_wish = 0;
    if (record->deleted_by || record->requeued_by ||
        (!record->abort_failure && blame_judge(own.failed, own.blame).blame))
        run_end(core, run, &own);
    else
        run_withdraw(core, run, RUN_IS_RECALLED, run->host, record->abort_failure ? NULL : &own);
}

void core_run_result(struct core *core, struct exec_host *host, const struct run_report *report)
{
    struct run *run = run_on(core, host, report->id);
    struct part *part = run ? NULL : part_on(core, host, report->id);
    if (run || part)
        run_note_unbound(core, run ? run : part->run, host, report->unbound);
    host_state(host)->busy_usec = core->uptime_usec; /* no tick may have seen a short run */
    host_state(host)->record.power.is_unused = false;
    if (run && run_awaits_go(run)) {
        end_before_go(core, run, report);
    } else if (run && !LIST_EMPTY(&run->parts)) { /* the host keeps the result until they have ended too */
        object_free(&run_report_type, run->record.result);
        run->record.result = object_copy(&run_report_type, report);
        run_apply(core, run, RUN_LEAVES_PARTS);
        run_changed(core, run);
        return;
    } else if (run) {
        run_end(core, run, report);
    } else if (part) {
        part_end(core, part, report);
    } else {
        leftover_end(core, host, report->id);
    }
    send_wish(core, host, report->id, WISH_FORGET);
}

/* A host that has lost its power does not close its connection. It gets no more jobs until it is heard again. */
static void stop_waiting(struct core *core, struct run *run)
{
    const struct exec_host *host = run->host;
    const struct part *part;
    LIST_FOREACH (part, &run->parts, of_run)
        if (run->state == RUN_READY && part->record.number == 0 && !part->ready)
            host = part->host;
    if (core->uptime_usec >= host->heard_usec + ORDER_PATIENCE * USEC_PER_SEC)
        take_load(core, host, NULL);
    run_withdraw(core, run, RUN_IS_RECALLED, host,
                 &(struct run_report){ .reason = "the host does not answer its order" });
}

void hosts_time_runs(struct core *core, bool can_commit)
{
    for (struct run *run = LIST_FIRST(&core->timed_runs), *next; run && can_commit; run = next) {
        next = LIST_NEXT(run, of_timed);
        run->ticks++;
        if (!run_awaits_go(run) && run->ticks > HEAD_START) {
            run_set_timed(core, run, false);
            run_tell_parts(core, run);
        } else if (run->ticks > (run->state == RUN_SENT ? ORDER_PATIENCE : LEADER_PATIENCE)) {
            stop_waiting(core, run);
        }
    }
}
