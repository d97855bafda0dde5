/* qquota: shows how much of the resource quotas, or of the budgets, is in use. */
#include "base/host_list.h"
#include "base/text.h"
#include "budgets.h"
#include "client/markup.h"
#include "views/policies.h"

struct settings {
    struct query query;
    enum format format;
    bool budgets;
};

static void format_text(const struct quota_row *row, bool first, struct buf *out)
{
    AUTO(freep) char *limit =
        xasprintf("%s=%s%s%s", row->resource, text_or(row->used, ""), row->used ? "/" : "", row->limit);
    if (first) {
        buf_puts(out, "resource quota rule limit                filter\n");
        status_format_rule(80, out);
    }
    buf_printf(out, "%-18s %-20.20s%s", row->rule, limit, row->filters.count ? "" : " -");
    EACH (char, filter, &row->filters)
        buf_printf(out, " %.*s %s", (int)strcspn(filter, "="), filter, pair_value(filter));
    buf_putc(out, '\n');
}

static void format_xml(const struct quota_row *row, struct buf *out)
{
    xml_append(out, " <qquota_rule name='%s'>\n", row->rule);
    EACH (char, filter, &row->filters) {
        AUTO(strv_free) struct strv names = { 0 };
        AUTO(freep) char *kind = pair_name(filter);
        AUTO(freep) char *list = xstrdup(pair_value(filter));
        list[strcspn(list, "}")] = '\0';
        host_list_words(&names, list + (*list == '{'));
        EACH (char, name, &names)
            xml_append(out, "   <%s%s>%s</%s%s>\n", *name == '!' ? "x" : "", kind, name + (*name == '!'),
                       *name == '!' ? "x" : "", kind);
    }
    xml_append(out, "   <limit resource='%s' limit='%s'", row->resource, row->limit);
    if (row->used)
        xml_append(out, " value='%s'", row->used);
    buf_puts(out, "/>\n </qquota_rule>\n");
}

static void print(enum format format, const struct vec *rows)
{
    AUTO(buf_free) struct buf out = { 0 };
    struct json_writer json = { .out = &out };
    if (format == FORMAT_XML)
        buf_puts(&out, XML_HEAD "<qquota_result "
                                "xmlns=\"http://arc.liv.ac.uk/repos/darcs/sge/source/source/dist/util/resources/"
                                "schemas/qquota/qquota.xsd\">\n");
    if (format == FORMAT_JSON)
        status_open_json(&json, "quotas");
    EACH (struct quota_row, row, rows) {
        if (format == FORMAT_JSON)
            view_quota(&json, row);
        else if (format == FORMAT_XML)
            format_xml(row, &out);
        else
            format_text(row, row == rows->items[0], &out);
    }
    if (format == FORMAT_XML)
        buf_puts(&out, "</qquota_result>\n");
    if (format == FORMAT_JSON)
        status_close_json(&json);
    status_flush(&out, true);
}

int main(UNUSED int argc, char **argv)
{
    static const struct flag flags[] = {
        { "-budget", NULL, flag_set, offsetof(struct settings, budgets),
          "what each budget has spent, claimed and left" },
        { "-h", "hosts", flag_list, offsetof(struct settings, query.hosts), "only for these hosts or host groups" },
        { "-l", "resources", flag_list, offsetof(struct settings, query.shown_resources), "only these resources" },
        { "-P", "projects", flag_list, offsetof(struct settings, query.projects), "only for these projects" },
        { "-pe", "names", flag_list, offsetof(struct settings, query.pes), "only for these parallel environments" },
        { "-q", "queues", flag_list, offsetof(struct settings, query.queues), "only for these queues" },
        { "-u", "users", flag_list, offsetof(struct settings, query.users), "for these users; '*' for everyone" },
        FORMAT_FLAGS(struct settings),
        SESSION_FLAG,
    };
    static const struct command command = { "qquota", NULL, flags, ARRAY_SIZE(flags), NULL };
    struct settings settings = { .query.parts = QUERY_QUOTAS };
    AUTO(status_free) struct status status = { 0 };
    struct session session = { 0 };
    struct error err;
    int rc = status_read_options(&session, &command, "sge_qquota", argv + 1, &settings, &settings.query, &err);
    if (rc == 0 && settings.budgets)
        rc = print_budgets(&session, &settings.query, settings.format, &err);
    else if (rc == 0 && (rc = status_fetch(&session, &settings.query, &status, &err)) == 0)
        print(settings.format, &status.quotas);
    query_clear(&settings.query);
    return command_finish(&session, rc, &err);
}
