/* Requests about qmaster itself: the scheduler, waiting clients, usage, and qping. */
#include "accounting.h"
#include "actions.h"
#include "advances.h"
#include "base/file.h"
#include "base/number.h"
#include "history.h"
#include "requests.h"
#include "restore.h"
#include "watch.h"

typedef int admin_verb(struct peer *peer, const struct action *action, struct error *err);

static int clear_usage(struct peer *peer, const struct action *action, struct error *err)
{
    const struct catalog *catalog = &peer->master->catalog;
    EACH (char, name, &action->targets)
        if (!catalog_find(catalog, KIND_USER, name))
            return error_set(err, -ENOENT, "%s is not known as a user", name);
    usage_forget(peer->master, &action->targets);
    for (enum kind kind = KIND_USER; kind >= KIND_PROJECT; kind--)
        MAP_EACH (const void, object, &catalog->objects[kind])
            if (action->targets.count == 0 ||
                (kind == KIND_USER && strv_contains(&action->targets, object_name(object))))
                peer_note(peer, 0, "%s@%s modified \"%s\" in %s list", peer->who.user, peer->who.host,
                          object_name(object), kinds[kind].list);
    return 0;
}

static int switch_scheduler(struct peer *peer, const struct action *action, struct error *err)
{
    bool pause = action->verb == VERB_STOP_SCHEDULER;
    if (action->targets.count && !streq(action->targets.items[0], "scheduler"))
        return error_set(err, -EINVAL, "error: \"%s\" is no thread that can be started or stopped; only scheduler is",
                         action->targets.items[0]);
    if (peer->master->scheduler_paused == pause)
        return error_set(err, -EALREADY,
                         pause ? "scheduler thread is not running" : "scheduler thread is already running");
    peer->master->scheduler_paused = pause;
    if (!pause)
        restore_approve(peer->master);
    peer_note(peer, 0, "%s",
              !pause                  ? "scheduler has been started"
              : action->targets.count ? "scheduler thread terminated"
                                      : "sent shutdown notification to scheduler");
    return 0;
}

/* Writes common/schedd_runlog: why each job that could start does not. */
static int monitor_scheduler(struct peer *peer, UNUSED const struct action *action, struct error *err)
{
    enum { MOST_JOBS = 1000 };
    struct master *master = peer->master;
    AUTO(freep) char *path = cell_path(&master->cell, "schedd_runlog");
    AUTO(buf_free) struct buf text = { 0 };
    struct date_text date = date_format(now_usec(), DATE_LONG);
    const struct job *job;
    buf_printf(&text, "%s|-------------START-SCHEDULER-RUN-------------\n", date.text);
    for (uint32_t id = 0, count = 0; count < MOST_JOBS && (job = idmap_next(&master->jobs, &id));
         count += job->sched.ready) {
        AUTO(strv_free) struct strv reasons = { 0 };
        if (job->sched.ready)
            sched_would_fit(master->sched, job_request(job), VIEW_NOW, &reasons);
        EACH (char, reason, &reasons)
            buf_printf(&text, "%s|Job %u %s\n", date.text, id, reason);
    }
    buf_printf(&text, "%s|--------------STOP-SCHEDULER-RUN-------------\n", date.text);
    if (file_replace(AT_FDCWD, path, 0644, text.data, text.size) < 0)
        return error_errno(err, "cannot write %s", path);
    peer_note(peer, 0, "%s@%s triggers scheduler monitoring", peer->who.user, peer->who.host);
    return 0;
}

static int show_scheduler(struct peer *peer, UNUSED const struct action *action, struct error *err)
{
    if (peer->master->scheduler_paused)
        return error_set(err, -ENOENT, "no scheduling host defined");
    peer_note(peer, 0, "%s", peer->master->cell.host);
    return 0;
}

/* A waiting client goes by one more than its job's number, since the scheduler is number 1. */
static int list_clients(struct peer *peer, UNUSED const struct action *action, UNUSED struct error *err)
{
    AUTO(vec_free) struct vec waiting = watch_list_peers(peer->master);
    peer_note(peer, 0, "%8s %-15s %-25s\n--------------------------------------------------", "ID", "NAME", "HOST");
    if (!peer->master->scheduler_paused)
        peer_note(peer, 0, "%8d %-15s %-25s", 1, "scheduler", peer->master->cell.host);
    EACH (struct peer, client, &waiting)
        peer_note(peer, 0, "%8u %-15s %-25s", watch_job_of(client) + 1, "qsub", client->who.host);
    return 0;
}

static int kill_clients(struct peer *peer, const struct action *action, UNUSED struct error *err)
{
    EACH (char, name, &action->targets) {
        AUTO(vec_free) struct vec waiting = watch_list_peers(peer->master);
        bool found = streq(name, "all");
        uint32_t id = 0;
        parse_u32(name, &id);
        EACH (struct peer, client, &waiting) {
            uint32_t own = watch_job_of(client) + 1;
            if (streq(name, "all") || id == own) {
                watch_dismiss(client, "an administrator has ended this wait; the job stays");
                peer_note(peer, 0, "sent shutdown notification to event client %u", own);
                found = true;
            }
        }
        if (!found)
            peer_note(peer, 1, "no event client known with id %s to shutdown", name);
    }
    return 0;
}

static int clean_queues(struct peer *peer, const struct action *action, UNUSED struct error *err)
{
    struct master *master = peer->master;
    AUTO(strv_free) struct strv names = { 0 };
    EACH (char, pattern, &action->targets) {
        uint32_t before = names.count;
        EACH (struct instance, instance, sched_instances(master->sched))
            if (catalog_queue_matches(&master->catalog, pattern, instance->values->name, instance->node->name))
                strv_push(&names, instance->name);
        if (names.count == before)
            peer_note(peer, 1, "invalid queue \"%s\"", pattern);
    }
    MAP_EACH (struct run, run, &master->runs) {
        if (strv_contains(&names, run_instance(run)->name)) {
            free(run->record.deleted_by);
            run->record.deleted_by = xasprintf("%s@%s", peer->who.user, peer->who.host);
            run_send_wish(master, run);
            run_abandon(master, run, FAILED_AFTER_JOB, NULL);
        }
    }
    EACH (char, name, &names)
        peer_note(peer, 0, "%s@%s purged queue \"%s\"", peer->who.user, peer->who.host, name);
    return 0;
}

/* The target is a host, for its execd; or there is none, for qmaster. The note has name=value lines. */
static int ping(struct peer *peer, const struct action *action, struct error *err)
{
    const struct master *master = peer->master;
    const struct execd *execd = action->targets.count ? map_get(&master->execds, action->targets.items[0]) : NULL;
    if (action->targets.count && !(execd && execd->peer))
        return error_set(err, -ENOENT, "no execd of host \"%s\" is connected to qmaster", action->targets.items[0]);
    const struct peer *other;
    uint32_t held = 0;
    LIST_FOREACH (other, &master->holding_peers, holders)
        held += !execd || other == execd->peer;
    peer_note(peer, 0, "held=%u\nstarted=%" PRIu64 "\nclients=%u\nhost=%s", held,
              execd ? execd->started_usec : master->started_usec, execd ? 1 : master->peer_count, master->cell.host);
    return 0;
}

int handle_admin(struct peer *peer, void *message, UNUSED const struct frame *frame, struct error *err)
{
    static const struct {
        admin_verb *run;
        bool for_managers;
    } verbs[VERB_COUNT] = {
        [VERB_CLEAR_USAGE] = { clear_usage, true },
        [VERB_START_SCHEDULER] = { switch_scheduler, true },
        [VERB_STOP_SCHEDULER] = { switch_scheduler, true },
        [VERB_MONITOR_SCHEDULER] = { monitor_scheduler, true },
        [VERB_KILL_CLIENTS] = { kill_clients, true },
        [VERB_CLEAN_QUEUE] = { clean_queues, true },
        [VERB_IMPORT_USAGE] = { history_import_usage, true },
        [VERB_IMPORT_ACCOUNTING] = { history_import_accounting, true },
        [VERB_RAISE_JOB_NUMBER] = { history_raise_job_number, true },
        [VERB_SHOW_SCHEDULER] = { show_scheduler },
        [VERB_LIST_CLIENTS] = { list_clients },
        [VERB_PING] = { ping },
        [VERB_DELETE_ADVANCE] = { advances_delete },
    };
    const struct action *action = message;
    if (action->verb >= VERB_COUNT || !verbs[action->verb].run)
        return error_set(err, -EINVAL, "unknown action %u", action->verb);
    if (verbs[action->verb].for_managers && !peer_is_manager(peer))
        return error_set(err, -EPERM, "denied: \"%s\" must be manager for this operation", peer->who.user);
    if (verbs[action->verb].for_managers && !peer_is_on_admin_host(peer))
        return error_set(err, -EPERM, "denied: host \"%s\" is not an admin host", peer->who.host);
    return verbs[action->verb].run(peer, action, err);
}
