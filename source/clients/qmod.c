/* qmod: changes the state of jobs, queue instances and hosts. */
#include "base/host_list.h"
#include "base/number.h"
#include "base/pattern.h"
#include "client/aliases.h"
#include "client/control.h"

#define NONE VERB_COUNT
/* What a flag does to a job and to a queue. If it does both, a number is a job. */
#define VERBS(job, queue) ((size_t)(job) << 8 | (queue))

struct settings {
    bool force;
    size_t verbs;
    struct vec actions;
    struct action terms; /* the reason, and the like */
};

static bool is_of_hosts(uint32_t verb)
{
    return verb == VERB_REBOOT || verb == VERB_CANCEL_REBOOT;
}

static struct action *action_for(struct settings *settings, uint32_t verb)
{
    struct action *last = settings->actions.count ? settings->actions.items[settings->actions.count - 1] : NULL;
    if (!last || last->verb != verb) {
        last = object_new(&action_type);
        last->verb = verb;
        vec_push(&settings->actions, last);
    }
    return last;
}

/* The last word of -p may say what becomes of the running jobs. A capital does it by force. */
static bool read_displacement(const char *word, struct action *action)
{
    static const char letters[] = "SNPrRtT";
    static const enum displacement meanings[] = { DISPLACE_SLOTS,   DISPLACE_CONSUMABLES, DISPLACE_MEMORY,
                                                  DISPLACE_REQUEUE, DISPLACE_REQUEUE,     DISPLACE_END,
                                                  DISPLACE_END };
    const char *letter = strlen(word) == 1 ? strchr(letters, *word) : NULL;
    if (letter) {
        action->displacement = meanings[letter - letters];
        action->force = *word == 'R' || *word == 'T';
    }
    return letter;
}

static int add_targets(const char *word, void *context, struct error *err)
{
    struct settings *settings = context;
    AUTO(strv_free) struct strv targets = { 0 };
    uint32_t for_job = (uint32_t)(settings->verbs >> 8), for_queue = settings->verbs & 0xff;
    if (settings->verbs == 0)
        return error_set(err, -EINVAL, "error: invalid option argument \"%s\"; see qmod -help", word);
    host_list_words(&targets, word);
    EACH (char, target, &targets) {
        bool is_job = for_queue == NONE || (for_job != NONE && strchr(DIGITS, *target));
        if (for_job == VERB_PREEMPT && read_displacement(target, action_for(settings, for_job)))
            continue;
        if (!is_job)
            strv_push(&action_for(settings, for_queue)->targets, target);
        else if (control_add_jobs(target, action_for(settings, for_job), err) < 0)
            return -EINVAL;
    }
    return 0;
}

static int choose(const struct flag *flag, const char *value, void *settings, struct error *err)
{
    ((struct settings *)settings)->verbs = flag->parameter;
    return add_targets(value, settings, err);
}

/* A word after a reason is more likely a part of it that lacks its quotes than a host to be closed. */
static int set_reason(const struct flag *flag, const char *value, void *settings, struct error *err)
{
    ((struct settings *)settings)->verbs = 0;
    return flag_text(flag, value, settings, err);
}

/* 30m would be 30 million seconds. */
static int set_until(UNUSED const struct flag *flag, const char *value, void *settings, struct error *err)
{
    uint64_t *until_usec = &((struct settings *)settings)->terms.until_usec;
    const char *duration = value + (*value == '+');
    size_t digits = strspn(value, DIGITS);
    double seconds;
    if (date_parse_sortable(value, until_usec))
        return 0;
    if (digits >= strlen("MMDDhhmm")) {
        if (date_parse(value, until_usec, err) == 0)
            return 0;
        error_prefix(err, "error: -until %s: ", value);
        return -EINVAL;
    }
    if (!parse_duration(duration, &seconds) || seconds < 1 || isinf(seconds) ||
        (!parse_double(duration, &(double){ 0 }) && parse_size(duration, &(double){ 0 })))
        return error_set(err, -EINVAL,
                         "error: -until takes YYYY-MM-DD [hh:mm[:ss]], [[CC]YY]MMDDhhmm[.SS], or a time such as 30min, "
                         "2h or 1:30:00; not \"%s\"",
                         value);
    *until_usec = now_usec() + seconds_to_usec(seconds);
    return 0;
}

static int set_most(UNUSED const struct flag *flag, const char *value, void *settings, struct error *err)
{
    uint32_t *most = &((struct settings *)settings)->terms.most;
    return parse_u32(value, most) && *most
               ? 0
               : error_set(err, -EINVAL, "error: -max takes a number above 0, not \"%s\"", value);
}

/* Gives the terms to each action that takes them. */
static int share_terms(struct settings *settings, struct error *err)
{
    const struct action *terms = &settings->terms;
    bool disables = false, reboots = false;
    EACH (struct action, action, &settings->actions) {
        disables |= action->verb == VERB_DISABLE_QUEUE;
        reboots |= action->verb == VERB_REBOOT;
        if (action->verb == VERB_DISABLE_QUEUE || action->verb == VERB_REBOOT)
            action->reason = xstrdup(terms->reason);
        action->until_usec = action->verb == VERB_DISABLE_QUEUE ? terms->until_usec : 0;
        action->most = terms->most;
        action->rolling = terms->rolling;
    }
    const char *fault = terms->reason && !disables && !reboots ? "-reason goes with -d or -reboot"
                        : terms->until_usec && !disables       ? "-until goes with -d"
                        : terms->most && !reboots              ? "-max goes with -reboot"
                        : terms->rolling && !terms->most       ? "-rolling goes with -reboot and -max"
                                                               : NULL;
    return fault ? error_set(err, -EINVAL, "error: %s", fault) : 0;
}

static void find_hosts(const struct cell *cell, struct action *action)
{
    AUTO(aliases_free) struct aliases aliases = { cell };
    if (!is_of_hosts(action->verb))
        aliases_in_queues(&aliases, &action->targets);
    for (uint32_t i = 0; is_of_hosts(action->verb) && i < action->targets.count; i++)
        aliases_in_expression(&aliases, &action->targets.items[i], action->targets.items[i]);
}

/* clang-format off */
static const struct flag flags[] = {
    { "-c",   "jobs|queues", choose,   VERBS(VERB_CLEAR_JOB, VERB_CLEAR_QUEUE),     "clear the error state" },
    { "-cancel_reboot", "hosts", choose, VERBS(NONE, VERB_CANCEL_REBOOT),           "withdraw -reboot, and open the hosts again" },
    { "-cj",  "jobs",        choose,   VERBS(VERB_CLEAR_JOB, NONE),                 "clear the error state of jobs" },
    { "-cq",  "queues",      choose,   VERBS(NONE, VERB_CLEAR_QUEUE),               "clear the error state of queues" },
    { "-d",   "queues",      choose,   VERBS(NONE, VERB_DISABLE_QUEUE),             "start no more jobs there" },
    { "-e",   "queues",      choose,   VERBS(NONE, VERB_ENABLE_QUEUE),              "start jobs there again" },
    { "-f",   NULL,          flag_set, offsetof(struct settings, force),            "for operators: reschedule even a job that may not rerun" },
    { "-max", "number",      set_most, 0,                                           "with -reboot: so many hosts at a time" },
    { "-p",   "job jobs [S|N|P|r|R|t|T]", choose, VERBS(VERB_PREEMPT, NONE),        "have running jobs give way to one that waits" },
    { "-r",   "jobs|queues", choose,   VERBS(VERB_RESCHEDULE_JOB, VERB_RESCHEDULE_QUEUE), "kill running jobs and queue them again" },
    { "-reason", "text",     set_reason, offsetof(struct settings, terms.reason),   "with -d or -reboot: why" },
    { "-reboot", "hosts",    choose,   VERBS(NONE, VERB_REBOOT),                    "close hosts, reboot each when it is idle, and open it again" },
    { "-rj",  "jobs",        choose,   VERBS(VERB_RESCHEDULE_JOB, NONE),            "the same, for jobs" },
    { "-rolling", NULL,      flag_set, offsetof(struct settings, terms.rolling),    "with -max: also close only so many at a time" },
    { "-rq",  "queues",      choose,   VERBS(NONE, VERB_RESCHEDULE_QUEUE),          "the same, for all jobs in these queues" },
    { "-s",   "jobs|queues", choose,   VERBS(VERB_SUSPEND_JOB, VERB_SUSPEND_QUEUE), "suspend" },
    { "-sj",  "jobs",        choose,   VERBS(VERB_SUSPEND_JOB, NONE),               "suspend jobs" },
    { "-sq",  "queues",      choose,   VERBS(NONE, VERB_SUSPEND_QUEUE),             "suspend queues, and the jobs in them" },
    { "-until", "time",      set_until, 0,                                          "with -d: enable them again at this date, or after this time" },
    { "-us",  "jobs|queues", choose,   VERBS(VERB_RESUME_JOB, VERB_RESUME_QUEUE),   "resume" },
    { "-usj", "jobs",        choose,   VERBS(VERB_RESUME_JOB, NONE),                "resume jobs" },
    { "-usq", "queues",      choose,   VERBS(NONE, VERB_RESUME_QUEUE),              "resume queues" },
    SESSION_FLAG,
};
/* clang-format on */

/* Turns -d -reason TEXT QUEUES into -reason TEXT -d QUEUES, and the like. */
static void move_terms_ahead(char **words)
{
    for (; words[0] && words[1]; words++) {
        size_t count = pattern_match("-reason|-until|-max", words[1]) && words[2] ? 2 : streq(words[1], "-rolling");
        char *flag = words[0];
        if (!streq(flag, "-d") && !streq(flag, "-reboot"))
            continue;
        memmove(words, words + 1, count * sizeof *words);
        words[count] = flag;
    }
}

int main(UNUSED int argc, char **argv)
{
    static const struct command command = { "qmod", NULL, flags, ARRAY_SIZE(flags), add_targets };
    struct settings settings = { 0 };
    struct session session = { 0 };
    struct error err;
    move_terms_ahead(argv + 1);
    int rc = flags_parse(&command, argv + 1, &settings, &err);
    if (rc == 0 && settings.actions.count == 0)
        rc = error_set(&err, -EINVAL, "ERROR! no option argument; see qmod -help");
    if (rc == 0)
        rc = share_terms(&settings, &err);
    if (rc == 0)
        rc = session_open(&session, &err);
    session.failures = stdout;
    EACH (struct action, action, &settings.actions) {
        action->force |= settings.force;
        if (rc < 0)
            break;
        find_hosts(&session.cell, action);
        rc = session_call(&session, MSG_ACTION, action, NULL, NULL, &err);
    }
    messages_free(&settings.actions, MSG_ACTION);
    action_clear(&settings.terms);
    return command_finish(&session, rc, &err);
}
