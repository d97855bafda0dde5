#include "advances.h"

#include "actions.h"
#include "base/number.h"
#include "base/pattern.h"
#include "groups.h"
#include "model/names.h"
#include "query.h"
#include "reporting.h"
#include "requests.h"
#include "submit.h"

#define TRY_AGAIN_LATER 25

const struct reservation *advance_get(const struct master *master, uint32_t id)
{
    return idmap_get(&master->advances, id);
}

static void save(struct master *master, const struct reservation *reservation)
{
    struct spool_key key = number_key(TABLE_ADVANCE, reservation->id);
    store_put(master, &key, &reservation_type, reservation);
}

static void hold(struct master *master, struct reservation *reservation)
{
    idmap_set(&master->advances, reservation->id, reservation);
    sched_add_advance(master->sched, reservation);
}

static int check_times(struct reservation *reservation, uint64_t now, struct error *err)
{
    if (reservation->start_usec && reservation->start_usec < now - now % USEC_PER_SEC)
        return error_set(err, -EINVAL, "start time is in the past");
    if (!reservation->end_usec && (!reservation->length_usec || reservation->length_usec > UINT32_MAX * USEC_PER_SEC))
        return error_set(err, -EINVAL, "missing value for \"end time or duration\" in advance reservation request");
    if (!reservation->start_usec)
        reservation->start_usec = now - now % USEC_PER_SEC;
    if (reservation->end_usec && reservation->length_usec &&
        reservation->end_usec != reservation->start_usec + reservation->length_usec)
        return error_set(err, -EINVAL, "difference between end and start time does not correspond to duration");
    if (!reservation->end_usec)
        reservation->end_usec = reservation->start_usec + reservation->length_usec;
    return reservation->end_usec > reservation->start_usec
               ? 0
               : error_set(err, -EINVAL, "start time is later than end time");
}

static int check_may_reserve(const struct peer *peer, struct error *err)
{
    const struct userset *allowed = catalog_find(&peer->master->catalog, KIND_USERSET, "arusers");
    if (peer_is_manager(peer) || (allowed && userset_contains(allowed, &peer->who)))
        return 0;
    error_format(err, 1, "denied: \"%s\" must be manager or in userset \"arusers\"", peer->who.user);
    return groups_explain_denial(&peer->master->catalog, &peer->who, err);
}

static int check(struct peer *peer, struct reservation *reservation, struct error *err)
{
    const struct master *master = peer->master;
    uint32_t most = master->catalog.config->max_advance_reservations;
    if (check_may_reserve(peer, err) < 0)
        return -EPERM;
    if (most && master->advances.count >= most)
        return error_usage(err, TRY_AGAIN_LATER, "rejected: only %u advance reservations are allowed per cluster",
                           most);
    if ((reservation->name && name_check_job(reservation->name, err) < 0) ||
        name_check_account(reservation->account, err) < 0)
        return -EINVAL;
    EACH (char, address, &reservation->mail_list)
        if (name_check_mail_address(address, err) < 0)
            return -EINVAL;
    EACH (char, entry, &reservation->users)
        if (entry[*entry == '!'] == '@' && !catalog_find(&master->catalog, KIND_USERSET, strchr(entry, '@') + 1))
            return error_set(err, -ENOENT, "Userset \"%s\" does not exist", strchr(entry, '@') + 1);
    return check_times(reservation, now_usec(), err) < 0 ? -EINVAL
                                                         : submit_check_placement(peer, &reservation->request, err);
}

/* Only what a client may say is taken from the message. */
static struct reservation *take_wish(const struct peer *peer, const struct reservation *wish)
{
    const struct request *asked = &wish->request;
    struct reservation own = {
        .name = wish->name,
        .account = (char *)text_or(wish->account, "sge"),
        .start_usec = wish->start_usec,
        .end_usec = wish->end_usec,
        .length_usec = wish->length_usec,
        .submitted_usec = now_usec(),
        .users = wish->users,
        .mail_list = wish->mail_list,
        .mail_events = wish->mail_events,
        .hard_errors = wish->hard_errors,
        .request = { peer->who, .hard = asked->hard, .hard_queues = asked->hard_queues,
                     .master_queues = asked->master_queues, .pe = asked->pe, .slot_range = asked->slot_range,
                     .checkpoint = asked->checkpoint, .immediate = asked->immediate },
    };
    return object_copy(&reservation_type, &own);
}

int handle_reserve(struct peer *peer, void *message, UNUSED const struct frame *frame, struct error *err)
{
    struct master *master = peer->master;
    bool verify_only = ((struct reservation *)message)->verify_only;
    AUTO(reservation_freep) struct reservation *reservation = take_wish(peer, message);
    if (check(peer, reservation, err) < 0)
        return -EINVAL;
    reservation->id = ++master->last_advance; /* as in Grid Engine, also if there turns out to be no room */
    master->counters_changed = true;
    if (!sched_plan_advance(master->sched, reservation, now_usec()))
        return error_set(err, -EBUSY, "%s: no suitable queues", verify_only ? "verification" : "advance_reservation");
    if (verify_only) {
        peer_note(peer, 0, "verification: found suitable queue(s)");
        return 0;
    }
    peer_note(peer, 0, "Your advance reservation %u has been granted", reservation->id);
    save(master, reservation);
    report_new_advance(master, reservation);
    hold(master, TAKE(reservation));
    advances_tick(master);
    return 0;
}

static bool admits(const struct master *master, const struct reservation *reservation, const struct identity *who)
{
    bool lists_some = false, listed = false;
    EACH (char, entry, &reservation->users) {
        const char *name = entry + (*entry == '!');
        const struct userset *set = catalog_find(&master->catalog, KIND_USERSET, text_after(name, "@"));
        bool matches = set ? userset_contains(set, who) : streq(name, who->user);
        if (*entry == '!' && (matches || (set && userset_judge(set, who) == MEMBER_UNKNOWN)))
            return false;
        lists_some |= *entry != '!';
        listed |= matches;
    }
    return reservation->users.count ? listed || !lists_some : streq(who->user, reservation->request.owner.user);
}

int advance_check_job(const struct master *master, const struct request *request, struct error *err)
{
    const struct reservation *reservation = advance_get(master, request->reservation);
    double seconds = 0;
    if (!reservation || reservation->deleted)
        return error_set(err, -ENOENT, "the advance reservation id %u is invalid", request->reservation);
    parse_duration(text_or(pairs_get(&request->hard, "h_rt"), text_or(pairs_get(&request->hard, "s_rt"), "0")),
                   &seconds);
    if (seconds > 0 &&
        MAX(now_usec(), reservation->start_usec) + seconds_to_usec(seconds) + sched_duration_offset(master->sched) >
            reservation->end_usec)
        return error_set(err, -EINVAL, "the job duration is longer than duration of the advance reservation id %u",
                         reservation->id);
    if (admits(master, reservation, &request->owner))
        return 0;
    log_info("user \"%s\" has no permission for advance reservation %u", request->owner.user, reservation->id);
    error_format(err, 1, "error: no suitable queues");
    return groups_explain_denial(&master->catalog, &request->owner, err);
}

/* Only what the change would take away counts, so that a queue that is short already can still be edited. */
static int check_grant(const struct reservation *reservation, const struct grant *grant, const struct queue *before,
                       const struct queue *after, struct error *err)
{
    if (after->slots < grant->slots && after->slots < before->slots)
        return error_set(err, -EBUSY, "denied: %u slots are already reserved in %s@%s by an advance reservation",
                         grant->slots, grant->queue, grant->host);
    if (reservation->pe && strv_contains(&before->pes, reservation->pe) && !strv_contains(&after->pes, reservation->pe))
        return error_set(err, -EBUSY, "denied: removing \"%s\" from pe_list would break advance reservation %u",
                         reservation->pe, reservation->id);
    return 0;
}

int advances_check_queue(const struct master *master, const struct queue *changed, struct error *err)
{
    const struct queue *old = catalog_find(&master->catalog, KIND_QUEUE, changed->name);
    const struct reservation *reservation;
    int rc = 0;
    for (uint32_t id = 0; old && (reservation = idmap_next(&master->advances, &id));) {
        EACH (struct grant, grant, &reservation->grants) {
            if (rc < 0 || reservation->deleted || !streq(grant->queue, changed->name))
                continue;
            struct queue *before = catalog_queue_on_host(&master->catalog, old, grant->host),
                         *after = catalog_queue_on_host(&master->catalog, changed, grant->host);
            rc = check_grant(reservation, grant, before, after, err);
            object_free(&queue_type, before);
            object_free(&queue_type, after);
        }
    }
    return rc;
}

static void list_problems(struct master *master, const struct reservation *reservation, struct strv *out)
{
    EACH (struct grant, grant, &reservation->grants) {
        const struct node *node = sched_node(master->sched, grant->host);
        EACH (struct instance, instance, node ? &node->instances : &(struct vec){ 0 }) {
            const char *word = instance->state & INSTANCE_UNKNOWN     ? "unknown"
                               : instance->state & INSTANCE_ERROR     ? "error"
                               : instance->state & INSTANCE_DISABLED  ? "disabled"
                               : instance->state & INSTANCE_SUSPENDED ? "suspended"
                                                                      : NULL;
            if (word && streq(instance->values->name, grant->queue))
                strv_push_owned(out, xasprintf("reserved queue %s is %s", instance->name, word));
        }
    }
}

void advances_send(struct peer *peer, const struct query *query)
{
    const struct reservation *reservation;
    for (uint32_t id = 0; (reservation = idmap_next(&peer->master->advances, &id));) {
        AUTO(freep) char *number = xasprintf("%u", id);
        if (query->jobs.count ? !strv_contains(&query->jobs, number)
                              : !pattern_match_any(&query->users, reservation->request.owner.user))
            continue;
        struct reservation row = *reservation;
        list_problems(peer->master, reservation, &row.problems);
        row.state = row.deleted ? "d" : row.problems.count ? (row.begun ? "E" : "W") : row.begun ? "r" : "w";
        peer_send(peer, MSG_RESERVATION, &row);
        strv_free(&row.problems);
    }
}

static void mail_about(struct master *master, const struct reservation *reservation, enum mail_event event,
                       const char *what)
{
    AUTO(strv_free) struct strv recipients = { 0 };
    AUTO(freep) char *subject =
        xasprintf("Advance reservation %u (%s) %s", reservation->id, text_or(reservation->name, ""), what);
    strv_extend(&recipients, &reservation->mail_list);
    if (recipients.count == 0)
        strv_push_owned(&recipients,
                        xasprintf("%s@%s", reservation->request.owner.user, reservation->request.owner.host));
    if (reservation->mail_events & event)
        mail_plain(master->mailbox, master->catalog.config, &recipients, subject, subject);
}

/* Returns whether some still run. The whole list is searched, but only when a reservation ends. */
static bool evict_jobs(struct master *master, const struct reservation *reservation)
{
    AUTO(freep) char *reason =
        xasprintf("advance reservation %u, which %s", reservation->id, reservation->deleted ? "was deleted" : "ended");
    struct job *job;
    for (uint32_t id = 0; (job = idmap_next(&master->jobs, &id));)
        if (job_request(job)->reservation == reservation->id)
            job_delete(master, job, reason, reason);
    MAP_EACH (const struct run, run, &master->runs)
        if (job_request(run->job)->reservation == reservation->id)
            return true;
    return false;
}

static void remove_advance(struct master *master, struct reservation *reservation)
{
    struct spool_key key = number_key(TABLE_ADVANCE, reservation->id);
    mail_about(master, reservation, reservation->deleted ? MAIL_ABORT : MAIL_END,
               reservation->deleted ? "Deleted" : "Complete");
    report_advance_end(master, reservation);
    store_remove(master, &key);
    sched_remove_advance(master->sched, reservation->id);
    idmap_set(&master->advances, reservation->id, NULL);
    object_free(&reservation_type, reservation);
}

void advances_tick(struct master *master)
{
    struct reservation *reservation;
    uint64_t now = now_usec();
    for (uint32_t id = 0; (reservation = idmap_next(&master->advances, &id));) {
        if (!reservation->begun && now >= reservation->start_usec) {
            reservation->begun = true;
            save(master, reservation);
            mail_about(master, reservation, MAIL_BEGIN, "Started");
            report_advance_event(master, reservation, "r", "START TIME REACHED", "start time of AR reached");
        }
        if ((reservation->deleted || now >= reservation->end_usec) && !evict_jobs(master, reservation))
            remove_advance(master, reservation);
    }
}

static void delete_one(struct peer *peer, struct reservation *reservation, bool force)
{
    struct master *master = peer->master;
    if (!streq(reservation->request.owner.user, peer->who.user) && !peer_is_manager(peer)) {
        peer_note(peer, 1, "%s - you do not have the necessary privileges to delete the advance_reservation \"%u\"",
                  peer->who.user, reservation->id);
        return;
    }
    reservation->deleted = true;
    bool busy = evict_jobs(master, reservation);
    if (busy && force && peer_is_manager(peer)) {
        MAP_EACH (struct run, run, &master->runs)
            if (job_request(run->job)->reservation == reservation->id)
                run_abandon(master, run, FAILED_AFTER_JOB, NULL);
        busy = false;
    }
    peer_note(peer, 0,
              busy ? "%s has registered the advance_reservation %u for deletion"
                   : "%s has deleted advance_reservation %u",
              peer->who.user, reservation->id);
    if (busy)
        save(master, reservation);
    else
        remove_advance(master, reservation);
}

static uint32_t delete_matching(struct peer *peer, const struct action *action, const char *reference)
{
    struct reservation *reservation;
    uint32_t count = 0, number = 0;
    bool by_number = parse_u32(reference, &number);
    for (uint32_t id = 0; (reservation = idmap_next(&peer->master->advances, &id));) {
        const char *owner = reservation->request.owner.user;
        bool of_user = action->users.count ? pattern_match_any(&action->users, owner)
                                           : pattern_is_literal(reference) || streq(owner, peer->who.user);
        if (by_number ? id == number : of_user && pattern_match(reference, text_or(reservation->name, ""))) {
            delete_one(peer, reservation, action->force);
            count++;
        }
    }
    return count;
}

int advances_delete(struct peer *peer, const struct action *action, struct error *err)
{
    if (check_may_reserve(peer, err) < 0)
        return -EPERM;
    if (action->targets.count == 0 && delete_matching(peer, action, "*") == 0)
        return error_set(err, -ENOENT, "There is no advance_reservation registered for the following users: %s",
                         action->users.count ? action->users.items[0] : "");
    EACH (char, reference, &action->targets)
        if (delete_matching(peer, action, reference) == 0)
            peer_note(peer, 1, "denied: advance_reservation \"%s\" does not exist", reference);
    return 0;
}

static int read_advance(UNUSED const struct spool_key *key, const void *data, size_t size, void *master,
                        struct error *err)
{
    AUTO(reservation_freep) struct reservation *reservation = object_new(&reservation_type);
    bool whole = object_unpack(&reservation_type, reservation, data, size, err) == 0 && reservation->id &&
                 reservation->request.owner.user;
    EACH (struct grant, grant, &reservation->grants)
        whole &= grant->queue && grant->host;
    if (!whole)
        return error_set(err, -EBADMSG, "an advance reservation is damaged");
    hold(master, TAKE(reservation));
    return 0;
}

int advances_load(struct master *master, struct error *err)
{
    return store_scan(master, TABLE_ADVANCE, read_advance, err);
}
