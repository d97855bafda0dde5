#include "watch.h"

#include "actions.h"
#include "requests.h"

#define KEEP_USEC (600 * USEC_PER_SEC)
#define ABSENCE_USEC (10 * USEC_PER_SEC) /* of the client of an interactive job that waits */
#define RETURN_USEC (20 * USEC_PER_SEC)  /* that much more after a restart, for its relay to find us */

struct watch {
    uint32_t job;
    struct vec outcomes, peers;
    uint64_t changed_usec; /* on the monotonic clock */
};

static struct watch *watch_find(const struct master *master, uint32_t job)
{
    return map_get_bytes(&master->watches, &job, sizeof job);
}

static struct watch *watch_get(struct master *master, uint32_t job)
{
    struct watch *watch = watch_find(master, job);
    if (!watch) {
        watch = xcalloc(1, sizeof *watch);
        watch->job = job;
        map_put_bytes(&master->watches, &job, sizeof job, watch);
    }
    watch->changed_usec = monotonic_usec();
    return watch;
}

static struct spool_key key_of(const struct watch *watch, uint32_t index)
{
    struct spool_key key = number_key(TABLE_OUTCOME, watch->job);
    spool_key_add_number(&key, index);
    return key;
}

void watch_report(struct master *master, const struct job *job, enum outcome_kind kind, const struct ranges *tasks,
                  uint32_t code, const char *reason)
{
    if (!job->watched)
        return;
    struct watch *watch = watch_get(master, job_id(job));
    struct outcome *outcome = xmalloc(sizeof *outcome);
    *outcome = (struct outcome){ .kind = kind, .code = code, .reason = xstrdup(reason) };
    if (tasks && job_is_array(job)) {
        struct buf text = { 0 };
        ranges_format_tasks(tasks, &text);
        outcome->tasks = buf_take(&text);
    }
    struct spool_key key = key_of(watch, watch->outcomes.count);
    store_put(master, &key, &outcome_type, outcome);
    vec_push(&watch->outcomes, outcome);
    EACH (struct peer, peer, &watch->peers)
        peer_send(peer, MSG_OUTCOME, outcome);
}

static bool is_settled(const struct job *job)
{
    for (uint32_t i = 0; job && i < job->tasks.count; i++)
        if (!(job->tasks.spans[i].state & TASK_ERROR))
            return false;
    return true;
}

void watch_update(struct master *master, const struct job *job)
{
    struct watch *watch = watch_find(master, job_id(job));
    if (!watch || !is_settled(job))
        return;
    EACH (struct peer, peer, &watch->peers) {
        peer->watch = NULL;
        peer_finish(peer);
    }
    vec_free(&watch->peers);
}

static void send_address(struct peer *peer, const struct run *run)
{
    AUTO(job_spec_clear) struct job_spec spec = { 0 };
    const struct config *config = execd_config(peer->master, run->execd);
    job_unpack(run->job, false, &spec);
    peer_send(peer, MSG_STREAM,
              &(struct stream_address){ run->execd->host, run->execd->address, run->port,
                                        (char *)config_daemon_for(config, spec.interaction) });
}

void watch_send_address(struct master *master, const struct run *run)
{
    EACH (struct peer, peer, &watch_get(master, run->record.job)->peers)
        send_address(peer, run);
}

void watch_leave(struct peer *peer)
{
    vec_remove(&peer->watch->peers, peer);
    peer->watch->changed_usec = monotonic_usec();
}

struct vec watch_list_peers(const struct master *master)
{
    struct vec peers = { 0 };
    MAP_EACH (const struct watch, watch, &master->watches)
        EACH (struct peer, peer, &watch->peers)
            vec_push(&peers, peer);
    return peers;
}

uint32_t watch_job_of(const struct peer *peer)
{
    return peer->watch->job;
}

void watch_dismiss(struct peer *peer, const char *reason)
{
    watch_leave(peer);
    peer->watch = NULL;
    peer_note(peer, 1, "%s", reason);
    peer_finish(peer);
}

int handle_watch(struct peer *peer, void *message, UNUSED const struct frame *frame, struct error *err)
{
    const struct watch_request *request = message;
    const struct job *job = job_find(peer->master, request->job);
    if (!watch_find(peer->master, request->job) && !(job && job->watched))
        return error_set(err, -ENOENT, "the end of job %u is no longer known; see qacct -j %u", request->job,
                         request->job);
    struct watch *watch = watch_get(peer->master, request->job);
    for (uint32_t i = request->seen; i < watch->outcomes.count; i++)
        peer_send(peer, MSG_OUTCOME, watch->outcomes.items[i]);
    if (job && job->run_count && LIST_FIRST(&job->runs)->port)
        send_address(peer, LIST_FIRST(&job->runs));
    if (is_settled(job))
        return 0;
    peer->watch = watch;
    vec_push(&watch->peers, peer);
    return REQUEST_CONTINUES;
}

static int read_outcome(const struct spool_key *key, const void *data, size_t size, void *master, struct error *err)
{
    AUTO(outcome_freep) struct outcome *outcome = object_new(&outcome_type);
    if (object_unpack(&outcome_type, outcome, data, size, err) < 0)
        return -EBADMSG;
    vec_push(&watch_get(master, (uint32_t)spool_key_number(key, 1))->outcomes, TAKE(outcome));
    return 0;
}

int watches_load(struct master *master, struct error *err)
{
    const struct job *job;
    if (store_scan(master, TABLE_OUTCOME, read_outcome, err) < 0)
        return -EIO;
    for (uint32_t id = 0; (job = idmap_next(&master->jobs, &id));)
        if (job->interactive)
            watch_get(master, id)->changed_usec += RETURN_USEC;
    return 0;
}

void watches_expire(struct master *master)
{
    uint64_t now = monotonic_usec();
    MAP_EACH (struct watch, watch, &master->watches) {
        struct job *job = job_find(master, watch->job);
        if (job && job->interactive && job->run_count == 0 && watch->peers.count == 0 &&
            now > watch->changed_usec + ABSENCE_USEC)
            job_delete(master, job, "qmaster", "its client has gone");
        if (job || now < watch->changed_usec + KEEP_USEC)
            continue;
        for (uint32_t i = 0; i < watch->outcomes.count; i++) {
            struct spool_key key = key_of(watch, i);
            store_remove(master, &key);
            object_free(&outcome_type, watch->outcomes.items[i]);
        }
        map_remove_bytes(&master->watches, &watch->job, sizeof watch->job);
        vec_free(&watch->outcomes);
        free(watch);
    }
}
