#include "daemon/follow.h"

#include "base/clock.h"
#include "daemon/service.h"

struct follower {
    const struct cell *cell;
    struct worker *worker;
    struct event *timer;
    master_named *named;
    void *context;
    char *found;
};

static void look(void *chore)
{
    struct follower *follower = chore;
    cell_master_host(follower->cell, &follower->found, &(struct error){ 0 }); /* no news is no move */
}

static void looked(void *chore)
{
    struct follower *follower = chore;
    AUTO(freep) char *found = TAKE(follower->found);
    timer_start(follower->timer, CELL_FOLLOW_SECONDS * USEC_PER_SEC);
    if (found)
        follower->named(found, follower->context);
}

static void on_due(UNUSED evutil_socket_t fd, UNUSED short what, void *context)
{
    worker_post(((struct follower *)context)->worker, look, looked, context);
}

void master_follow(const struct cell *cell, struct event_base *loop, struct worker *worker, master_named *named,
                   void *context)
{
    struct follower *follower = xmalloc(sizeof *follower);
    *follower = (struct follower){ cell, worker, timer_new(loop, on_due, follower), named, context, NULL };
    timer_start(follower->timer, CELL_FOLLOW_SECONDS * USEC_PER_SEC);
}
