/* The states of queue instances, from qstat -f. A calendar's are D and C, and come with the calendar. */
#include "migrate/xml.h"
#include "model/names.h"
#include "parts.h"

/* Appends queue@host=states. */
static int read_states(const struct move *move, struct strv *out, struct error *err)
{
    AUTO(freep) char *path = move_path(move, "jobs/queues.xml");
    AUTO(xml_document_close) struct xml_document document = { 0 };
    if (xml_document_open(&document, path, err) < 0)
        return -EIO;
    for (const char *at = document.start; (at = xml_find(&document, at, "Queue-List"));) {
        AUTO(xml_node_freep) struct xml_node *row = xml_parse(&document, at);
        const char *name = xml_child_text(row, "name"), *host = strchr(name, '@');
        if (!host)
            return error_set(err, -EBADMSG, "\"%s\" is damaged at byte %td", path, at - document.start);
        AUTO(freep) char *label = host_label(host + 1);
        strv_push_owned(out, xasprintf("%.*s@%s=%s", (int)(host - name), name, label, xml_child_text(row, "state")));
    }
    return 0;
}

int disable_queues(struct move *move, struct error *err)
{
    AUTO(strv_free) struct strv states = { 0 };
    AUTO(import_clear) struct import request = { 0 };
    AUTO(replies_free) struct vec replies = { 0 };
    if (read_states(move, &states, err) < 0)
        return -EIO;
    EACH (char, entry, &states)
        if (strchr(pair_value(entry), 'd') && !strchr(pair_value(entry), 'o'))
            strv_push_owned(&request.queues, pair_name(entry));
    if (move_send(move, &request, &(struct buf){ 0 }, request.queues.count, &replies, err) < 0)
        return -EIO;
    for (uint32_t i = 0; i < replies.count; i++)
        if (((const struct note *)replies.items[i])->reason.code == REPLY_IMPORTED)
            move_say(move, "disable queue instance \"%s\"", request.queues.items[i]);
    return 0;
}

int list_queues(struct move *move, struct error *err)
{
    AUTO(strv_free) struct strv states = { 0 };
    if (read_states(move, &states, err) < 0)
        return -EIO;
    EACH (char, entry, &states) {
        AUTO(freep) char *name = pair_name(entry);
        if (strchr(pair_value(entry), 's'))
            move_leave(move, "the state of queue instance %s: it is suspended; qmod -sq does that here", name);
        if (strchr(pair_value(entry), 'E'))
            move_leave(move, "the state of queue instance %s: it is in error, and starts afresh here", name);
    }
    return 0;
}
