/* qping: says whether qmaster or an execd is up. */
#include "check.h"

#include "base/clock.h"
#include "base/number.h"
#include "client/flags.h"

struct settings {
    struct strv operands;
    enum form form;
    uint32_t interval_seconds, timeout_seconds; /* 0 if not given */
    bool once, full;
};

static int add_operand(const char *word, void *settings, UNUSED struct error *err)
{
    strv_push(&((struct settings *)settings)->operands, word);
    return 0;
}

static int set_seconds(const struct flag *flag, const char *value, void *settings, struct error *err)
{
    uint32_t *seconds = (uint32_t *)((char *)settings + flag->parameter);
    if (!parse_u32(value, seconds) || *seconds == 0)
        return error_set(err, -EINVAL, "error: the %s \"%s\" is not a number of seconds",
                         streq(flag->name, "-i") ? "interval" : "time limit", value);
    return 0;
}

static enum form form_named(const char *word)
{
    return streq(word, "nagios") ? FORM_NAGIOS : streq(word, "json") ? FORM_JSON : FORM_TEXT;
}

static int set_form(UNUSED const struct flag *flag, const char *value, void *settings, struct error *err)
{
    if (form_named(value) == FORM_TEXT && !streq(value, "text"))
        return error_usage(err, VERDICT_UNKNOWN, "error: -fmt takes text, nagios or json, not \"%s\"", value);
    ((struct settings *)settings)->form = form_named(value);
    return 0;
}

static int read_endpoint(const struct settings *settings, struct endpoint *ret, struct error *err)
{
    char *const *words = settings->operands.items;
    uint32_t count = settings->operands.count;
    if (count == 4 && streq(words[3], "1") && (streq(words[2], "qmaster") || streq(words[2], "execd")))
        *ret = (struct endpoint){ words[0], words[1], streq(words[2], "qmaster") };
    else if (settings->form == FORM_TEXT)
        return error_set(err, -EINVAL, "error: qping takes a host, a port, qmaster or execd, and 1; see qping -help");
    else if (count == 0 || (count == 1 && streq(words[0], "qmaster")))
        *ret = (struct endpoint){ .is_master = true };
    else if (count == 2 && streq(words[0], "execd"))
        *ret = (struct endpoint){ .host = words[1] };
    else
        return error_set(err, -EINVAL, "error: name qmaster, or execd and a host; see qping -help");
    return 0;
}

static int print_status(struct session *session, const struct endpoint *endpoint, bool full, struct error *err)
{
    AUTO(pong_free) struct pong pong = { 0 };
    const char *daemon = endpoint->is_master ? "qmaster" : "execd";
    int rc = ping(session, endpoint, &pong, err);
    if (rc == -EPERM) {
        fprintf(stderr, "%s\n", err->text);
        error_format(err, 1, "endpoint %s/%s/1 at port %s: can't find connection", endpoint->host, daemon,
                     endpoint->port);
    }
    if (rc < 0)
        return rc;
    uint64_t now = now_usec(), age = (now - MIN(now, pong.started_usec)) / USEC_PER_SEC;
    if (!full) {
        printf("%s endpoint %s/%s/1 at port %s is up since %" PRIu64 " seconds\n", date_format(now, DATE_TABLE).text,
               pong.host, daemon, endpoint->port, age);
        return 0;
    }
    printf("%s:\nSIRM version:             0.1\nSIRM message id:          1\n", date_format(now, DATE_TABLE).text);
    printf("start time:               %s (%" PRIu64 ")\nrun time [s]:             %" PRIu64 "\n",
           date_format(pong.started_usec, DATE_TABLE).text, pong.started_usec / USEC_PER_SEC, age);
    printf("messages in read buffer:  0\nmessages in write buffer: %u\nno. of connected clients: %u\n", pong.held,
           pong.clients);
    printf("status:                   0\ninfo:                     MAIN: R | OK\nMonitor:                  "
           "disabled\n\n\n");
    return 0;
}

static int run(struct session *session, const struct settings *settings, struct error *err)
{
    struct endpoint endpoint;
    bool is_check = settings->form != FORM_TEXT, full = settings->once || settings->full;
    if (is_check && (settings->full || settings->interval_seconds))
        return error_set(err, -EINVAL, "error: -fmt nagios and -fmt json answer once, and take no -f or -i");
    if (!is_check && settings->timeout_seconds)
        return error_set(err, -EINVAL, "error: -t needs -fmt nagios or -fmt json");
    if (read_endpoint(settings, &endpoint, err) < 0 || session_open(session, err) < 0)
        return -EINVAL;
    session->impatient = true; /* it is there to report an outage */
    if (is_check) {
        session->status =
            (int)check(session, &endpoint, settings->form, settings->timeout_seconds ? settings->timeout_seconds : 8);
        return 0;
    }
    for (; !settings->once && fflush(stdout) == 0; sleep(MAX(settings->interval_seconds, 1)))
        if (print_status(session, &endpoint, full, err) < 0)
            puts(err->text);
    return print_status(session, &endpoint, full, err);
}

/* A monitoring system reads standard output alone, and takes status 1 for a warning. The mistake may precede -fmt. */
static int report_mistake(struct session *session, char *const *words, const struct error *err)
{
    AUTO(report_free) struct report report = { 0 };
    AUTO(buf_free) struct buf text = { 0 };
    enum form form = FORM_TEXT;
    for (; *words; words++)
        if (streq(words[0], "-fmt"))
            form = form_named(words[1]);
    if (form == FORM_TEXT)
        return -EINVAL;
    report_judge(&report, VERDICT_UNKNOWN, "%s", err->text);
    report_format(&report, form, &text);
    fputs(text.data, stdout);
    session->status = VERDICT_UNKNOWN;
    return 0;
}

int main(UNUSED int argc, char **argv)
{
    static const struct flag flags[] = {
        { "-f", NULL, flag_set, offsetof(struct settings, full), "print the full status each time" },
        { "-fmt", "text|nagios|json", set_form, 0,
          "nagios and json check once, and exit with 0 OK, 1 WARNING, 2 CRITICAL or 3 UNKNOWN" },
        { "-i", "seconds", set_seconds, offsetof(struct settings, interval_seconds), "the time between two questions" },
        { "-info", NULL, flag_set, offsetof(struct settings, once),
          "print the full status once; the exit status says whether it is up" },
        { "-noalias", NULL, flag_ignore, 0, "has nothing to do here" },
        { "-ssl", NULL, flag_ignore, 0, "has nothing to do here" },
        { "-t", "seconds", set_seconds, offsetof(struct settings, timeout_seconds),
          "how long a check waits for the answer; 8 by default" },
        { "-tcp", NULL, flag_ignore, 0, "has nothing to do here" },
        { .name = "-dump" },
        { .name = "-dump_tag" },
        { .name = "-nonewline" },
    };
    static const struct command command = {
        "qping", "host port qmaster|execd 1\n       qping -fmt nagios|json [-t seconds] [qmaster | execd host]", flags,
        ARRAY_SIZE(flags), add_operand
    };
    struct settings settings = { 0 };
    struct session session = { 0 };
    struct error err;
    int rc = flags_parse(&command, argv + 1, &settings, &err) < 0 ? -EINVAL : run(&session, &settings, &err);
    if (rc < 0)
        rc = report_mistake(&session, argv + 1, &err);
    strv_free(&settings.operands);
    return command_finish(&session, rc, &err);
}
