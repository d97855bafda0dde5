#include "handlers/admin.h"

#include "base/file.h"
#include "base/number.h"
#include "client/dialect/dialect.h"
#include "handlers/import.h"
#include "handlers/jobs.h"
#include "observers/clients.h"
#include "observers/sessions.h"
#include "observers/subscribers.h"
#include "observers/watchers.h"
#include "store/store.h"

typedef int admin_verb(struct peer *peer, const struct action *action, struct error *err);

static void note(const struct peer *peer, const char *kind, const char *object, const char *action)
{
    core_note_action(peer->master->core, &peer->who, kind, object, action, NULL);
}

static int clear_usage(struct peer *peer, const struct action *action, struct error *err)
{
    const struct catalog *catalog = core_catalog(peer->master->core);
    EACH (char, name, &action->targets)
        if (!catalog_find(catalog, KIND_USER, name))
            return error_refuse(err, REPLY_OBJECT_NOT_KNOWN_AS, "%s%s", name, kinds[KIND_USER].noun);
    core_clear_usage(peer->master->core, &action->targets);
    EACH (char, name, &action->targets)
        note(peer, "user", name, "cleared the usage of");
    if (action->targets.count == 0)
        note(peer, "cluster", GLOBAL, "cleared the usage of");
    for (enum kind kind = KIND_USER; kind >= KIND_PROJECT; kind--)
        MAP_EACH (const void, object, &catalog->objects[kind])
            if (action->targets.count == 0 ||
                (kind == KIND_USER && strv_contains(&action->targets, object_name(object))))
                peer_reply(peer, 0, REPLY_OBJECT_MODIFIED, "%s%s%s%s", peer->who.user, peer->who.host,
                           object_name(object), kinds[kind].list);
    return 0;
}

static int switch_scheduler(struct peer *peer, const struct action *action, struct error *err)
{
    bool pause = action->verb == VERB_STOP_SCHEDULER;
    if (action->targets.count && !streq(action->targets.items[0], "scheduler"))
        return error_refuse(err, REPLY_NO_SUCH_THREAD, "%s", action->targets.items[0]);
    if (core_totals(peer->master->core).scheduler_paused == pause)
        return error_refuse(err, pause ? REPLY_SCHEDULER_NOT_RUNNING : REPLY_SCHEDULER_RUNNING, "");
    core_pause_scheduler(peer->master->core, pause);
    note(peer, "scheduler", SCHED_CONFIG_NAME, pause ? "stopped" : "started");
    peer_reply(peer, 0,
               !pause                  ? REPLY_SCHEDULER_STARTED
               : action->targets.count ? REPLY_SCHEDULER_TERMINATED
                                       : REPLY_SCHEDULER_SHUT_DOWN,
               "");
    return 0;
}

/* Writes common/schedd_runlog: why each job that could start does not. */
struct monitoring {
    struct answer answer;
    struct buf text;
    struct date_text date;
    uint32_t last_job, count;
};

static void write_runlog(struct monitoring *monitoring, struct peer *peer)
{
    AUTO(freep) char *path = cell_path(&peer->master->cell, "schedd_runlog");
    struct error err;
    buf_printf(&monitoring->text, "%s|--------------STOP-SCHEDULER-RUN-------------\n", monitoring->date.text);
    if (file_replace(AT_FDCWD, path, 0644, monitoring->text.data, monitoring->text.size) < 0) {
        error_from_errno(&err, "cannot write %s", path);
        peer_send_error(peer, &err);
    } else {
        peer_reply(peer, 0, REPLY_MONITORING_TRIGGERED, "%s%s", peer->who.user, peer->who.host);
    }
}

static bool advance_monitoring(struct answer *answer, struct peer *peer)
{
    enum { MOST_JOBS = 1000 };
    struct monitoring *monitoring = CONTAINER_OF(answer, struct monitoring, answer);
    const struct core *core = peer->master->core;
    for (const struct job *job; monitoring->count < MOST_JOBS && (job = core_next_job(core, &monitoring->last_job));) {
        AUTO(reasons_free) struct vec why = { 0 };
        AUTO(strv_free) struct strv lines = { 0 };
        if (job->sched.ready)
            sched_would_fit(core_sched(core), job_request(job), VIEW_NOW, &why);
        dialect_word_all(&why, &lines);
        EACH (char, line, &lines)
            buf_printf(&monitoring->text, "%s|Job %u %s\n", monitoring->date.text, job_id(job), line);
        monitoring->count += job->sched.ready;
        if (peer_slice_is_over(peer))
            return true;
    }
    write_runlog(monitoring, peer);
    return false;
}

static void monitoring_free(struct answer *answer)
{
    struct monitoring *monitoring = CONTAINER_OF(answer, struct monitoring, answer);
    buf_free(&monitoring->text);
    free(monitoring);
}

static int monitor_scheduler(struct peer *peer, UNUSED const struct action *action, UNUSED struct error *err)
{
    struct monitoring *monitoring = xmalloc(sizeof *monitoring);
    *monitoring =
        (struct monitoring){ { advance_monitoring, monitoring_free }, .date = date_format(now_usec(), DATE_LONG) };
    buf_printf(&monitoring->text, "%s|-------------START-SCHEDULER-RUN-------------\n", monitoring->date.text);
    peer_stream(peer, &monitoring->answer);
    return REQUEST_CONTINUES;
}

static int show_scheduler(struct peer *peer, UNUSED const struct action *action, struct error *err)
{
    if (core_totals(peer->master->core).scheduler_paused)
        return error_refuse(err, REPLY_NO_SCHEDULING_HOST, "");
    peer_reply(peer, 0, REPLY_SCHEDULING_HOST, "%s", peer->master->cell.host);
    return 0;
}

static int list_clients(struct peer *peer, UNUSED const struct action *action, UNUSED struct error *err)
{
    const struct master *master = peer->master;
    bool any = !core_totals(master->core).scheduler_paused;
    if (any) {
        peer_reply(peer, 0, REPLY_CLIENTS_HEADING, "");
        peer_reply(peer, 0, REPLY_CLIENT_ROW, "%u%s%s", SCHEDULER_CLIENT_ID, "scheduler", master->cell.host);
    }
    for (uint32_t id = FIRST_CLIENT_ID; id < clients_end(master); id++) {
        const struct peer *client = client_find(master, id);
        if (client && !any)
            peer_reply(peer, 0, REPLY_CLIENTS_HEADING, "");
        if (client)
            peer_reply(peer, 0, REPLY_CLIENT_ROW, "%u%s%s", id, client->client_name, client->who.host);
        any |= client != NULL;
    }
    if (!any)
        peer_reply(peer, 0, REPLY_NO_CLIENTS, "");
    return 0;
}

/* One that is between two requests hears of it with the next. */
static void shut_down(struct peer *peer, struct peer *client)
{
    bool is_waiting = client->watched_job && watcher_leave(client);
    is_waiting |= client->listener && listener_leave(client);
    is_waiting |= client->subscriber && subscriber_leave(client);
    if (is_waiting) {
        peer_reply(client, 1, REPLY_WAIT_ENDED, "");
        peer_finish(client);
    }
    peer_reply(peer, 0, REPLY_CLIENT_SHUT_DOWN, "%s%u%s", client->client_name, client->client_id, client->who.host);
    if (!streq(client->who.user, peer->who.user)) {
        AUTO(freep) char *owner = xasprintf("of %s@%s", client->who.user, client->who.host);
        core_note_action(peer->master->core, &peer->who, "client", client->client_name, "shut down", owner);
    }
    client_leave(client);
    client->shut_down = true;
}

static void kill_client(struct peer *peer, const char *name)
{
    struct master *master = peer->master;
    bool is_manager = core_is_manager(master->core, &peer->who) && core_is_admin_host(master->core, peer->who.host);
    uint32_t id = 0;
    struct peer *client = parse_u32(name, &id) ? client_find(master, id) : NULL;
    bool is_scheduler = id == SCHEDULER_CLIENT_ID && !core_totals(master->core).scheduler_paused;
    if (!client && !is_scheduler && !streq(name, "all")) {
        peer_reply(peer, 1, REPLY_CLIENT_UNKNOWN, "%s", name);
    } else if (!is_manager && !(client && streq(client->who.user, peer->who.user))) {
        peer_reply(peer, 1, REPLY_SHUTDOWN_NEEDS_MANAGER, "");
    } else if (client) {
        shut_down(peer, client);
    } else if (is_scheduler) {
        core_pause_scheduler(master->core, true);
        note(peer, "scheduler", SCHED_CONFIG_NAME, "stopped");
        peer_reply(peer, 0, REPLY_SCHEDULER_SHUT_DOWN, "");
    } else {
        for (id = FIRST_CLIENT_ID; id < clients_end(master); id++)
            if ((client = client_find(master, id)))
                shut_down(peer, client);
    }
}

static int kill_clients(struct peer *peer, const struct action *action, UNUSED struct error *err)
{
    EACH (char, name, &action->targets)
        kill_client(peer, name);
    return 0;
}

static int delete_advances(struct peer *peer, const struct action *action, struct error *err)
{
    return core_delete_advances(peer->master->core, peer_caller(peer), action, err);
}

/* The target is a host, for its execd; or there is none, for qmaster. The note has name=value lines. */
static int ping(struct peer *peer, const struct action *action, struct error *err)
{
    const struct master *master = peer->master;
    const struct exec_host *execd =
        action->targets.count ? core_find_host(master->core, action->targets.items[0]) : NULL;
    if (action->targets.count && !(execd && execd->link))
        return error_refuse(err, REPLY_EXECD_NOT_CONNECTED, "%s", action->targets.items[0]);
    const struct peer *other;
    uint32_t held = 0;
    LIST_FOREACH (other, &master->net->holding_peers, holders)
        held += !execd || other == execd->link;
    peer_reply(peer, 0, REPLY_STATUS, "%u%lu%u%s", held, execd ? execd->started_usec : master->started_usec,
               execd ? 1 : master->net->peer_count, master->cell.host);
    return 0;
}

int handle_admin(struct peer *peer, void *message, const struct frame *frame, struct error *err)
{
    static const struct {
        admin_verb *run;
        bool for_managers;
        const char *note; /* for the history, unless the function has more to say */
    } verbs[VERB_COUNT] = {
        [VERB_CLEAR_USAGE] = { clear_usage, true },
        [VERB_START_SCHEDULER] = { switch_scheduler, true },
        [VERB_STOP_SCHEDULER] = { switch_scheduler, true },
        [VERB_MONITOR_SCHEDULER] = { monitor_scheduler, true },
        [VERB_KILL_CLIENTS] = { kill_clients },

        [VERB_IMPORT_USAGE] = { import_usage, true, "imported usage into" },
        [VERB_IMPORT_ACCOUNTING] = { import_accounting, true, "imported accounting into" },
        [VERB_RAISE_JOB_NUMBER] = { raise_job_number, true, "raised the job number of" },
        [VERB_SHOW_SCHEDULER] = { show_scheduler },
        [VERB_LIST_CLIENTS] = { list_clients },
        [VERB_PING] = { ping },
        [VERB_DELETE_ADVANCE] = { delete_advances },
    };
    const struct action *action = message;
    if (action->verb == VERB_CLEAN_QUEUE)
        return handle_action(peer, message, frame, err);
    if (action->verb >= VERB_COUNT || !verbs[action->verb].run)
        return error_refuse(err, REPLY_UNKNOWN_ACTION, "%u", action->verb);
    if (verbs[action->verb].for_managers && !core_is_manager(peer->master->core, &peer->who))
        return error_refuse(err, REPLY_NEEDS_ROLE, "%s%s", peer->who.user, "manager");
    if (verbs[action->verb].for_managers && !core_is_admin_host(peer->master->core, peer->who.host))
        return error_refuse(err, REPLY_NO_ADMIN_HOST, "%s", peer->who.host);
    int rc = verbs[action->verb].run(peer, action, err);
    if (rc >= 0 && verbs[action->verb].note)
        note(peer, "cluster", GLOBAL, verbs[action->verb].note);
    return rc;
}

int handle_snapshot(struct peer *peer, void *message, UNUSED const struct frame *frame, struct error *err)
{
    if (!core_is_manager(peer->master->core, &peer->who))
        return error_refuse(err, REPLY_NEEDS_ROLE, "%s%s", peer->who.user, "manager");
    store_snapshot(peer, ((struct snapshot_request *)message)->id);
    return REQUEST_CONTINUES;
}
