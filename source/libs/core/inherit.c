/* qrsh -inherit: a task within the slots of a parallel run. They were granted, so the scheduler has no say in this. */
#include "core/lifecycle.h"
#include "core/order.h"
#include "core/output.h"
#include "core/run.h"

/* Sets *ret_same to the task if this request has been here before. */
static int check_task(const struct identity *who, struct task_wish wish, const struct run *run, struct part **ret_same,
                      struct error *err)
{
    const struct buf *key = &wish.command->stream_key;
    uint32_t slots = 0, busy = 0;
    struct part *part;
    if (!run || run_wish(run) == WISH_TERMINATE || run->record.simulated)
        return error_refuse(err, REPLY_TASK_WITHOUT_RUN, "");
    if (!streq(job_owner(run->job), who->user))
        return error_refuse(err, REPLY_TASK_OF_STRANGER, "");
    if (!run->record.tight)
        return error_refuse(err, REPLY_TASK_WITHOUT_CONTROL, "");
    if (key->size != STREAM_KEY_BYTES || !wish.command->command || job_spec_check_sizes(wish.command, 0, err) < 0)
        return error_refuse(err, REPLY_TASK_MALFORMED, "");
    EACH (struct grant, grant, &run->record.grants)
        slots += streq(grant->host, wish.host) ? grant->slots : 0;
    LIST_FOREACH (part, &run->parts, of_run) {
        busy += part->record.number && streq(part->record.host, wish.host);
        if (part->record.key.size == STREAM_KEY_BYTES &&
            memcmp(part->record.key.data, key->data, STREAM_KEY_BYTES) == 0)
            *ret_same = part;
    }
    bool at_master = streq(run->host->name, wish.host);
    if (slots == 0)
        return error_refuse(err, REPLY_TASK_WITHOUT_SLOTS, "");
    if (at_master && run->record.master_forks)
        return error_refuse(err, REPLY_MASTER_FORKS, "");
    if (busy && run->record.daemon_forks && !*ret_same)
        return error_refuse(err, REPLY_DAEMON_FORKS, "");
    busy += run->record.job_is_first_task && at_master;
    return busy >= slots && !*ret_same ? error_refuse(err, REPLY_TASK_SLOTS_BUSY, "") : 0;
}

static uint32_t next_number(struct core *core, struct run *run, const char *host)
{
    uint32_t number = 1 + (uint32_t)strtoul(text_or(pairs_get(&run->record.task_counts, host), "0"), NULL, 10);
    AUTO(freep) char *text = xasprintf("%u", number);
    pairs_set(&run->record.task_counts, host, text);
    run_save(core, run);
    return number;
}

int core_start_task(struct core *core, const struct identity *who, struct task_wish wish, const struct part **ret,
                    struct error *err)
{
    struct job *job = job_find(core, wish.job);
    const struct exec_host *host = core_find_host(core, wish.host);
    struct run *run = job ? run_of(core, job, job_is_array(job) ? wish.task : 1) : NULL;
    struct part *part = NULL;
    bool is_away = !host || !host->link;
    /* A host that is away may have ends of tasks to report. */
    if (check_task(who, wish, run, &part, err) < 0 &&
        !((err->code == REPLY_TASK_SLOTS_BUSY || err->code == REPLY_DAEMON_FORKS) && is_away))
        return -EPERM;
    if (!part && !is_away && !run_awaits_go(run)) {
        part = part_create(core, run, wish.host, next_number(core, run, wish.host), &wish.command->stream_key);
        run_send_order(core, run, part, wish.command);
        if (run_wish(run) != WISH_RUN)
            send_wish(core, host, part->record.id, run_wish(run));
    }
    *ret = part && (part->port || !is_away) ? part : NULL;
    return 0;
}
