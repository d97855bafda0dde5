#include "client/attach.h"

#include "client/dialect/dialect.h"
#include "client/submit.h"

static bool on_answer(unsigned type, void *message, void *context)
{
    struct attach_answer *answer = context;
    if (type != MSG_ATTACHED)
        return false;
    *answer = *(struct attach_answer *)message;
    *(struct attach_answer *)message = (struct attach_answer){ 0 };
    return true;
}

char *attach_answer_name(const struct attach_answer *answer)
{
    return !answer->job ? NULL : xasprintf(answer->task ? "%u.%u" : "%u", answer->job, answer->task);
}

static int explain(const struct attach_request *request, const struct attach_answer *answer, struct error *err)
{
    AUTO(freep) char *name = attach_answer_name(answer);
    AUTO(reason_clear) struct reason reason = reason_make(answer->refusal, "%s%s%s", text_or(name, request->target),
                                                          text_or(answer->host, ""), text_or(answer->detail, ""));
    AUTO(freep) char *words = dialect_words(&reason);
    return error_set(err, -EPERM, "%s: %s", program_invocation_short_name, words);
}

/* A port that nobody calls at is closed again, so it is safe to ask twice. */
int attach_ask(struct session *session, struct attach_request *request, bool is_repeat, struct attach_answer *ret,
               struct error *err)
{
    uint64_t outage_usec = 0;
    int rc;
    for (struct backoff backoff = { 1000 };; backoff_sleep(&backoff)) {
        buf_resize(&request->key, 0);
        random_fill(buf_reserve(&request->key, STREAM_KEY_BYTES), STREAM_KEY_BYTES);
        buf_resize(&request->key, STREAM_KEY_BYTES);
        attach_answer_clear(ret);
        rc = session_call(session, MSG_ATTACH, request, on_answer, ret, err);
        if (rc == -ECONNRESET || !outage_usec)
            outage_usec = monotonic_usec();
        is_repeat |= rc == -ECONNRESET;
        if (!is_outage(rc) || !is_repeat || monotonic_usec() - outage_usec > SUBMIT_RETRY_USEC)
            break;
    }
    session_disconnect(session);
    if (rc < 0 || ret->refusal)
        return rc < 0 ? rc : explain(request, ret, err);
    return ret->port && ret->host ? 0 : error_set(err, -EIO, "%s", ""); /* qmaster has said why */
}
