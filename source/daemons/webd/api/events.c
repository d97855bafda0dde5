/* Server-sent events. It asks qmaster twice a second for what is new, so a busy cluster costs no more requests. */
#include "api/api.h"
#include "client/markup.h"

#define PAUSE_USEC 500000
#define HEARTBEAT_USEC (10 * USEC_PER_SEC)

struct follower {
    struct journal_request request;
    struct buf text;
    unsigned count; /* of the last answer */
};

static void format_event(const struct journal_entry *entry, struct buf *out)
{
    static const char *const names[JOURNAL_KINDS + 1] = { NULL,           "gap",           "job_submitted",
                                                          "task_started", "task_ended",    "job_ended",
                                                          "job_changed",  "queue_changed", "config_changed",
                                                          "other" };
    const char *kind = names[MIN(entry->kind, JOURNAL_KINDS)];
    bool has_outcome = entry->kind == JOURNAL_TASK_ENDED || entry->kind == JOURNAL_JOB_ENDED;
    struct json_writer json = { .out = out, .is_one_line = true };
    AUTO(buf_free) struct buf tasks = { 0 };
    if (entry->step)
        ranges_format_tasks(&(struct ranges){ &(struct range){ entry->first, entry->last, entry->step }, 1 }, &tasks);
    buf_printf(out, "id: %" PRIu64 "\nevent: %s\ndata: ", entry->number, kind);
    json_open(&json, NULL, '{');
    json_put_integer(&json, "number", (int64_t)entry->number);
    json_put_time(&json, "time", entry->usec);
    json_put_text(&json, "kind", kind);
    if (entry->job)
        json_put_integer(&json, "job", entry->job);
    else
        json_put_text(&json, "job", NULL);
    json_put_text(&json, "tasks", tasks.data);
    json_put_text(&json, "owner", entry->job ? entry->name : NULL);
    json_put_text(&json, "outcome", has_outcome ? end_state_name(entry->outcome) : NULL);
    json_put_text(&json, "object", entry->job ? NULL : entry->name);
    json_close(&json, '}');
    buf_putc(out, '\n');
}

/* A client that begins now is told its place, so that it can resume before it has had any event. */
static bool on_entry(unsigned type, void *message, void *context)
{
    struct follower *follower = context;
    const struct journal_entry *entry = message;
    if (type != MSG_JOURNAL_ENTRY)
        return false;
    if (entry->kind != JOURNAL_PLACE)
        format_event(entry, &follower->text);
    else if (follower->request.from_now)
        buf_printf(&follower->text, "id: %" PRIu64 "\n\n", entry->number);
    follower->request = (struct journal_request){ entry->number };
    follower->count++;
    return true;
}

static int ask(struct call *call, struct follower *follower, struct error *err)
{
    struct journal_request request = follower->request;
    call->session.status = 0;
    follower->count = 0;
    rewind(call->session.failures);
    return call_master(call, MSG_JOURNAL, &request, on_entry, follower, err);
}

int serve_events(struct call *call, struct error *err)
{
    enum { FULL_ANSWER = 1000 }; /* with more than these, there may be more at once */
    static struct follower follower;
    if (call->last_event) /* a browser sends the first address again */
        pairs_set(&call->parameters, "after", call->last_event);
    follower.request.from_now = !call_text(call, "after");
    if (call_number(call, "after", 0, INT64_MAX, &follower.request.after, err) < 0 || ask(call, &follower, err) < 0 ||
        call_stream(call, "text/event-stream", err) < 0)
        return -EINVAL;
    for (uint64_t sent_usec = 0;;) {
        if (follower.text.size == 0 && monotonic_usec() > sent_usec + HEARTBEAT_USEC)
            buf_puts(&follower.text, ":\n\n");
        if (follower.text.size)
            sent_usec = monotonic_usec();
        if (call_send(follower.text.data, follower.text.size, err) < 0)
            return -EPIPE;
        follower.text.size = 0;
        if (follower.count <= FULL_ANSWER)
            usleep(PAUSE_USEC);
        if (ask(call, &follower, err) < 0 && call_problem(call) == PROBLEM_UNAUTHORIZED)
            return 0;
    }
}
