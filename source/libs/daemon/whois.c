#include "daemon/whois.h"

#include "base/clock.h"
#include "base/map.h"
#include "base/nss.h"
#include "base/text.h"
#include "daemon/service.h"
#include "daemon/tracking.h"
#include "daemon/worker.h"

#include <sys/socket.h>

#define CACHE_USEC (60 * USEC_PER_SEC)
#define CACHE_MOST_ENTRIES 4096
#define PATIENCE_SECONDS 60
#define MOST_LANES 256
#define MOST_WAITERS 4096 /* in a lane */
/* Each waiter holds a descriptor, and so does each lane. */
#define FILES_DIVISOR 4

/* A question is a list of numbers. One by name has its characters in the place of groups, and their hash as the uid. */
enum { AT_KIND, AT_UID, AT_GID, AT_GROUPS };
enum question_kind { OF_PEER, OF_GUEST, BY_NAME };

/* A thread, which serves one user for as long as they have questions. */
struct lane {
    struct worker *worker;
    uid_t uid;
    unsigned waiters;
};

struct whois {
    struct event_base *loop;
    const struct cell *cell;
    bool with_homes;
    struct vec lanes;
    struct map open;  /* questions, by their numbers */
    struct map cache; /* identities that lack no name, by the same */
    uint64_t cache_usec;
    struct map primary_names; /* by gid, as they last were */
};

struct waiter {
    whois_answer *done;
    void *context;
};

struct question {
    struct whois *whois;
    struct ids numbers;
    struct lane *lane;
    struct vec waiters;
    struct event *deadline;

    /* The worker's. */
    struct identity *who;
    struct error err;
    int rc;
};

struct whois *whois_new(struct event_base *loop, const struct cell *cell)
{
    struct whois *whois = xmalloc(sizeof *whois);
    *whois = (struct whois){ .loop = loop, .cell = cell };
    return whois;
}

void whois_add_homes(struct whois *whois)
{
    whois->with_homes = true;
}

static size_t size_of(const struct ids *numbers)
{
    return numbers->count * sizeof *numbers->items;
}

static void name_groups(const struct cell *cell, const struct ids *groups, struct identity *who)
{
    for (uint32_t i = 0; i < groups->count; i++) {
        gid_t gid = groups->items[i];
        char *name;
        if (gid == who->gid)
            continue;
        if (nss_group_name(gid, &name) == 0)
            strv_push_owned(&who->groups, name);
        else if (!tracking_is_marked(cell, gid))
            ids_add(&who->unnamed, gid);
    }
}

static void name_groups_of_guest(const struct cell *cell, const struct ids *claimed, struct identity *who)
{
    AUTO(ids_free) struct ids listed = { 0 };
    nss_groups_of(who->user, who->gid, &listed);
    name_groups(cell, &listed, who);
    for (uint32_t i = 0; i < claimed->count; i++) {
        AUTO(freep) char *name = NULL;
        if (!ids_contain(&listed, claimed->items[i]) && nss_group_name(claimed->items[i], &name) < 0)
            ids_add(&who->unlisted, claimed->items[i]);
    }
}

static int name_all(const struct cell *cell, const struct ids *numbers, struct identity *who, struct error *err)
{
    struct ids groups = { numbers->items + AT_GROUPS, numbers->count - AT_GROUPS };
    int rc = nss_user_name(who->uid, &who->user);
    if (rc == -ENOENT)
        return error_set(err, rc, "user id %u has no name on host \"%s\"", who->uid, who->host);
    if (rc < 0)
        return error_set(err, rc, "cannot look up user id %u on host \"%s\": %s", who->uid, who->host, strerror(-rc));
    if ((rc = nss_group_name(who->gid, &who->group)) == -ENOENT)
        ids_add(&who->unnamed, who->gid);
    else if (rc < 0)
        return error_set(err, rc, "cannot look up group id %u on host \"%s\": %s", who->gid, who->host, strerror(-rc));
    (numbers->items[AT_KIND] != OF_PEER ? name_groups_of_guest : name_groups)(cell, &groups, who);
    return 0;
}

static int find_by_name(const struct cell *cell, const struct ids *numbers, struct identity *who, struct error *err)
{
    AUTO(buf_free) struct buf name = { 0 };
    for (uint32_t i = AT_GROUPS; i < numbers->count; i++)
        buf_putc(&name, (char)numbers->items[i]);
    int rc = nss_user_ids(buf_text(&name), &who->uid, &who->gid);
    if (rc < 0 && rc != -ENOENT)
        return error_set(err, rc, "cannot look up \"%s\" on host \"%s\": %s", name.data, who->host, strerror(-rc));
    return rc < 0 ? 0 : name_all(cell, &(struct ids){ numbers->items, AT_GROUPS }, who, err);
}

static void look_up(void *chore)
{
    struct question *question = chore;
    struct identity *who = question->who = object_new(&identity_type);
    who->uid = question->numbers.items[AT_UID];
    who->gid = question->numbers.items[AT_GID];
    who->host = xstrdup(question->whois->cell->host);
    question->rc = (question->numbers.items[AT_KIND] == BY_NAME ? find_by_name : name_all)(
        question->whois->cell, &question->numbers, who, &question->err);
    if (question->rc == 0 && question->whois->with_homes)
        nss_home(NULL, who->uid, &who->home);
}

static void tell_waiters(struct question *question, const struct identity *who, const char *failure)
{
    AUTO(vec_free) struct vec waiters = question->waiters;
    question->waiters = (struct vec){ 0 };
    question->lane->waiters -= waiters.count;
    EACH (struct waiter, waiter, &waiters) {
        waiter->done(who, failure, waiter->context);
        free(waiter);
    }
}

/* A job is accounted to its primary group, which therefore keeps its name through an outage. */
static void settle_primary_name(struct whois *whois, struct identity *who)
{
    const char *last = map_get_bytes(&whois->primary_names, &who->gid, sizeof who->gid);
    if (who->group)
        free(map_put_bytes(&whois->primary_names, &who->gid, sizeof who->gid, xstrdup(who->group)));
    else
        who->group = last ? xstrdup(last) : xasprintf("%u", who->gid);
}

static void answer(void *chore)
{
    AUTO(freep) struct question *question = chore;
    AUTO(ids_free) struct ids numbers = question->numbers;
    AUTO(identity_freep) struct identity *who = question->who;
    struct whois *whois = question->whois;
    map_remove_bytes(&whois->open, numbers.items, size_of(&numbers));
    event_free(question->deadline);
    if (question->rc < 0) {
        tell_waiters(question, NULL, question->err.text);
        return;
    }
    if (who->user)
        settle_primary_name(whois, who);
    tell_waiters(question, who, NULL);
    if (who->user && who->unnamed.count == 0 && who->unlisted.count == 0)
        who = map_put_bytes(&whois->cache, numbers.items, size_of(&numbers), who);
}

/* The look-up cannot be called off. Whoever asks next waits for it again. */
static void on_deadline(UNUSED evutil_socket_t fd, UNUSED short what, void *context)
{
    struct question *question = context;
    const uint32_t *numbers = question->numbers.items;
    AUTO(freep) char *whom = numbers[AT_KIND] == BY_NAME ? xstrdup("a user") : xasprintf("user id %u", numbers[AT_UID]);
    AUTO(freep) char *failure = xasprintf("the name service of host \"%s\" has not answered for %s in %d s",
                                          question->whois->cell->host, whom, PATIENCE_SECONDS);
    tell_waiters(question, NULL, failure);
}

static void expire(struct whois *whois)
{
    uint64_t now = monotonic_usec();
    if (now < whois->cache_usec + CACHE_USEC && map_count(&whois->cache) < CACHE_MOST_ENTRIES)
        return;
    MAP_EACH (struct identity, who, &whois->cache)
        object_free(&identity_type, who);
    map_free(&whois->cache);
    whois->cache_usec = now;
}

/* Once there may be no more lanes, users share the shortest. */
static struct lane *lane_for(struct whois *whois, uid_t uid)
{
    struct lane *shortest = NULL;
    EACH (struct lane, lane, &whois->lanes) {
        if (lane->uid == uid)
            return lane;
        if (!shortest || worker_backlog(lane->worker) < worker_backlog(shortest->worker))
            shortest = lane;
    }
    if (!shortest || (worker_backlog(shortest->worker) &&
                      whois->lanes.count < service_share_of_files(MOST_LANES, 4 * FILES_DIVISOR))) {
        *(shortest = xmalloc(sizeof *shortest)) = (struct lane){ worker_new(whois->loop) };
        vec_push(&whois->lanes, shortest);
    }
    if (worker_backlog(shortest->worker) == 0)
        shortest->uid = uid;
    return shortest;
}

static struct question *question_post(struct whois *whois, struct lane *lane, struct ids *numbers)
{
    struct question *question = xmalloc(sizeof *question);
    *question = (struct question){ whois, *numbers, lane, .deadline = timer_new(whois->loop, on_deadline, question) };
    map_put_bytes(&whois->open, numbers->items, size_of(numbers), question);
    *numbers = (struct ids){ 0 };
    worker_post(lane->worker, look_up, answer, question);
    return question;
}

static void ask(struct whois *whois, enum question_kind kind, const struct ucred *user, const struct ids *groups,
                struct waiter waiter)
{
    AUTO(ids_free) struct ids numbers = { 0 };
    ids_push(&numbers, kind);
    ids_push(&numbers, user->uid);
    ids_push(&numbers, user->gid);
    for (uint32_t i = 0; i < groups->count; i++)
        ids_push(&numbers, groups->items[i]);
    expire(whois);
    const struct identity *known = map_get_bytes(&whois->cache, numbers.items, size_of(&numbers));
    if (known) {
        waiter.done(known, NULL, waiter.context);
        return;
    }
    struct question *question = map_get_bytes(&whois->open, numbers.items, size_of(&numbers));
    struct lane *lane = question ? question->lane : lane_for(whois, user->uid);
    if (MAX(lane->waiters, question ? 0 : worker_backlog(lane->worker)) >=
        service_share_of_files(MOST_WAITERS, FILES_DIVISOR)) {
        waiter.done(NULL, "too many of your commands wait for the name service", waiter.context);
        return;
    }
    if (!question)
        question = question_post(whois, lane, &numbers);
    if (question->waiters.count == 0)
        timer_start(question->deadline, PATIENCE_SECONDS * USEC_PER_SEC);
    vec_push(&question->waiters, memcpy(xmalloc(sizeof waiter), &waiter, sizeof waiter));
    lane->waiters++;
}

void whois_ask(struct whois *whois, int fd, whois_answer *done, void *context)
{
    struct ucred peer;
    socklen_t size = 0;
    bool known = getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){ sizeof peer }) == 0 &&
                 (getsockopt(fd, SOL_SOCKET, SO_PEERGROUPS, NULL, &size) == 0 || errno == ERANGE);
    AUTO(freep) gid_t *groups = xmalloc(size);
    if (!known || (size && getsockopt(fd, SOL_SOCKET, SO_PEERGROUPS, groups, &size) < 0))
        done(NULL, "the kernel does not say who is asking", context);
    else
        ask(whois, OF_PEER, &peer, &(struct ids){ groups, (uint32_t)(size / sizeof *groups) },
            (struct waiter){ done, context });
}

void whois_ask_guest(struct whois *whois, uid_t uid, gid_t gid, const struct ids *claimed, whois_answer *done,
                     void *context)
{
    ask(whois, OF_GUEST, &(struct ucred){ .uid = uid, .gid = gid }, claimed, (struct waiter){ done, context });
}

void whois_ask_by_name(struct whois *whois, const char *user, whois_answer *done, void *context)
{
    AUTO(ids_free) struct ids characters = { 0 };
    uid_t hash = 0;
    for (const char *at = user; *at; at++) {
        ids_push(&characters, (unsigned char)*at);
        hash = 31 * hash + (unsigned char)*at;
    }
    ask(whois, BY_NAME, &(struct ucred){ .uid = hash }, &characters, (struct waiter){ done, context });
}

void whois_own_groups(struct ids *out)
{
    int count = getgroups(0, NULL);
    AUTO(freep) gid_t *groups = xcalloc((size_t)MAX(count, 1), sizeof *groups);
    count = getgroups(count, groups);
    for (int i = 0; i < count; i++)
        ids_add(out, groups[i]);
}
