/* qping: says whether qmaster or an execd is up. It asks qmaster, since an execd listens on no port. */
#include "base/clock.h"
#include "base/number.h"
#include "base/text.h"
#include "client/aliases.h"
#include "client/flags.h"
#include "client/session.h"

struct settings {
    struct strv operands; /* host, port, name and id */
    char *interval;
    bool once, full, idle;
};

static int add_operand(const char *word, void *settings, UNUSED struct error *err)
{
    strv_push(&((struct settings *)settings)->operands, word);
    return 0;
}

static bool keep_facts(unsigned type, void *message, void *facts)
{
    const struct note *note = message;
    if (type == MSG_NOTE && note->status == 0)
        strv_split(facts, note->text, "\n");
    return type != MSG_NOTE || note->status == 0;
}

static int ping(struct session *session, const struct settings *settings, struct error *err)
{
    char *const *words = settings->operands.items;
    AUTO(action_clear) struct action action = { .verb = VERB_PING };
    AUTO(strv_free) struct strv facts = { 0 };
    AUTO(freep) char *host = host_find(&session->cell, words[0]);
    bool of_master = streq(words[2], "qmaster");
    if (!of_master)
        strv_push(&action.targets, host);
    session->status = 0;
    if (session_call(session, MSG_ADMIN, &action, keep_facts, &facts, err) < 0 || session->status)
        return session->status ? error_usage(err, 1, "endpoint %s/%s/%s at port %s: can't find connection", words[0],
                                             words[2], words[3], words[1])
                               : -EIO;
    if (of_master && ((!streq(host, pairs_get(&facts, "host")) && !streq(host, "localhost")) ||
                      strtoul(words[1], NULL, 10) != session->cell.qmaster_port))
        return error_set(err, -ENOENT, "endpoint %s/qmaster/%s at port %s: this cell's qmaster is on %s, port %u",
                         words[0], words[3], words[1], pairs_get(&facts, "host"), session->cell.qmaster_port);
    uint64_t now = now_usec(), started = strtoull(text_or(pairs_get(&facts, "started"), "0"), NULL, 10),
             age = (now - MIN(now, started)) / USEC_PER_SEC;
    if (!settings->once && !settings->full) {
        printf("%s endpoint %s/%s/%s at port %s is up since %" PRIu64 " seconds\n", date_format(now, DATE_TABLE).text,
               host, words[2], words[3], words[1], age);
        return 0;
    }
    printf("%s:\nSIRM version:             0.1\nSIRM message id:          1\n", date_format(now, DATE_TABLE).text);
    printf("start time:               %s (%" PRIu64 ")\nrun time [s]:             %" PRIu64 "\n",
           date_format(started, DATE_TABLE).text, started / USEC_PER_SEC, age);
    printf("messages in read buffer:  0\nmessages in write buffer: %s\nno. of connected clients: %s\n",
           pairs_get(&facts, "held"), pairs_get(&facts, "clients"));
    printf("status:                   0\ninfo:                     MAIN: R | OK\nMonitor:                  "
           "disabled\n\n\n");
    return 0;
}

static int run(struct session *session, const struct settings *settings, struct error *err)
{
    uint32_t seconds = 1;
    if (settings->operands.count != 4 || !streq(settings->operands.items[3], "1") ||
        (!streq(settings->operands.items[2], "qmaster") && !streq(settings->operands.items[2], "execd")))
        return error_set(err, -EINVAL, "error: qping takes a host, a port, qmaster or execd, and 1; see qping -help");
    if (settings->interval && (!parse_u32(settings->interval, &seconds) || seconds == 0))
        return error_set(err, -EINVAL, "error: the interval \"%s\" is not a number of seconds", settings->interval);
    if (session_open(session, err) < 0)
        return -EIO;
    session->impatient = true; /* it is there to report an outage */
    for (; !settings->once && fflush(stdout) == 0; sleep(seconds))
        if (ping(session, settings, err) < 0)
            puts(err->text);
    return ping(session, settings, err);
}

int main(UNUSED int argc, char **argv)
{
    static const struct flag flags[] = {
        { "-f", NULL, flag_set, offsetof(struct settings, full), "print the full status each time" },
        { "-i", "seconds", flag_text, offsetof(struct settings, interval), "the time between two questions" },
        { "-info", NULL, flag_set, offsetof(struct settings, once),
          "print the full status once; the exit status says whether it is up" },
        { "-noalias", NULL, flag_set, offsetof(struct settings, idle), "has nothing to do here" },
        { "-ssl", NULL, flag_set, offsetof(struct settings, idle), "has nothing to do here" },
        { "-tcp", NULL, flag_set, offsetof(struct settings, idle), "has nothing to do here" },
        { .name = "-dump" },
        { .name = "-dump_tag" },
        { .name = "-nonewline" },
    };
    static const struct command command = { "qping", "host port qmaster|execd 1", flags, ARRAY_SIZE(flags),
                                            add_operand };
    struct settings settings = { 0 };
    struct session session = { 0 };
    struct error err;
    int rc = flags_parse(&command, argv + 1, &settings, &err) < 0 ? -EINVAL : run(&session, &settings, &err);
    strv_free(&settings.operands);
    free(settings.interval);
    return command_finish(&session, rc, &err);
}
