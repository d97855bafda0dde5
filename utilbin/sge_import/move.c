#include "move.h"

#include "base/nss.h"
#include "model/names.h"

#include <pwd.h>

void move_free(struct move *move)
{
    MAP_EACH (struct identity, owner, &move->owners)
        object_free(&identity_type, owner);
    MAP_EACH (struct buf, line, &move->lost) {
        buf_free(line);
        free(line);
    }
    map_free(&move->owners);
    map_free(&move->lost);
    ids_free(&move->reservations);
    strv_free(&move->left);
    strv_free(&move->held);
}

char *move_path(const struct move *move, const char *name)
{
    return xasprintf("%s/%s", move->folder, name);
}

static bool keep_reply(unsigned type, void *message, void *replies)
{
    if (type == MSG_NOTE)
        message_keep(replies, type, message);
    return true;
}

int move_send(struct move *move, struct import *request, const struct buf *scripts, uint32_t count, struct vec *replies,
              struct error *err)
{
    request->verify_only = move->verify_only;
    if (session_call_with_tail(&move->session, MSG_IMPORT, request, scripts, keep_reply, replies, err) < 0)
        return -EIO;
    const struct note *last = replies->count ? replies->items[replies->count - 1] : NULL;
    uint32_t code = last ? last->reason.code : 0;
    if (replies->count != count || code == REPLY_NEEDS_ROLE || code == REPLY_NO_ADMIN_HOST ||
        code == REPLY_SPOOL_DISK_FULL)
        return error_set(err, -EPERM, "%s", last ? text_or(last->text, "") : "qmaster has not answered");
    return 0;
}

void replies_free(struct vec *replies)
{
    messages_free(replies, MSG_NOTE);
}

static int look_up(const struct identity *names, struct identity *ret, struct error *err)
{
    AUTO(ids_free) struct ids groups = { 0 };
    const struct passwd *entry = getpwnam(text_or(names->user, ""));
    if (!entry)
        return error_set(err, -ENOENT, "its owner \"%s\" is unknown here", text_or(names->user, ""));
    gid_t usual = entry->pw_gid;
    *ret = (struct identity){ entry->pw_uid, usual, xstrdup(names->user), xstrdup(names->group) };
    if (!ret->group && nss_group_name(usual, &ret->group) < 0)
        ret->group = xasprintf("%u", usual);
    if (text_is_number(ret->group)) /* it had no name */
        ret->gid = (uint32_t)strtoul(ret->group, NULL, 10);
    else if (nss_group_id(ret->group, &ret->gid) < 0)
        return error_set(err, -ENOENT, "its group \"%s\" is unknown here", ret->group);
    nss_groups_of(ret->user, usual, &groups);
    for (uint32_t i = 0; i < groups.count; i++) {
        char *name;
        if (groups.items[i] == ret->gid)
            continue;
        if (nss_group_name(groups.items[i], &name) == 0)
            strv_push_owned(&ret->groups, name);
        else
            ids_add(&ret->unnamed, groups.items[i]);
    }
    return 0;
}

int move_identify(struct move *move, struct identity *owner, struct error *err)
{
    AUTO(freep) char *key = xasprintf("%s:%s", text_or(owner->user, ""), text_or(owner->group, ""));
    if (!map_get(&move->owners, key)) {
        AUTO(identity_freep) struct identity *found = object_new(&identity_type);
        if (look_up(owner, found, err) < 0)
            return -ENOENT;
        map_put(&move->owners, key, TAKE(found));
    }
    AUTO(freep) struct identity *copy = object_copy(&identity_type, map_get(&move->owners, key));
    copy->host = host_label(text_or(owner->host, move->session.cell.host));
    identity_clear(owner);
    *owner = *copy;
    return 0;
}

void move_say(const struct move *move, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    fputs(move->verify_only ? "would " : "", stdout);
    vprintf(format, values);
    putchar('\n');
    va_end(values);
}

/* A reason may quote what a user wrote. */
void move_leave(struct move *move, const char *format, ...)
{
    char text[2 * sizeof(struct error)];
    struct buf line = { 0 };
    va_list values;
    va_start(values, format);
    vsnprintf(text, sizeof text, format, values);
    va_end(values);
    for (char *end; (end = strchr(text, '\n'));)
        *end = ' ';
    text_append_printable(&line, text);
    strv_push_owned(&move->left, buf_take(&line));
}

void move_lose(struct move *move, const char *noun, uint32_t id, const struct strv *options)
{
    EACH (char, option, options) {
        struct buf *line = map_get(&move->lost, option);
        if (line) {
            buf_printf(line, ",%u", id);
            continue;
        }
        map_put(&move->lost, option, line = xcalloc(1, sizeof *line));
        text_append_printable(line, option);
        buf_printf(line, ", which has no counterpart here, of %s %u", noun, id);
    }
}

void move_report(const struct move *move)
{
    EACH (char, line, &move->held)
        printf("stays held: %s\n", line);
    EACH (char, line, &move->left)
        printf("left behind: %s\n", line);
    MAP_EACH (const struct buf, line, &move->lost)
        printf("left behind: %s\n", line->data);
}
