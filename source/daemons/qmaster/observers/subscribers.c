#include "observers/subscribers.h"

#include "observers/clients.h"

#define MOST_BACKLOG_BYTES (8 * MIB) /* of one subscriber: about 150,000 events */
#define MOST_SUBSCRIBERS_A_USER 8

struct subscriber {
    struct peer *peer;
    struct buf backlog; /* frames */
    bool waiting, overflowed;
};

static struct job_event event_now(const struct master *master, enum job_event_kind kind)
{
    struct core_totals totals = core_totals(master->core);
    return (struct job_event){ .kind = kind,
                               .run_count = totals.runs,
                               .job_count = totals.jobs,
                               .usec = now_usec(),
                               .number = totals.last_event };
}

static void post(struct master *master, enum job_event_kind kind, const struct job *job, struct range tasks)
{

    struct job_event event = event_now(master, kind);
    event.job = job_id(job);
    event.first = tasks.first;
    event.last = tasks.last;
    event.step = tasks.step;
    event.job_count -= kind == EVENT_JOB_END;
    event.project = kind == EVENT_JOB_ADD ? job_request(job)->project : NULL;
    EACH (struct subscriber, subscriber, &master->subscribers) {
        if (subscriber->waiting) {
            subscriber->waiting = false;
            peer_send(subscriber->peer, MSG_EVENT, &event);
            peer_finish(subscriber->peer);
        } else if (subscriber->backlog.size < MOST_BACKLOG_BYTES) {
            frame_encode(&subscriber->backlog, MSG_EVENT, &event, 0);
        } else {
            subscriber->overflowed = true;
        }
    }
}

void subscribers_observe(struct master *master, const struct core_event *event)
{
    if (master->subscribers.count == 0)
        return;
    if (event->kind == CORE_JOB_ADDED)
        post(master, EVENT_JOB_ADD, event->job, event->tasks);
    else if (event->kind == CORE_RUN_ORDERED)
        post(master, EVENT_TASK_START, event->job, event->tasks);
    else if (event->kind == CORE_TASKS_ENDED)
        post(master, event->job->tasks.page_count ? EVENT_TASK_END : EVENT_JOB_END, event->job, event->tasks);
}

bool subscriber_leave(struct peer *peer)
{
    AUTO(freep) struct subscriber *subscriber = TAKE(peer->subscriber);
    vec_remove(&peer->master->subscribers, subscriber);
    buf_free(&subscriber->backlog);
    return subscriber->waiting;
}

int handle_subscribe(struct peer *peer, UNUSED void *message, UNUSED const struct frame *frame, struct error *err)
{
    struct subscriber *subscriber = peer->subscriber;
    unsigned others = 0;
    EACH (struct subscriber, other, &peer->master->subscribers)
        others += other != subscriber && streq(other->peer->who.user, peer->who.user);
    if (others >= MOST_SUBSCRIBERS_A_USER)
        return error_refuse(err, REPLY_TOO_MANY_SUBSCRIBERS, "%d", MOST_SUBSCRIBERS_A_USER);
    if (client_enroll(peer, "qevent", err) < 0)
        return -ESHUTDOWN;
    struct job_event last = event_now(peer->master, subscriber && subscriber->overflowed ? EVENT_OVERFLOW : EVENT_NONE);
    if (!subscriber) {
        subscriber = peer->subscriber = xcalloc(1, sizeof *subscriber);
        subscriber->peer = peer;
        vec_push(&peer->master->subscribers, subscriber);
    } else if (subscriber->backlog.size == 0) {
        subscriber->waiting = true;
        return REQUEST_CONTINUES;
    } else if (evbuffer_add(peer->open, subscriber->backlog.data, subscriber->backlog.size) < 0) {
        abort(); /* out of memory */
    }
    buf_free(&subscriber->backlog);
    subscriber->overflowed = false;
    peer_send(peer, MSG_EVENT, &last);
    return 0;
}
