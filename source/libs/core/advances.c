#include "core/advances.h"

#include "base/number.h"
#include "base/pattern.h"
#include "core/access.h"
#include "core/arrivals.h"
#include "core/audit.h"
#include "core/checks.h"
#include "core/finish.h"
#include "core/operation.h"
#include "core/output.h"
#include "core/run_end.h"
#include "model/job_options.h"
#include "model/names.h"
#include "model/people.h"

const struct reservation *core_advance(const struct core *core, uint32_t id)
{
    return idmap_get(&core->advances, id);
}

const struct reservation *core_next_advance(const struct core *core, uint32_t *id)
{
    return idmap_next(&core->advances, id);
}

static void save(struct core *core, const struct reservation *reservation)
{
    struct spool_key key = number_key(TABLE_ADVANCE, reservation->id);
    record_put(core, &key, &reservation_type, reservation);
}

static void hold(struct core *core, struct reservation *reservation)
{
    idmap_set(&core->advances, reservation->id, reservation);
    sched_add_advance(core->sched, reservation);
}

static int check_times(struct reservation *reservation, uint64_t now, struct error *err)
{
    if (reservation->start_usec && reservation->start_usec < now - now % USEC_PER_SEC)
        return error_refuse(err, REPLY_START_IN_PAST, "");
    if (!reservation->end_usec && (!reservation->length_usec || reservation->length_usec > UINT32_MAX * USEC_PER_SEC))
        return error_refuse(err, REPLY_NO_END_OR_DURATION, "");
    if (!reservation->start_usec)
        reservation->start_usec = now - now % USEC_PER_SEC;
    if (reservation->end_usec && reservation->length_usec &&
        reservation->end_usec != reservation->start_usec + reservation->length_usec)
        return error_refuse(err, REPLY_DURATION_DISAGREES, "");
    if (!reservation->end_usec)
        reservation->end_usec = reservation->start_usec + reservation->length_usec;
    return reservation->end_usec > reservation->start_usec ? 0 : error_refuse(err, REPLY_START_AFTER_END, "");
}

static int check_may_reserve(const struct core *core, const struct identity *who, struct error *err)
{
    const struct userset *allowed = catalog_find(&core->catalog, KIND_USERSET, "arusers");
    if (core_is_manager(core, who) || (allowed && userset_contains(allowed, who)))
        return 0;
    error_encode(err, 1, REPLY_MAY_NOT_RESERVE, "%s", who->user);
    return groups_explain_denial(&core->catalog, who, err);
}

static int check(struct core *core, const struct identity *who, struct reservation *reservation, uint64_t now,
                 struct error *err)
{
    uint32_t most = core->catalog.config->max_advance_reservations;
    if (check_may_reserve(core, who, err) < 0)
        return -EPERM;
    if (most && core->advances.count >= most)
        return error_refuse_with(err, TRY_AGAIN_LATER, REPLY_TOO_MANY_ADVANCES, "%u", most);
    if ((reservation->name && name_check_job(reservation->name, err) < 0) ||
        name_check_account(reservation->account, err) < 0)
        return -EINVAL;
    mail_addresses_tidy(&reservation->mail_list);
    EACH (char, entry, &reservation->users)
        if (entry[*entry == '!'] == '@' && !catalog_find(&core->catalog, KIND_USERSET, strchr(entry, '@') + 1))
            return error_refuse(err, REPLY_USERSET_UNKNOWN, "%s", strchr(entry, '@') + 1);
    return check_times(reservation, now, err) < 0 ? -EINVAL : check_placement(core, who, &reservation->request, err);
}

/* Only what a client may say is taken from the message. */
static struct reservation *take_wish(const struct core *core, const struct identity *who,
                                     const struct reservation *wish)
{
    AUTO(job_spec_clear) struct job_spec asked = { 0 };
    for (const struct job_option *option = job_options; option < job_options + job_option_count; option++)
        if (option->commands & FOR_QRSUB)
            job_option_copy(option, &(struct job_spec){ .request = wish->request }, &asked);
    struct reservation own = {
        .name = wish->name,
        .account = (char *)text_or(wish->account, "sge"),
        .start_usec = wish->start_usec,
        .end_usec = wish->end_usec,
        .length_usec = wish->length_usec,
        .submitted_usec = core->now_usec,
        .users = wish->users,
        .mail_list = wish->mail_list,
        .mail_events = wish->mail_events,
        .hard_errors = wish->hard_errors,
        .request = asked.request,
    };
    own.request.owner = *who;
    return object_copy(&reservation_type, &own);
}

static void announce(struct core *core, struct reservation *reservation)
{
    save(core, reservation);
    emit(core, (struct core_event){ CORE_ADVANCE_GRANTED, .reservation = reservation });
    hold(core, reservation);
    advances_tick(core);
}

int core_reserve(struct core *core, struct caller caller, const struct reservation *wish, struct error *err)
{
    bool verify_only = wish->verify_only;
    AUTO(reservation_freep) struct reservation *reservation = take_wish(core, caller.who, wish);
    if (check(core, caller.who, reservation, core->now_usec, err) < 0)
        return -EINVAL;
    reservation->id = ++core->last.advance; /* as in Grid Engine, also if there turns out to be no room */
    core->counters_changed = true;
    if (!sched_plan_advance(core->sched, reservation, core->now_usec))
        return verify_only ? error_refuse(err, REPLY_NOT_VERIFIED, "")
                           : error_refuse(err, REPLY_ADVANCE_WITHOUT_ROOM, "");
    if (verify_only) {
        reply(core, caller, 0, REPLY_VERIFIED, "");
        return 0;
    }
    reply(core, caller, 0, REPLY_ADVANCE_GRANTED, "%u", reservation->id);
    announce(core, TAKE(reservation));
    return 0;
}

static const struct instance *instance_of(struct core *core, const struct grant *grant)
{
    const struct node *node = sched_node(core->sched, grant->host);
    EACH (struct instance, instance, node ? node_instances(node) : &(struct vec){ 0 })
        if (streq(instance_values(instance)->name, grant->queue) && !(instance_state(instance) & INSTANCE_ORPHANED))
            return instance;
    return NULL;
}

static uint32_t slots_in(const struct reservation *reservation, const struct grant *place)
{
    uint32_t slots = 0;
    EACH (struct grant, grant, &reservation->grants)
        slots += streq(grant->queue, place->queue) && streq(grant->host, place->host) ? grant->slots : 0;
    return slots;
}

static uint64_t slots_reserved_at(const struct core *core, const struct grant *place, uint64_t usec)
{
    const struct reservation *other;
    uint64_t slots = 0;
    for (uint32_t id = 0; (other = idmap_next(&core->advances, &id));)
        slots += other->start_usec <= usec && usec < other->end_usec ? slots_in(other, place) : 0;
    return slots;
}

/* The old cluster has fitted its own together, so only those that were made here can be in the way. */
static bool has_room(const struct core *core, const struct reservation *old, const struct grant *grant, uint32_t slots)
{
    const struct reservation *other;
    for (uint32_t id = 0; (other = idmap_next(&core->advances, &id));)
        if (other->start_usec < old->end_usec && old->start_usec < other->end_usec &&
            !advance_has_arrived(core, other) && slots_in(other, grant) &&
            slots_reserved_at(core, grant, MAX(other->start_usec, old->start_usec)) + grant->slots > slots)
            return false;
    return true;
}

/* Grid Engine shows the pattern that was asked for in the place of the PE that it granted. */
static int take_grants(struct core *core, const struct reservation *old, struct reservation *own, struct error *err)
{
    EACH (struct grant, grant, &old->grants) {
        if (!grant->queue || !grant->host || !grant->slots)
            return error_refuse(err, REPLY_IMPORT_MALFORMED, "");
        AUTO(freep) char *name = xasprintf("%s@%s", grant->queue, grant->host);
        const struct instance *instance = instance_of(core, grant);
        if (!instance)
            return error_refuse(err, REPLY_NO_SUCH_QUEUE, "%s", name);
        if (!has_room(core, old, grant, instance_values(instance)->slots))
            return error_refuse(err, REPLY_IMPORT_NO_ROOM, "%s%s", grant->queue, grant->host);
        EACH (char, pe, &instance_values(instance)->pes)
            if (!own->pe && own->request.pe && pattern_match(own->request.pe, pe))
                own->pe = xstrdup(pe);
        vec_push(&own->grants, object_copy(&grant_type, grant));
    }
    return own->request.pe && !own->pe ? error_refuse(err, REPLY_PE_UNKNOWN, "%s", own->request.pe) : 0;
}

int advance_import(struct core *core, const struct identity *who, const struct reservation *old, struct error *err)
{
    const struct identity *owner = &old->request.owner;
    if (!old->id || old->id > RANGE_MAX || !owner->user || !owner->group || !owner->host || !old->start_usec ||
        !old->grants.count)
        return error_refuse(err, REPLY_IMPORT_MALFORMED, "");
    AUTO(reservation_freep) struct reservation *reservation = take_wish(core, owner, old);
    reservation->id = old->id;
    reservation->submitted_usec = old->submitted_usec;
    if (check(core, who, reservation, old->start_usec, err) < 0 || take_grants(core, old, reservation, err) < 0)
        return -EINVAL;
    core->last.advance = MAX(core->last.advance, old->id);
    core->counters_changed = true;
    arrival_note(core, (struct arrival){ ARRIVAL_ADVANCE, old->id, old->submitted_usec });
    announce(core, TAKE(reservation));
    return 0;
}

/* Only what the change would take away counts, so that a queue that is short already can still be edited. */
static int check_grant(const struct reservation *reservation, const struct grant *grant, const struct queue *before,
                       const struct queue *after, struct error *err)
{
    if (after->slots < grant->slots && after->slots < before->slots)
        return error_refuse(err, REPLY_SLOTS_RESERVED, "%u%s%s", grant->slots, grant->queue, grant->host);
    if (reservation->pe && strv_contains(&before->pes, reservation->pe) && !strv_contains(&after->pes, reservation->pe))
        return error_refuse(err, REPLY_PE_RESERVED, "%s%u", reservation->pe, reservation->id);
    return 0;
}

int advances_check_queue(const struct core *core, const struct queue *changed, struct error *err)
{
    const struct queue *old = catalog_find(&core->catalog, KIND_QUEUE, changed->name);
    const struct reservation *reservation;
    int rc = 0;
    for (uint32_t id = 0; old && (reservation = idmap_next(&core->advances, &id));) {
        EACH (struct grant, grant, &reservation->grants) {
            if (rc < 0 || reservation->deleted || !streq(grant->queue, changed->name))
                continue;
            struct queue *before = catalog_queue_on_host(&core->catalog, old, grant->host),
                         *after = catalog_queue_on_host(&core->catalog, changed, grant->host);
            rc = check_grant(reservation, grant, before, after, err);
            object_free(&queue_type, before);
            object_free(&queue_type, after);
        }
    }
    return rc;
}

static bool is_over(const struct core *core, const struct reservation *reservation)
{
    return reservation && (reservation->deleted || core->now_usec >= reservation->end_usec);
}

static void evict(struct core *core, struct job *job)
{
    const struct reservation *reservation = core_advance(core, job_request(job)->reservation);
    if (!is_over(core, reservation))
        return;
    AUTO(freep) char *reason =
        xasprintf("advance reservation %u, which %s", reservation->id, reservation->deleted ? "was deleted" : "ended");
    job_delete(core, job, reason, reason);
}

static bool runs_in(const struct run *run, const struct reservation *reservation)
{
    return allocation_request(run->allocation)->reservation == reservation->id;
}

static bool is_busy(const struct core *core, const struct reservation *reservation)
{
    MAP_EACH (const struct run, run, &core->runs)
        if (runs_in(run, reservation))
            return true;
    return false;
}

static void remove_advance(struct core *core, struct reservation *reservation)
{
    emit(core, (struct core_event){ CORE_ADVANCE_ENDED, .reservation = reservation });
    record_drop(core, TABLE_ADVANCE, reservation->id);
    sched_remove_advance(core->sched, reservation->id);
    idmap_set(&core->advances, reservation->id, NULL);
    object_free(&reservation_type, reservation);
}

static void evict_jobs(struct core *core);

/* One that ended during the sweep may have jobs that the sweep had passed. */
static void remove_evicted(struct core *core)
{
    struct reservation *reservation;
    bool again = false;
    for (uint32_t id = 0; (reservation = idmap_next(&core->advances, &id));) {
        if (!ids_contain(&core->evicted, id))
            again |= is_over(core, reservation);
        else if (!is_busy(core, reservation))
            remove_advance(core, reservation);
    }
    ids_free(&core->evicted);
    if (again)
        evict_jobs(core);
}

/* A reservation that is over goes once its jobs have. They are all searched, but only then. */
static void evict_jobs(struct core *core)
{
    const struct reservation *reservation;
    if (core->evicted.count)
        return;
    for (uint32_t id = 0; (reservation = idmap_next(&core->advances, &id));)
        if (is_over(core, reservation))
            ids_push(&core->evicted, id);
    if (core->evicted.count)
        operation_sweep(core, evict, remove_evicted);
}

void advances_tick(struct core *core)
{
    struct reservation *reservation;
    for (uint32_t id = 0; (reservation = idmap_next(&core->advances, &id));) {
        if (!reservation->begun && core->now_usec >= reservation->start_usec) {
            reservation->begun = true;
            save(core, reservation);
            emit(core, (struct core_event){ CORE_ADVANCE_BEGAN, .reservation = reservation });
        }
    }
    evict_jobs(core);
}

static void delete_one(struct core *core, struct caller caller, struct reservation *reservation, bool force)
{
    const char *user = caller.who->user;
    if (!streq(reservation->request.owner.user, user) && !core_is_manager(core, caller.who)) {
        reply(core, caller, 1, REPLY_MAY_NOT_DELETE_ADVANCE, "%s%u", user, reservation->id);
        return;
    }
    if (!streq(reservation->request.owner.user, user) && (force || !reservation->deleted)) {
        AUTO(freep) char *id = xasprintf("%u", reservation->id);
        struct audit_entry entry = {
            .kind = "reservation", .object = id, .action = "deleted", .owners = reservation->request.owner.user
        };
        audit_put(core, caller.who, entry, 0);
    }
    reservation->deleted = true;
    save(core, reservation);
    MAP_EACH (struct run, run, &core->runs) {
        if (force && runs_in(run, reservation) && core_is_manager(core, caller.who)) {
            if (!run->record.deleted_by)
                evict(core, run->job);
            run_abandon(core, run, FAILED_AFTER_JOB, NULL);
        }
    }
    if (is_busy(core, reservation))
        reply(core, caller, 0, REPLY_ADVANCE_TO_BE_DELETED, "%s%u", user, reservation->id);
    else
        reply(core, caller, 0, REPLY_ADVANCE_DELETED, "%s%u", user, reservation->id);
}

static uint32_t delete_matching(struct core *core, struct caller caller, const struct action *action,
                                const char *reference)
{
    struct reservation *reservation;
    uint32_t count = 0, number = 0;
    bool by_number = parse_u32(reference, &number);
    for (uint32_t id = 0; (reservation = idmap_next(&core->advances, &id));) {
        const char *owner = reservation->request.owner.user;
        bool of_user = action->users.count ? pattern_match_any(&action->users, owner)
                                           : wildcard_is_literal(reference) || streq(owner, caller.who->user);
        if (by_number ? id == number : of_user && wildcard_match(reference, text_or(reservation->name, ""))) {
            delete_one(core, caller, reservation, action->force);
            count++;
        }
    }
    return count;
}

int core_delete_advances(struct core *core, struct caller caller, const struct action *action, struct error *err)
{
    if (check_may_reserve(core, caller.who, err) < 0)
        return -EPERM;
    if (action->targets.count == 0 && delete_matching(core, caller, action, "*") == 0)
        return error_refuse(err, REPLY_NO_ADVANCES_OF_USERS, "%s", action->users.count ? action->users.items[0] : "");
    EACH (char, reference, &action->targets)
        if (delete_matching(core, caller, action, reference) == 0)
            reply(core, caller, 1, REPLY_ADVANCE_UNKNOWN, "%s", reference);
    evict_jobs(core);
    return 0;
}

int advance_read(UNUSED const struct spool_key *key, const void *data, size_t size, void *core, struct error *err)
{
    AUTO(reservation_freep) struct reservation *reservation = object_new(&reservation_type);
    bool whole = object_unpack(&reservation_type, reservation, data, size, err) == 0 && reservation->id &&
                 !core_advance(core, reservation->id) && reservation->request.owner.user;
    EACH (struct grant, grant, &reservation->grants)
        whole &= grant->queue && grant->host;
    if (!whole)
        return error_set(err, -EBADMSG, "an advance reservation is damaged");
    hold(core, TAKE(reservation));
    return 0;
}

void advances_free(struct core *core)
{
    struct reservation *reservation;
    for (uint32_t id = 0; (reservation = idmap_next(&core->advances, &id));)
        remove_advance(core, reservation);
    idmap_free(&core->advances);
    ids_free(&core->evicted);
}
