/* qrstat: shows advance reservations. */
#include "base/clock.h"
#include "base/number.h"
#include "base/pattern.h"
#include "base/text.h"
#include "client/markup.h"
#include "client/status.h"

struct settings {
    struct query query;
    enum format format;
    bool explain;
};

static void add_list(struct strv *out, const char *name, const struct strv *list, const char *separator)
{
    AUTO(buf_free) struct buf text = { 0 };
    strv_join(list, separator, &text);
    if (list->count)
        pairs_set(out, name, text.data);
}

/* The first seven are those of a listing. */
static void describe(const struct reservation *row, enum date_style style, struct strv *out)
{
    AUTO(buf_free) struct buf duration = { 0 }, mail = { 0 };
    AUTO(strv_free) struct strv slots = { 0 }, users = { 0 }, others = { 0 }, addresses = { 0 };
    uint64_t seconds = (row->end_usec - row->start_usec) / USEC_PER_SEC;
    buf_printf(&duration, "%02" PRIu64 ":%02" PRIu64 ":%02" PRIu64, seconds / 3600, seconds / 60 % 60, seconds % 60);
    strv_push_owned(out, xasprintf("id=%u", row->id));
    const char *const texts[][2] = { { "name", text_or(row->name, "") },
                                     { "owner", row->request.owner.user },
                                     { "state", row->state } };
    for (size_t i = 0; i < ARRAY_SIZE(texts); i++)
        pairs_set(out, texts[i][0], texts[i][1]);
    pairs_set(out, "start_time", date_format(row->start_usec, style).text);
    pairs_set(out, "end_time", date_format(row->end_usec, style).text);
    pairs_set(out, "duration", duration.data);
    EACH (char, problem, &row->problems)
        strv_push_owned(out, xasprintf("message=%s", problem));
    pairs_set(out, "submission_time", date_format(row->submitted_usec, style).text);
    pairs_set(out, "group", row->request.owner.group);
    pairs_set(out, "account", row->account);
    add_list(out, "resource_list", &row->request.hard, ", ");
    if (row->hard_errors)
        pairs_set(out, "error_handling", "true");
    EACH (struct grant, grant, &row->grants)
        strv_push_owned(&slots, xasprintf("%s@%s=%u", grant->queue, grant->host, grant->slots));
    add_list(out, "granted_slots_list", &slots, ",");
    if (row->pe)
        strv_push_owned(out, xasprintf("granted_parallel_environment=%s slots %s", row->pe, row->request.slot_range));
    add_list(out, "master hard queue_list", &row->request.master_queues, ",");
    add_list(out, "master hard resource_list", &row->request.master_hard, ", ");
    add_list(out, "slave hard resource_list", &row->request.slave_hard, ", ");
    add_list(out, "slave hard queue_list", &row->request.slave_queues, ",");
    if (row->request.checkpoint)
        pairs_set(out, "checkpoint_name", row->request.checkpoint);
    for (size_t i = 0; i < strlen(MAIL_LETTERS); i++)
        buf_append(&mail, &MAIL_LETTERS[i], row->mail_events >> i & 1);
    if (mail.size)
        pairs_set(out, "mail_options", mail.data);
    EACH (char, address, &row->mail_list)
        strv_push_owned(&addresses, xasprintf("%s%s", address, strchr(address, '@') ? "" : "@NONE"));
    add_list(out, "mail_list", &addresses, ",");
    EACH (char, entry, &row->users)
        strv_push(*entry == '!' ? &others : &users, entry + (*entry == '!'));
    add_list(out, "acl_list", &users, ",");
    add_list(out, "xacl_list", &others, ",");
}

static void format_text(const struct settings *settings, const struct reservation *row, bool first, struct buf *out)
{
    AUTO(strv_free) struct strv pairs = { 0 };
    describe(row, DATE_TABLE, &pairs);
    if (settings->query.jobs.count) {
        status_format_rule(80, out);
        EACH (char, pair, &pairs)
            buf_printf(out, "%-30.*s %s\n", (int)strcspn(pair, "="), pair, pair_value(pair));
        return;
    }
    if (first) {
        buf_puts(out, "ar-id   name       owner        state start at             end at               duration\n");
        status_format_rule(90, out);
    }
    buf_printf(out, "%7u %-10.10s %-12.12s %-5.5s %-20.20s %-20.20s %s\n", row->id, text_or(row->name, ""),
               row->request.owner.user, row->state, pairs_get(&pairs, "start_time"), pairs_get(&pairs, "end_time"),
               pairs_get(&pairs, "duration"));
    EACH (char, problem, settings->explain ? &row->problems : &(struct strv){ 0 })
        buf_printf(out, "       %s\n", problem);
}

/* Returns false for what is plain text. */
static bool format_xml_list(const struct reservation *row, const char *name, const char *value, struct xml_writer *xml)
{
    AUTO(strv_free) struct strv items = { 0 };
    if (!pattern_match("granted_*|resource_list|mail_list|acl_list|xacl_list", name))
        return false;
    xml_open(xml, name);
    if (streq(name, "granted_slots_list")) {
        EACH (struct grant, grant, &row->grants)
            xml_line(xml, "<granted_slots  queue_instance=\"%s@%s\" slots=\"%u\"/>", grant->queue, grant->host,
                     grant->slots);
    } else if (streq(name, "granted_parallel_environment")) {
        xml_text(xml, "parallel_environment", row->pe);
        xml_text(xml, "slots", row->request.slot_range);
    } else if (streq(name, "resource_list")) {
        EACH (char, pair, &row->request.hard) {
            AUTO(freep) char *resource = pair_name(pair);
            xml_line(xml, "<resource name=\"%s\" type=\"%s\"/>", resource, pair_value(pair));
        }
    } else {
        strv_split(&items, value, ",");
    }
    EACH (char, item, &items) {
        char *host = streq(name, "mail_list") ? strchr(item, '@') : NULL;
        if (host) {
            *host++ = '\0';
            xml_line(xml, "<mail  user=\"%s\" host=\"%s\"/>", item, host);
        } else {
            xml_line(xml, "<acl  user=\"%s\"/>", item);
        }
    }
    xml_close(xml, name);
    return true;
}

static void format_xml(const struct settings *settings, const struct reservation *row, struct buf *out)
{
    enum { OF_A_LISTING = 7 };
    AUTO(strv_free) struct strv pairs = { 0 };
    struct xml_writer xml = { out, 3, 3 };
    describe(row, DATE_ISO, &pairs);
    uint32_t count =
        settings->query.jobs.count ? pairs.count : OF_A_LISTING + (settings->explain ? row->problems.count : 0);
    xml_open(&xml, "ar_summary");
    for (uint32_t i = 0; i < count; i++) {
        AUTO(freep) char *name = pair_name(pairs.items[i]);
        const char *value = pair_value(pairs.items[i]);
        if (!*value)
            xml_line(&xml, "<%s/>", name);
        else if (!format_xml_list(row, name, value, &xml))
            xml_text(&xml, strchr(name, ' ') ? "master_hard_queue_list" : name, value);
    }
    xml_close(&xml, "ar_summary");
}

static void format_json(const struct reservation *row, struct json_writer *json)
{
    json_open(json, NULL, '{');
    json_put_integer(json, "id", row->id);
    json_put_text(json, "name", row->name);
    json_put_text(json, "owner", row->request.owner.user);
    json_put_text(json, "account", row->account);
    json_put_text(json, "state", row->state);
    json_put_time(json, "submission_time", row->submitted_usec);
    json_put_time(json, "start_time", row->start_usec);
    json_put_time(json, "end_time", row->end_usec);
    json_put_text(json, "pe", row->pe);
    json_put_pairs(json, "resources", &row->request.hard, true);
    status_put_grants(json, &row->grants);
    json_put_list(json, "users", &row->users);
    json_put_list(json, "problems", &row->problems);
    json_close(json, '}');
}

static void print(const struct settings *settings, const struct vec *rows)
{
    AUTO(buf_free) struct buf out = { 0 };
    struct json_writer json = { .out = &out };
    if (settings->format == FORMAT_XML)
        xml_begin(&out, "<qrstat", "qrstat/qrstat");
    if (settings->format == FORMAT_JSON)
        status_open_json(&json, "reservations");
    EACH (struct reservation, row, rows) {
        if (settings->format == FORMAT_JSON)
            format_json(row, &json);
        else if (settings->format == FORMAT_XML)
            format_xml(settings, row, &out);
        else
            format_text(settings, row, row == rows->items[0], &out);
    }
    EACH (char, id, settings->format == FORMAT_XML && !rows->count ? &settings->query.jobs : &(struct strv){ 0 })
        xml_append(&out, "   <ar_unknown>\n      <id>%s</id>\n   </ar_unknown>\n", id);
    if (settings->format == FORMAT_XML)
        buf_puts(&out, "</qrstat>\n");
    if (settings->format == FORMAT_JSON)
        status_close_json(&json);
    status_flush(&out, true);
}

int main(UNUSED int argc, char **argv)
{
    static const struct flag flags[] = {
        { "-ar", "ids", flag_list, offsetof(struct settings, query.jobs), "all about these reservations" },
        { "-explain", NULL, flag_set, offsetof(struct settings, explain), "say why one is in the state W or E" },
        { "-u", "users", flag_list, offsetof(struct settings, query.users),
          "those of these users; '*' for everyone's" },
        FORMAT_FLAGS(struct settings),
        SESSION_FLAG,
    };
    static const struct command command = { "qrstat", NULL, flags, ARRAY_SIZE(flags), NULL };
    struct settings settings = { .query.parts = QUERY_RESERVATIONS };
    AUTO(status_free) struct status status = { 0 };
    AUTO(buf_free) struct buf names = { 0 };
    struct session session = { 0 };
    struct error err;
    int rc = status_read_options(&session, &command, "sge_qrstat", argv + 1, &settings, &settings.query, &err);
    EACH (char, id, &settings.query.jobs)
        if (rc == 0 && !text_is_number(id))
            rc = error_set(&err, -EINVAL, "error: ERROR! invalid id, must be an unsigned integer");
    if (rc == 0 && (rc = status_fetch(&session, &settings.query, &status, &err)) == 0)
        print(&settings, &status.reservations);
    strv_join(&settings.query.jobs, ", ", &names);
    if (rc == 0 && names.size && status.reservations.count == 0) {
        session.status = 1;
        if (settings.format == FORMAT_TEXT)
            printf("Following advance reservations do not exist:\n%s\n", names.data);
    }
    query_clear(&settings.query);
    return command_finish(&session, rc, &err);
}
