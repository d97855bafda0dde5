#include "daemon/worker.h"

#include "base/clock.h"
#include "base/log.h"

#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <sys/eventfd.h>
#include <sys/queue.h>

struct errand {
    void (*work)(void *chore), (*done)(void *chore);
    void *chore;
    STAILQ_ENTRY(errand) link;
};

struct worker {
    pthread_mutex_t lock; /* guards both lists */
    pthread_cond_t posted;
    STAILQ_HEAD(errands, errand) waiting, finished;
    int bell;
    unsigned backlog;
    struct event *rung;
};

static void *run(void *context)
{
    struct worker *worker = context;
    for (;;) {
        pthread_mutex_lock(&worker->lock);
        while (STAILQ_EMPTY(&worker->waiting))
            pthread_cond_wait(&worker->posted, &worker->lock);
        struct errand *errand = STAILQ_FIRST(&worker->waiting);
        STAILQ_REMOVE_HEAD(&worker->waiting, link);
        pthread_mutex_unlock(&worker->lock);

        errand->work(errand->chore);

        pthread_mutex_lock(&worker->lock);
        STAILQ_INSERT_TAIL(&worker->finished, errand, link);
        pthread_mutex_unlock(&worker->lock);
        if (eventfd_write(worker->bell, 1) < 0)
            abort();
    }
    return NULL;
}

static void on_bell(evutil_socket_t bell, UNUSED short what, void *context)
{
    struct worker *worker = context;
    eventfd_t rings;
    if (eventfd_read(bell, &rings) < 0)
        return;
    pthread_mutex_lock(&worker->lock);
    struct errand *errand = STAILQ_FIRST(&worker->finished);
    STAILQ_INIT(&worker->finished);
    pthread_mutex_unlock(&worker->lock);
    while (errand) {
        AUTO(freep) struct errand *current = errand;
        errand = STAILQ_NEXT(errand, link);
        worker->backlog--;
        if (current->done)
            current->done(current->chore);
    }
}

struct worker *worker_new(struct event_base *loop)
{
    struct worker *worker = xmalloc(sizeof *worker);
    *worker = (struct worker){ .lock = PTHREAD_MUTEX_INITIALIZER,
                               .posted = PTHREAD_COND_INITIALIZER,
                               .bell = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK) };
    STAILQ_INIT(&worker->waiting);
    STAILQ_INIT(&worker->finished);
    worker->rung = event_new(loop, worker->bell, EV_READ | EV_PERSIST, on_bell, worker);

    pthread_t thread;
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before); /* signals belong to the loop */
    if (worker->bell < 0 || !worker->rung || event_add(worker->rung, NULL) < 0 ||
        pthread_create(&thread, NULL, run, worker) != 0) {
        log_error("cannot start a thread");
        exit(1);
    }
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    pthread_detach(thread);
    return worker;
}

void worker_post(struct worker *worker, void (*work)(void *chore), void (*done)(void *chore), void *chore)
{
    struct errand *errand = xmalloc(sizeof *errand);
    *errand = (struct errand){ .work = work, .done = done, .chore = chore };
    worker->backlog++;
    pthread_mutex_lock(&worker->lock);
    STAILQ_INSERT_TAIL(&worker->waiting, errand, link);
    pthread_mutex_unlock(&worker->lock);
    pthread_cond_signal(&worker->posted);
}

unsigned worker_backlog(const struct worker *worker)
{
    return worker->backlog;
}

void worker_finish(struct worker *worker)
{
    while (worker->backlog)
        if (poll(&(struct pollfd){ .fd = worker->bell, .events = POLLIN }, 1, -1) > 0)
            on_bell(worker->bell, 0, worker);
}

void worker_finish_within(struct worker *worker, uint64_t patience_usec)
{
    for (uint64_t now = monotonic_usec(), end = now + patience_usec; worker->backlog && now < end;
         now = monotonic_usec())
        if (poll(&(struct pollfd){ .fd = worker->bell, .events = POLLIN }, 1, (int)((end - now) / 1000 + 1)) > 0)
            on_bell(worker->bell, 0, worker);
}
