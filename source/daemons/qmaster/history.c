#include "history.h"

#include "accounting.h"
#include "base/number.h"
#include "model/names.h"
#include "model/sharetree.h"
#include "store.h"

#define RECORD_LEAST_COLONS 44
#define MOST_USAGE 1e30 /* so that no sum becomes infinite */

static int read_amount(const struct strv *fields, const char *name, double *ret, struct error *err)
{
    if (!parse_double(text_or(pairs_get(fields, name), ""), ret) || !(*ret >= 0 && *ret < MOST_USAGE))
        return error_set(err, -EINVAL, "error: a line of usage has no valid %s", name);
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
    static const char *const names[USAGE_KINDS][2] = { { "cpu", "ltcpu" }, { "mem", "ltmem" }, { "io", "ltio" } };
    AUTO(strv_free) struct strv fields = { 0 };
    uint32_t seconds;
    strv_split(&fields, line, BLANKS);
    if (!parse_u32(text_or(pairs_get(&fields, "curr_time"), ""), &seconds) || !pairs_get(&fields, "user_name") ||
        !pairs_get(&fields, "project_name"))
        return error_set(err, -EINVAL, "error: \"%.60s\" is no line of sge_share_mon -n", line);
    for (enum usage_kind kind = 0; kind < USAGE_KINDS; kind++)
        if (read_amount(&fields, names[kind][0], &ret->imported.decayed.of[kind], err) < 0 ||
            read_amount(&fields, names[kind][1], &ret->imported.lifetime.of[kind], err) < 0)
            return -EINVAL;
    ret->imported.as_of_usec = MIN(seconds * USEC_PER_SEC, now_usec());
    ret->user = xstrdup(text_or(name_in(&fields, "user_name"), DEFAULT_LEAF));
    ret->project = xstrdup(name_in(&fields, "project_name"));
    if (strlen(ret->user) > NAME_MOST_BYTES || strlen(text_or(ret->project, "")) > NAME_MOST_BYTES)
        return error_set(err, -EINVAL, "a name may have at most %d bytes", NAME_MOST_BYTES);
    return 0;
}

static void replace_import(struct master *master, const struct usage_account *line)
{
    const struct imported_usage *new = &line->imported;
    struct usage_policy policy = usage_policy_of(catalog_sched_config(&master->catalog));
    AUTO(freep) char *key = usage_key(line->user, line->project);
    if (!map_get(&master->accounts, key) &&
        new->lifetime.of[USAGE_CPU] + new->lifetime.of[USAGE_MEM] + new->lifetime.of[USAGE_IO] <= 0)
        return;
    struct usage_account *account = usage_book(&master->accounts, &policy, line->user, line->project,
                                               (struct consumption){ 0 }, new->as_of_usec, new->as_of_usec);
    const struct imported_usage *old = &account->imported;
    struct consumption gone = usage_decay(&policy, old->decayed, old->as_of_usec, old->as_of_usec, account->as_of_usec),
                       come = usage_decay(&policy, new->decayed, new->as_of_usec, new->as_of_usec, account->as_of_usec);
    for (enum usage_kind kind = 0; kind < USAGE_KINDS; kind++) {
        account->decayed.of[kind] = MAX(0, account->decayed.of[kind] - gone.of[kind]) + come.of[kind];
        account->lifetime.of[kind] =
            MAX(0, account->lifetime.of[kind] - old->lifetime.of[kind]) + new->lifetime.of[kind];
    }
    account->imported = *new;
    usage_save(master, account);
}

int history_import_usage(struct peer *peer, const struct action *action, struct error *err)
{
    for (int checked = 0; checked <= 1; checked++) {
        EACH (char, text, &action->targets) {
            AUTO(usage_account_clear) struct usage_account line = { 0 };
            if (read_usage(text, &line, err) < 0)
                return -EINVAL;
            if (checked)
                replace_import(peer->master, &line);
        }
    }
    sched_invalidate_tickets(peer->master->sched, NULL);
    return 0;
}

int history_import_accounting(struct peer *peer, const struct action *action, struct error *err)
{
    AUTO(buf_free) struct buf lines = { 0 };
    EACH (char, record, &action->targets) {
        unsigned colons = 0;
        for (const char *at = record; (at = strchr(at, ':')); at++)
            colons++;
        if (colons < RECORD_LEAST_COLONS || strchr(record, '\n'))
            return error_set(err, -EINVAL, "error: \"%.60s\" is no accounting record", record);
        buf_printf(&lines, "%s\n", record);
    }
    if (lines.size)
        store_append(peer->master, LEDGER_CLASSIC, &lines);
    return 0;
}

/* It never falls, or a number would be given out twice. */
int history_raise_job_number(struct peer *peer, const struct action *action, struct error *err)
{
    struct master *master = peer->master;
    uint32_t next;
    if (action->targets.count != 1 || !parse_u32(action->targets.items[0], &next) || next == 0 || next > RANGE_MAX)
        return error_set(err, -EINVAL, "error: a job number is between 1 and %u", (unsigned)RANGE_MAX);
    if (next - 1 > master->last_job) {
        master->last_job = next - 1;
        master->counters_changed = true;
        store_confirm(master);
    }
    peer_note(peer, 0, "the next job number is %u", master->last_job % RANGE_MAX + 1);
    return 0;
}
