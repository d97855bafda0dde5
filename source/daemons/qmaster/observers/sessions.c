#include "observers/sessions.h"

#include "observers/clients.h"

struct listener {
    struct peer *peer;
    char *session;
    const struct ended *next; /* the first that it has yet to get */
    bool waiting;             /* its request is open */
    bool in_doubt;            /* it may have missed an ending, so a roll call is due */
};

static void call_roll(struct listener *listener)
{
    struct peer *peer = listener->peer;
    const struct job *job;
    for (uint32_t id = 0; (job = core_next_of_session(peer->master->core, peer->who.user, listener->session, &id));) {
        AUTO(ranges_free) struct ranges tasks = { 0 };
        AUTO(buf_free) struct buf text = { 0 };
        if (job_is_array(job)) {
            taskset_select(&job->tasks, ALL_TASKS, 0, 0, &tasks);
            ranges_format_tasks(&tasks, &text);
        }
        peer_send(peer, MSG_PRESENT, &(struct presence){ id, text.data });
    }
    peer_send(peer, MSG_PRESENT, &(struct presence){ 0 });
    listener->in_doubt = false;
}

/* One slice. The client's next request gets the rest, so one that is slow costs no memory. */
static void send_news(struct listener *listener)
{
    for (const struct ended *ended; (ended = listener->next) && !peer_is_full(listener->peer);) {
        peer_send(listener->peer, MSG_ENDING,
                  &(struct ending){ ended->job, ended->kind, ended->tasks, ended->submitted_usec, ended->priority,
                                    ended->deleted, ended->report });
        listener->next = TAILQ_NEXT(ended, of_session);
    }
}

static void hear(struct listener *listener, const struct core_event *event)
{
    if (event->kind == CORE_OUTCOME_REAPED && listener->next == event->ended) {
        listener->next = TAILQ_NEXT(event->ended, of_session);
        listener->in_doubt = true;
    } else if (event->kind == CORE_OUTCOME_NOTED) {
        listener->next = listener->next ? listener->next : event->ended;
        if (listener->waiting) {
            listener->waiting = false;
            send_news(listener);
            peer_finish(listener->peer);
        }
    }
}

void sessions_observe(struct master *master, const struct core_event *event)
{
    const struct ended *ended = event->ended;
    const struct vec *listeners = ended && ended->session ? map_get(&master->listeners, ended->owner) : NULL;
    if (listeners)
        EACH (struct listener, listener, listeners)
            if (streq(listener->session, ended->session))
                hear(listener, event);
}

static struct listener *listener_new(struct peer *peer, const char *session)
{
    struct master *master = peer->master;
    struct listener *listener = xmalloc(sizeof *listener);
    *listener = (struct listener){ peer, xstrdup(session), core_first_unreaped(master->core, peer->who.user, session),
                                   .in_doubt = true };
    if (!map_get(&master->listeners, peer->who.user))
        map_put(&master->listeners, peer->who.user, xcalloc(1, sizeof(struct vec)));
    vec_push(map_get(&master->listeners, peer->who.user), listener);
    return listener;
}

bool listener_leave(struct peer *peer)
{
    AUTO(freep) struct listener *listener = TAKE(peer->listener);
    struct vec *listeners = map_get(&peer->master->listeners, peer->who.user);
    vec_remove(listeners, listener);
    if (listeners->count == 0) {
        vec_free(listeners);
        free(map_remove(&peer->master->listeners, peer->who.user));
    }
    free(listener->session);
    return listener->waiting;
}

int handle_session(struct peer *peer, void *message, UNUSED const struct frame *frame, struct error *err)
{
    const struct session_request *request = message;
    const struct ids *forget = &request->forget;
    if (!session_name_is_valid(request->name))
        return error_refuse(err, REPLY_BAD_SESSION_NAME, "%d", SESSION_MOST_NAME_BYTES);
    if (peer->listener && !streq(peer->listener->session, request->name))
        listener_leave(peer);
    for (uint32_t i = 0; i + 1 < forget->count; i += 2)
        core_reap(peer->master->core, peer->who.user, request->name, forget->items[i], forget->items[i + 1]);
    if (!request->listen)
        return 0;
    if (client_enroll(peer, "drmaa", err) < 0)
        return -ESHUTDOWN;
    struct listener *listener = peer->listener ? peer->listener : (peer->listener = listener_new(peer, request->name));
    listener->waiting = !listener->next && !listener->in_doubt;
    send_news(listener);
    if (!listener->next && listener->in_doubt)
        call_roll(listener);
    return listener->waiting ? REQUEST_CONTINUES : 0;
}
