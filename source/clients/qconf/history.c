/* qconf -shistory: who changed what. */
#include "views/history.h"
#include "base/host_list.h"
#include "base/number.h"
#include "base/pattern.h"
#include "differences.h"
#include "hosts.h"
#include "qconf.h"

static int take_since(UNUSED const struct flag *flag, const char *value, void *request, struct error *err)
{
    uint64_t *since_usec = &((struct audit_request *)request)->since_usec;
    double seconds;
    if (pattern_match("[0-9]*[dhs]|[0-9]*min", value) && parse_duration(value, &seconds)) {
        uint64_t now = now_usec();
        *since_usec = now - MIN(seconds_to_usec(seconds), now);
    } else if (!date_parse_sortable(value, since_usec) && date_parse(value, since_usec, err) < 0) {
        return error_set(err, -EINVAL,
                         "error: -since takes YYYY-MM-DD [hh:mm[:ss]], [[CC]YY]MMDDhhmm[.SS], or a time ago such as "
                         "2d, 3h or 30min; not \"%s\"",
                         value);
    }
    return 0;
}

static int add_objects(const char *word, void *request, UNUSED struct error *err)
{
    host_list_words(&((struct audit_request *)request)->objects, word);
    return 0;
}

static void put_word(struct buf *out, const char *before, const char *text)
{
    if (text) {
        buf_puts(out, before);
        put_quoted(out, text);
    }
}

static void show_line(const struct audit_entry *entry)
{
    AUTO(buf_free) struct buf line = { 0 };
    bool is_sole =
        streq(entry->kind, audit_kind_word(KIND_SCHED_CONFIG)) || streq(entry->kind, audit_kind_word(KIND_SHARE_TREE));
    buf_puts(&line, date_format(entry->usec, DATE_SORTABLE).text);
    put_word(&line, " ", text_or(entry->user, AUDIT_QMASTER));
    put_word(&line, "@", entry->host);
    buf_putc(&line, ' ');
    text_append_printable(&line, text_or(entry->action, "?"));
    put_word(&line, " ", entry->kind);
    put_word(&line, " ", is_sole ? NULL : entry->object);
    put_word(&line, " tasks ", entry->tasks);
    put_word(&line, " of ", entry->owners);
    if (entry->key && (entry->old || entry->new)) {
        buf_putc(&line, ' ');
        put_change(&line, entry->key, entry->old, entry->new);
    } else {
        put_word(&line, " ", entry->key);
    }
    put_word(&line, ": ", entry->detail);
    puts(line.data);
}

static bool show_entry(unsigned type, void *message, void *json)
{
    struct audit_entry *entry = message;
    if (type != MSG_AUDIT_ENTRY)
        return false;
    audit_word_dates(entry);
    if (json)
        view_audit_entry(json, entry);
    else
        show_line(entry);
    return true;
}

int show_history(const struct call *call, struct error *err)
{
    static const struct flag flags[] = {
        { "-u", "users", flag_list, offsetof(struct audit_request, users), "only what these users did" },
        { "-since", "time", take_since, 0, "only from this date on, or since 2d, 3h or 30min ago" },
    };
    static const struct command command = { "qconf -shistory", "[objects]", flags, ARRAY_SIZE(flags), add_objects };
    AUTO(audit_request_clear) struct audit_request request = { 0 };
    AUTO(strv_free) struct strv words = { 0 };
    for (size_t i = 0; i < call->count; i++)
        strv_push(&words, call->arguments[i]);
    if (words.count && flags_parse(&command, words.items, &request, err) < 0)
        return -EINVAL;
    hosts_in_queues(&request.objects);
    return session_call(call->session, MSG_AUDIT, &request, show_entry, call->json, err);
}
