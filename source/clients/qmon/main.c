/* qmon: signs its user in to the web page, and makes, lists and revokes tokens. */
#include "base/number.h"
#include "browser.h"
#include "client/markup.h"
#include "client/status.h"

#define USUAL_DAYS 30
/* A sge_webd tells a qmaster that has just started its address within this time. */
#define PATIENCE_USEC (2 * USEC_PER_SEC)

struct settings {
    bool prints, makes_token, lists, revokes;
    enum format format;
    struct token_request request;
};

/* 30m would be 30 million seconds. */
static int set_lifetime(UNUSED const struct flag *flag, const char *value, void *settings, struct error *err)
{
    double seconds;
    if (!parse_duration(value, &seconds) || seconds < 1 || seconds > TOKEN_MOST_DAYS * 86400.0 ||
        (!parse_double(value, &(double){ 0 }) && parse_size(value, &(double){ 0 })))
        return error_set(err, -EINVAL,
                         "error: -lifetime takes a time such as 30min, 12h or 365d, up to %dd; not \"%s\"",
                         TOKEN_MOST_DAYS, value);
    ((struct settings *)settings)->request.lifetime_usec = seconds_to_usec(seconds);
    return 0;
}

static int add_ids(const char *word, void *context, struct error *err)
{
    struct settings *settings = context;
    if (!settings->revokes)
        return error_set(err, -EINVAL, "error: invalid option argument \"%s\"; see qmon -help", word);
    strv_split(&settings->request.ids, word, LIST_SEPARATORS);
    return 0;
}

static int set_revoked(UNUSED const struct flag *flag, const char *value, void *settings, struct error *err)
{
    ((struct settings *)settings)->revokes = true;
    return add_ids(value, settings, err);
}

static int check(const struct settings *settings, struct error *err)
{
    const struct token_request *request = &settings->request;
    bool manages = settings->lists || settings->revokes;
    const char *fault = settings->prints + settings->makes_token + settings->lists + settings->revokes > 1
                            ? "give one of -print, -token, -list and -revoke"
                        : request->lifetime_usec && !settings->makes_token ? "-lifetime goes with -token"
                        : manages && (request->token.name || request->token.read_only)
                            ? "-name and -read-only are for a new token or link"
                        : !manages && request->users.count ? "-u goes with -list or -revoke"
                        : settings->format != FORMAT_TEXT && (!settings->lists || settings->format != FORMAT_JSON)
                            ? "-fmt json goes with -list"
                            : NULL;
    return fault ? error_set(err, -EINVAL, "error: %s", fault) : 0;
}

static void print_json(const struct vec *rows)
{
    AUTO(buf_free) struct buf out = { 0 };
    struct json_writer json = { .out = &out };
    status_open_json(&json, "tokens");
    EACH (struct token_row, row, rows) {
        json_open(&json, NULL, '{');
        json_put_text(&json, "id", row->token.id);
        json_put_text(&json, "user", row->token.user);
        json_put_text(&json, "kind", token_kind_name(&row->token));
        json_put_bool(&json, "read_only", row->token.read_only);
        json_put_time(&json, "created", row->token.created_usec);
        json_put_time(&json, "expires", row->token.expires_usec);
        json_put_text(&json, "name", row->token.name);
        json_close(&json, '}');
    }
    status_close_json(&json);
    status_flush(&out, true);
}

static void print_text(const struct vec *rows)
{
#define LINE_FORM "%-10s %-12s %-7s %-9s %-19s %-19s %s\n"
    if (rows->count)
        printf(LINE_FORM, "ID", "USER", "KIND", "RIGHTS", "CREATED", "EXPIRES", "NAME");
    EACH (struct token_row, row, rows)
        printf(LINE_FORM, row->token.id, row->token.user, token_kind_name(&row->token),
               row->token.read_only ? "read-only" : "all", date_format(row->token.created_usec, DATE_SORTABLE).text,
               date_format(row->token.expires_usec, DATE_SORTABLE).text, text_or(row->token.name, "-"));
}

/* A loopback address of another host would lead to whoever listens on this one. */
static void give_link(const struct settings *settings, const struct cell *cell, const struct token_row *row)
{
    AUTO(freep) char *link = xasprintf("%s/sign-in?code=%s", row->url, row->secret);
    bool is_elsewhere = web_url_is_loopback(row->url) && !streq(row->url_host, cell->host);
    const char *port = strrchr(row->url, ':') + 1;
    if (!settings->prints && !is_elsewhere && browser_open(link)) {
        printf("Opening %s. If no browser comes up, qmon -print gives a link.\n", row->url);
        return;
    }
    printf("%s\n", link);
    fflush(stdout); /* command_finish() looks for errors */
    if ((is_elsewhere || (getenv("SSH_CONNECTION") && advice_is_wanted())) && web_url_is_loopback(row->url) &&
        text_is_number(port))
        fprintf(stderr,
                "qmon: sge_webd listens only on %s itself. Where your browser is, first run: ssh -N -L %s:%s %s\n",
                row->url_host, port, strstr(row->url, "//") + 2, row->url_host);
    advise("the link signs you in once, within %d minutes", TOKEN_LINK_SECONDS / 60);
}

struct answer {
    struct vec rows;
    bool may_wait, must_wait;
};

static bool on_reply(unsigned type, void *message, void *context)
{
    struct answer *answer = context;
    if (type == MSG_TOKEN_ROW)
        message_keep(&answer->rows, type, message);
    answer->must_wait =
        answer->may_wait && type == MSG_NOTE && ((struct note *)message)->reason.code == REPLY_NO_WEB_DAEMON;
    return answer->must_wait;
}

static int run(struct session *session, struct settings *settings, struct error *err)
{
    static struct answer answer;
    struct token_request *request = &settings->request;
    request->verb = settings->lists ? TOKEN_LIST : settings->revokes ? TOKEN_REVOKE : TOKEN_MAKE;
    request->token.kind = settings->makes_token ? TOKEN_BEARER : TOKEN_LINK;
    request->lifetime_usec = request->lifetime_usec ? request->lifetime_usec : USUAL_DAYS * USEC_PER_SEC * 86400;
    for (uint64_t end = monotonic_usec() + PATIENCE_USEC;; usleep(100000)) {
        answer = (struct answer){ .may_wait = monotonic_usec() < end };
        if (session_call(session, MSG_TOKEN, request, on_reply, &answer, err) < 0)
            return -EIO;
        if (!answer.must_wait)
            break;
    }
    const struct token_row *made = request->verb == TOKEN_MAKE && answer.rows.count ? answer.rows.items[0] : NULL;
    if (settings->lists && session->status == 0)
        (settings->format == FORMAT_JSON ? print_json : print_text)(&answer.rows);
    if (made && settings->makes_token) {
        printf("%s\n", made->secret);
        advise("token %s lasts until %s, and is not shown again", made->token.id,
               date_format(made->token.expires_usec, DATE_SORTABLE).text);
    } else if (made) {
        give_link(settings, &session->cell, made);
    }
    return 0;
}

int main(UNUSED int argc, char **argv)
{
    /* clang-format off */
    static const struct flag flags[] = {
        { "-print",     NULL,        flag_set,     offsetof(struct settings, prints),      "print the sign-in link, and open no browser" },
        { "-token",     NULL,        flag_set,     offsetof(struct settings, makes_token), "print a new token for scripts" },
        { "-read-only", NULL,        flag_set,     offsetof(struct settings, request.token.read_only), "the token or link can change nothing" },
        { "-lifetime",  "time",      set_lifetime, 0,                                      "with -token: how long it lasts; 30d by default" },
        { "-name",      "text",      flag_text,    offsetof(struct settings, request.token.name), "what it is for, to be shown by -list" },
        { "-list",      NULL,        flag_set,     offsetof(struct settings, lists),       "list your tokens, links and signed-in browsers" },
        { "-revoke",    "ids|all",   set_revoked,  0,                                      "revoke these, or all of yours" },
        { "-u",         "users",     flag_list,    offsetof(struct settings, request.users), "for managers: those of these users; '*' for everyone's" },
        { "-fmt",       "text|json", flag_format,  offsetof(struct settings, format),      "the form of the list" },
    };
    /* clang-format on */
    static const struct command command = { "qmon", NULL, flags, ARRAY_SIZE(flags), add_ids };
    static struct settings settings;
    struct session session = { 0 };
    struct error err;
    int rc = flags_parse(&command, argv + 1, &settings, &err) < 0 || check(&settings, &err) < 0 ||
                     session_open(&session, &err) < 0
                 ? -EINVAL
                 : run(&session, &settings, &err);
    return command_finish(&session, rc, &err);
}
