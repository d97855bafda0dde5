#include "handlers/import.h"

#include "base/number.h"
#include "model/names.h"
#include "model/sharetree.h"
#include "store/spending.h"
#include "store/store.h"

#define RECORD_LEAST_COLONS 44
#define MOST_USAGE 1e30 /* so that no sum becomes infinite */

struct excerpt {
    char text[61];
};

static struct excerpt start_of(const char *line)
{
    struct excerpt start;
    snprintf(start.text, sizeof start.text, "%s", line);
    return start;
}

static int read_amount(const struct strv *fields, const char *name, double *ret, struct error *err)
{
    if (!parse_double(text_or(pairs_get(fields, name), ""), ret) || !(*ret >= 0 && *ret < MOST_USAGE))
        return error_refuse(err, REPLY_USAGE_WITHOUT_AMOUNT, "%s", name);
    return 0;
}

static const char *name_in(const struct strv *fields, const char *key)
{
    const char *name = pairs_get(fields, key);
    return name && *name ? name : NULL;
}

/* A project that is a leaf has usage of no user in particular. */
static int read_usage(const char *line, struct usage_account *ret, struct error *err)
{
    static const char *const names[USAGE_KINDS][2] = {
        { "cpu", "ltcpu" }, { "mem", "ltmem" }, { "io", "ltio" }, { "wallclock", "ltwallclock" }
    };
    AUTO(strv_free) struct strv fields = { 0 };
    uint32_t seconds;
    strv_split(&fields, line, BLANKS);
    if (!parse_u32(text_or(pairs_get(&fields, "curr_time"), ""), &seconds) || !pairs_get(&fields, "user_name") ||
        !pairs_get(&fields, "project_name"))
        return error_refuse(err, REPLY_NO_LINE_OF_USAGE, "%s", start_of(line).text);
    enum usage_kind given = pairs_get(&fields, "ltwallclock") ? USAGE_KINDS : USAGE_WALLCLOCK;
    for (enum usage_kind kind = 0; kind < given; kind++)
        if (read_amount(&fields, names[kind][0], &ret->imported.decayed.of[kind], err) < 0 ||
            read_amount(&fields, names[kind][1], &ret->imported.lifetime.of[kind], err) < 0)
            return -EINVAL;
    ret->imported.as_of_usec = MIN(seconds * USEC_PER_SEC, now_usec());
    ret->user = xstrdup(text_or(name_in(&fields, "user_name"), DEFAULT_LEAF));
    ret->project = xstrdup(name_in(&fields, "project_name"));
    if (strlen(ret->user) > NAME_MOST_BYTES || strlen(text_or(ret->project, "")) > NAME_MOST_BYTES)
        return error_refuse(err, REPLY_NAME_TOO_LONG, "%d", NAME_MOST_BYTES);
    return 0;
}

int import_usage(struct peer *peer, const struct action *action, struct error *err)
{
    for (int checked = 0; checked <= 1; checked++) {
        EACH (char, text, &action->targets) {
            AUTO(usage_account_clear) struct usage_account line = { 0 };
            if (read_usage(text, &line, err) < 0)
                return -EINVAL;
            if (checked)
                core_import_usage(peer->master->core, &line);
        }
    }

    return 0;
}

/* Univa's times are milliseconds. */
static uint32_t seconds_in(const char *field)
{
    uint64_t number = strtoull(field, NULL, 10);
    return (uint32_t)(number > UINT32_MAX ? number / 1000 : number);
}

static void note_end(struct peer *peer, const char *record)
{
    enum { OWNER = 3, NAME, JOB, START = 9, FAILED = 11, EXIT_STATUS, TASK = 35, PE_TASK = 41 };
    AUTO(freep) char *copy = xstrdup(record);
    char *fields[RECORD_LEAST_COLONS], *rest = copy;
    struct recorded_end end = { 0 };
    for (size_t i = 0; i < ARRAY_SIZE(fields); i++)
        fields[i] = strsep(&rest, ":");
    if (!streq(fields[PE_TASK], "NONE") || !parse_u32(fields[JOB], &end.job) || !parse_u32(fields[TASK], &end.task) ||
        !parse_u32(fields[FAILED], &end.failed) || !parse_u32(fields[EXIT_STATUS], &end.exit_status))
        return;
    AUTO(freep) char *name = end.task ? xasprintf("%u.%u", end.job, end.task) : xasprintf("%u", end.job);
    end.task = MAX(end.task, 1);
    end.start = seconds_in(fields[START]);
    if (core_import_end(peer->master->core, &end, fields[OWNER], fields[NAME]))
        peer_reply(peer, 0, REPLY_IMPORT_HAS_RUN, "%s", name);
}

int import_accounting(struct peer *peer, const struct action *action, struct error *err)
{
    AUTO(buf_free) struct buf lines = { 0 };
    EACH (char, record, &action->targets) {
        unsigned colons = 0;
        for (const char *at = record; (at = strchr(at, ':')); at++)
            colons++;
        if (colons < RECORD_LEAST_COLONS || strchr(record, '\n'))
            return error_refuse(err, REPLY_NO_ACCOUNTING_RECORD, "%s", start_of(record).text);
        buf_printf(&lines, "%s\n", record);
    }
    if (lines.size)
        store_append(peer->master, LEDGER_CLASSIC, &lines);
    spending_doubt(peer->master);
    EACH (char, record, &action->targets)
        note_end(peer, record);
    return 0;
}

int raise_job_number(struct peer *peer, const struct action *action, struct error *err)
{
    struct master *master = peer->master;
    uint32_t next;
    if (action->targets.count != 1 || !parse_u32(action->targets.items[0], &next) || next == 0 || next > RANGE_MAX)
        return error_refuse(err, REPLY_BAD_JOB_NUMBER, "%u", (unsigned)RANGE_MAX);
    core_raise_job_number(master->core, next - 1);
    peer_reply(peer, 0, REPLY_NEXT_JOB_NUMBER, "%u", core_totals(master->core).last_job % RANGE_MAX + 1);
    return 0;
}

int handle_import(struct peer *peer, void *message, const struct frame *frame, UNUSED struct error *err)
{
    const struct buf scripts = { .data = (char *)frame->tail, .size = frame->tail_size };
    peer->operation = core_import(peer->master->core, peer_caller(peer), message, &scripts);
    return peer->operation ? REQUEST_CONTINUES : 0;
}
