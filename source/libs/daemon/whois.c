#include "daemon/whois.h"

#include "base/clock.h"
#include "base/map.h"
#include "base/text.h"

#include <grp.h>
#include <pwd.h>
#include <sys/socket.h>

#define CACHE_USEC (60 * USEC_PER_SEC)
#define CACHE_MOST_ENTRIES 4096
#define FIRST_GROUP 2 /* in a list of numbers, after the uid and the gid */

struct whois {
    struct worker *worker;
    char *host;
    struct map cache; /* from such a list to its identity */
    uint64_t cache_usec;
};

struct question {
    struct whois *whois;
    struct ids numbers;
    struct identity *who;
    whois_answer *done;
    void *context;
};

struct whois *whois_new(struct event_base *loop, const char *host)
{
    struct whois *whois = xmalloc(sizeof *whois);
    *whois = (struct whois){ .worker = worker_new(loop), .host = xstrdup(host) };
    return whois;
}

static int read_numbers(int fd, struct ids *ret)
{
    struct ucred peer;
    socklen_t size = 0;
    if (getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){ sizeof peer }) < 0 ||
        (getsockopt(fd, SOL_SOCKET, SO_PEERGROUPS, NULL, &size) < 0 && errno != ERANGE))
        return -errno;
    AUTO(freep) gid_t *groups = xmalloc(size);
    if (size && getsockopt(fd, SOL_SOCKET, SO_PEERGROUPS, groups, &size) < 0)
        return -errno;
    ids_push(ret, peer.uid);
    ids_push(ret, peer.gid);
    for (size_t i = 0; i < size / sizeof(gid_t); i++)
        ids_push(ret, groups[i]);
    return 0;
}

/* Only this thread asks NSS for users and groups once a daemon serves, so the plain calls are safe. */
static void look_up(void *chore)
{
    struct question *question = chore;
    struct identity *who = question->who = object_new(&identity_type);
    who->uid = question->numbers.items[0];
    who->gid = question->numbers.items[1];
    who->host = xstrdup(question->whois->host);
    const struct passwd *user = getpwuid(who->uid);
    who->user = user ? xstrdup(user->pw_name) : NULL;
    const struct group *group = getgrgid(who->gid);
    who->group = group ? xstrdup(group->gr_name) : xasprintf("%u", who->gid);
    for (uint32_t i = FIRST_GROUP; i < question->numbers.count; i++)
        if (question->numbers.items[i] != who->gid && (group = getgrgid(question->numbers.items[i])))
            strv_push(&who->groups, group->gr_name);
}

static void answer(void *chore)
{
    AUTO(freep) struct question *question = chore;
    AUTO(identity_freep) struct identity *who = question->who;
    AUTO(freep) char *failure = xasprintf("user id %u has no name on host \"%s\"", who->uid, who->host);
    question->done(who->user ? who : NULL, failure, question->context);
    if (who->user)
        who = map_put_bytes(&question->whois->cache, question->numbers.items,
                            question->numbers.count * sizeof(uint32_t), who);
    ids_free(&question->numbers);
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

void whois_ask(struct whois *whois, int fd, whois_answer *done, void *context)
{
    AUTO(ids_free) struct ids numbers = { 0 };
    if (read_numbers(fd, &numbers) < 0)
        done(NULL, "the kernel does not say who is asking", context);
    else
        whois_ask_numbers(whois, &numbers, done, context);
}

void whois_ask_numbers(struct whois *whois, const struct ids *numbers, whois_answer *done, void *context)
{
    expire(whois);
    const struct identity *known = map_get_bytes(&whois->cache, numbers->items, numbers->count * sizeof(uint32_t));
    if (known) {
        done(known, NULL, context);
        return;
    }
    struct question *question = xmalloc(sizeof *question);
    *question = (struct question){ .whois = whois, .done = done, .context = context };
    for (uint32_t i = 0; i < numbers->count; i++)
        ids_push(&question->numbers, numbers->items[i]);
    worker_post(whois->worker, look_up, answer, question);
}
