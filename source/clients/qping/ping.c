#include "ping.h"

#include "client/aliases.h"

struct answer {
    unsigned type;
    struct vec *replies;
    struct error *err;
    bool is_refused;
};

static bool keep(unsigned type, void *message, void *context)
{
    struct answer *answer = context;
    const struct note *note = message;
    if (type == MSG_NOTE && note->status) {
        error_format(answer->err, 1, "%s", text_or(note->text, ""));
        answer->is_refused = true;
    } else if (type == answer->type) {
        message_keep(answer->replies, type, message);
    }
    return true;
}

int ask(struct session *session, unsigned type, const void *request, unsigned reply_type, struct vec *ret,
        struct error *err)
{
    struct answer answer = { reply_type, ret, err };
    return session_call(session, type, request, keep, &answer, err) < 0 ? -EIO : answer.is_refused ? -EPERM : 0;
}

void pong_free(struct pong *pong)
{
    free(pong->host);
}

static uint64_t fact(const struct strv *facts, const char *name)
{
    return strtoull(text_or(pairs_get(facts, name), "0"), NULL, 10);
}

int ping(struct session *session, const struct endpoint *endpoint, struct pong *ret, struct error *err)
{
    AUTO(action_clear) struct action action = { .verb = VERB_PING };
    AUTO(strv_free) struct strv facts = { 0 };
    AUTO(freep) char *host = endpoint->host ? host_find(&session->cell, endpoint->host) : NULL;
    struct vec notes = { 0 };
    if (!endpoint->is_master)
        strv_push(&action.targets, host);
    int rc = ask(session, MSG_ADMIN, &action, MSG_NOTE, &notes, err);
    EACH (struct note, note, &notes)
        strv_split(&facts, text_or(note->text, ""), "\n");
    messages_free(&notes, MSG_NOTE);
    if (rc < 0)
        return rc;
    const char *master = text_or(pairs_get(&facts, "host"), "?");
    if (endpoint->is_master && host &&
        ((!streq(host, master) && !streq(host, "localhost")) ||
         strtoul(endpoint->port, NULL, 10) != session->cell.qmaster_port))
        return error_set(err, -ENOENT, "endpoint %s/qmaster/1 at port %s: this cell's qmaster is on %s, port %u",
                         endpoint->host, endpoint->port, master, session->cell.qmaster_port);
    *ret = (struct pong){ xstrdup(text_or(host, master)), fact(&facts, "started"), (uint32_t)fact(&facts, "held"),
                          (uint32_t)fact(&facts, "clients") };
    return 0;
}
