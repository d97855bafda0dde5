#include "model/end_state.h"

#include "base/list.h"
#include "base/text.h"
#include "model/implicit.h"
#include "model/run.h"

#include <fnmatch.h>

#define EXIT_RESCHEDULE 99

static const char *const names[END_STATE_COUNT] = { "completed", "failed", "timeout",  "memory",
                                                    "deleted",   "lost",   "preempted" };

struct rule {
    const char *pattern;
    enum end_state state;
};

/* Accounting files keep these words for good, so a row stays when its reason is reworded. */
static const struct rule causes_of_deletion[] = {
    { "its session was lost*", END_LOST },
    { "advance reservation *, which ended", END_TIMEOUT },
    { "deleted by advance reservation *, which ended", END_TIMEOUT },
    { "job *, whose success it waited for, failed", END_FAILED },
    { NULL },
};

static const struct rule causes[] = {
    { "it exceeded its run time *", END_TIMEOUT },
    { "the host ran out of memory*", END_MEMORY },
    { "its client has gone", END_DELETED },
    { "its host did not answer *", END_LOST },
    { "its host was *", END_LOST },
    { "its shepherd died", END_LOST },
    { "it lost its host *", END_LOST },
    { "one of its hosts does not answer", END_LOST },
    { "sge_execd was stopped*", END_LOST },
    { "rescheduled by *", END_PREEMPTED },
    { "pre-empted by *", END_PREEMPTED },
    { "exit_status of *", END_FAILED },
    { NULL },
};

static const struct rule limits[] = {
    { "[hs]_rt=*", END_TIMEOUT },        { "[hs]_cpu=*", END_TIMEOUT }, { "[hs]_vmem=*", END_MEMORY },
    { "[hs]_rss=*", END_MEMORY },        { "[hs]_data=*", END_MEMORY }, { "[hs]_stack=*", END_MEMORY },
    { MEMORY_COMPLEX "=*", END_MEMORY }, { "*", END_FAILED },           { NULL },
};

static const struct rule *find_rule(const struct rule *rule, const char *text)
{
    for (; text && rule->pattern; rule++)
        if (fnmatch(rule->pattern, text, 0) == 0)
            return rule;
    return NULL;
}

/* A refusal to run a task again quotes why its last run ended. */
static const char *first_cause(const char *reason)
{
    const char *colon = reason && text_after(reason, "it has reached the rerun_limit") ? strstr(reason, ": ") : NULL;
    return colon ? colon + 2 : reason;
}

const char *end_reason_limit(const char *reason)
{
    const char *cause = text_or(first_cause(reason), "");
    return text_or(text_after(cause, "exceeded its limit "),
                   text_after(cause, "it failed under the very small limit "));
}

static enum end_state state_of_failure(uint32_t failed, uint32_t exit_status)
{
    switch (failed) {
    case FAILED_LIMIT:
        return END_TIMEOUT;
    case FAILED_NO_EXIT_STATUS:
    case FAILED_UNKNOWN_TO_HOST:
        return END_LOST;
    case FAILED_MIGRATING:
        return END_PREEMPTED;
    case FAILED_RESCHEDULED:
        return exit_status == EXIT_RESCHEDULE ? END_FAILED : END_PREEMPTED;
    default:
        return END_FAILED;
    }
}

enum end_state end_state_of(uint32_t failed, uint32_t exit_status, bool deleted, const char *reason)
{
    const struct rule *rule = find_rule(causes_of_deletion, reason);
    if (rule)
        return rule->state;
    if (deleted)
        return END_DELETED;
    if (!failed && !exit_status) /* also if it was warned of a limit on the way */
        return END_COMPLETED;
    const char *limit = end_reason_limit(reason);
    rule = limit ? find_rule(limits, limit) : find_rule(causes, first_cause(reason));
    return rule ? rule->state : state_of_failure(failed, exit_status);
}

const char *end_state_name(enum end_state state)
{
    return state < END_STATE_COUNT ? names[state] : "unknown";
}

static int refuse_state(const char *word, struct error *err)
{
    AUTO(buf_free) struct buf known = { 0 };
    for (enum end_state state = 0; state < END_STATE_COUNT; state++) {
        buf_separate(&known, ", ");
        buf_puts(&known, names[state]);
    }
    return error_set(err, -EINVAL, "unknown state \"%.200s\"; the states are %s", word, known.data);
}

int end_states_parse(const char *list, unsigned *ret_mask, struct error *err)
{
    AUTO(strv_free) struct strv words = { 0 };
    unsigned mask = 0;
    strv_split(&words, list, LIST_SEPARATORS);
    if (words.count == 0)
        return refuse_state(list, err);
    EACH (char, word, &words) {
        enum end_state state = 0;
        while (state < END_STATE_COUNT && !strcaseeq(word, names[state]))
            state++;
        if (state == END_STATE_COUNT)
            return refuse_state(word, err);
        mask |= 1U << state;
    }
    *ret_mask = mask;
    return 0;
}
