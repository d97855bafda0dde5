#include "core/usage.h"

#include "core/costs.h"
#include "core/lifecycle.h"
#include "core/output.h"
#include "core/run.h"
#include "core/terms.h"

static void add_usage(struct usage *sum, const struct usage *more)
{
    for (const struct field *field = usage_type.fields; field < usage_type.fields + usage_type.count; field++) {
        if (field->codec == &codec_double)
            *(double *)field_at(field, sum) += *(double *)field_at(field, more);
        else
            *(uint64_t *)field_at(field, sum) += *(uint64_t *)field_at(field, more);
    }
}

static struct usage scaled(const struct run *run, const char *host, struct usage usage)
{
    const struct {
        const char *name;
        double *value;
    } values[] = { { "cpu", &usage.cpu }, { "mem", &usage.mem }, { "io", &usage.io } };

    if (!run->scales_usage)
        return usage;
    const struct strv *scaling = &run_terms_on(run, host)->usage_scaling;
    for (size_t i = 0; i < ARRAY_SIZE(values); i++)
        *values[i].value *= strtod(text_or(pairs_get(scaling, values[i].name), "1"), NULL);
    return usage;
}

struct usage run_usage(const struct run *run)
{
    struct usage sum = scaled(run, run->host->name, run->record.usage);
    const struct part *part;
    if (!run->record.pe) /* it has no parts */
        return sum;
    add_usage(&sum, run_task_usage(run));
    LIST_FOREACH (part, &run->parts, of_run) {
        struct usage usage = scaled(run, part->record.host, part->record.usage);
        add_usage(&sum, &usage);
    }
    return sum;
}

static struct consumption measured_part(const struct usage *usage)
{
    return (struct consumption){ { usage->cpu, usage->mem, usage->io } };
}

static struct consumption consumption_of(const struct run *run)
{
    const struct usage *own = &run->record.usage;
    if (run->record.simulated || (!run->record.pe && own->cpu == 0 && own->mem == 0 && own->io == 0))
        return (struct consumption){ 0 };
    struct usage usage = run_usage(run);
    return measured_part(&usage);
}

static const struct execd_params *params_of(const struct core *core, const struct run *run)
{
    return &core_host_config(core, run->host)->execd;
}

/* Under SIMULATE_EXECDS every slot counts as busy. */
static struct usage_facts facts_of(const struct run *run, struct consumption measured, uint64_t start_usec,
                                   uint64_t end_usec, bool with_limits)
{
    struct usage_facts facts = { measured, usec_to_seconds(end_usec - MIN(start_usec, end_usec)),
                                 run->allocation->slots, with_limits ? run->terms->seconds : 0,
                                 with_limits ? run_mean_bytes_a_slot(run, start_usec, end_usec) : 0 };
    if (run->record.simulated)
        facts.measured.of[USAGE_CPU] = facts.seconds * facts.slots;
    return facts;
}

/* What came before the usage was last cleared does not count. */
static struct consumption charge(const struct core *core, const struct run *run, struct consumption measured,
                                 uint64_t *start_usec, uint64_t end_usec, bool ended)
{
    const struct execd_params *params = params_of(core, run);
    struct usage_facts facts = facts_of(run, measured, *start_usec, end_usec,
                                        params->sharetree_reserved_usage || params->sharetree_requested_usage);
    facts.ended = ended;
    struct consumption charged =
        usage_charge(&facts, params->sharetree_reserved_usage, params->sharetree_requested_usage);
    if (params->sharetree_reserved_usage || params->sharetree_requested_usage) { /* measured usage is scaled already */
        struct usage factors = scaled(run, run->host->name, (struct usage){ .cpu = 1, .mem = 1 });
        charged.of[USAGE_CPU] *= factors.cpu;
        charged.of[USAGE_MEM] *= factors.mem;
    }
    if (run->scales_usage) {
        const struct host_terms *master = run->terms->hosts.items[0];
        charged.of[USAGE_WALLCLOCK] *= strtod(text_or(pairs_get(&master->usage_scaling, "wallclock"), "1"), NULL);
    }
    if (run->record.cleared_usec > *start_usec) {
        *start_usec = MIN(run->record.cleared_usec, end_usec);
        for (enum usage_kind kind = 0; kind < USAGE_KINDS; kind++)
            charged.of[kind] *= facts.seconds > 0 ? usec_to_seconds(end_usec - *start_usec) / facts.seconds : 0;
    }
    return charged;
}

struct consumption usage_of_allocation(const struct allocation *allocation, uint64_t now_usec, uint64_t *ret_since_usec,
                                       void *core)
{
    const struct run *run = allocation->owner;
    *ret_since_usec = run->record.start_usec;
    return charge(core, run, consumption_of(run), ret_since_usec, now_usec, false);
}

static struct spool_key key_of(const struct usage_account *account)
{
    AUTO(freep) char *name = usage_key(account->user, account->project);
    struct spool_key key;
    spool_key_init(&key, TABLE_USAGE);
    spool_key_add(&key, name, strlen(name));
    return key;
}

static void usage_save(struct core *core, const struct usage_account *account)
{
    struct spool_key key = key_of(account);
    record_put(core, &key, &usage_account_type, account);
}

/* It is booked with or without a share tree, so that a new tree starts from what has happened. */
static void book(struct core *core, const struct run *run, const struct usage *usage, const struct run_report *report)
{
    const struct request *request = allocation_request(run->allocation);
    struct usage_policy policy = usage_policy_of(catalog_sched_config(&core->catalog));
    uint64_t start = report->start_usec;
    struct consumption charged = charge(core, run, measured_part(usage), &start, report->end_usec, true);
    const struct usage_account *account =
        usage_book(&core->accounts, &policy, request->owner.user, request->project, charged, start, report->end_usec);
    usage_save(core, account);
}

void core_clear_usage(struct core *core, const struct strv *users)
{
    MAP_EACH (struct usage_account, account, &core->accounts) {
        if (users->count == 0 || strv_contains(users, account->user)) {
            account->decayed = (struct consumption){ 0 }; /* the lifetime sums stay */
            usage_save(core, account);
        }
    }
    MAP_EACH (struct run, run, &core->runs) {
        if (users->count == 0 || strv_contains(users, job_owner(run->job))) {
            run->record.cleared_usec = core->now_usec;
            run_save(core, run);
        }
    }
    sched_invalidate_charges(core->sched);
}

int usage_read(UNUSED const struct spool_key *key, const void *data, size_t size, void *context, struct error *err)
{
    AUTO(usage_account_freep) struct usage_account *account = object_new(&usage_account_type);
    if (object_unpack(&usage_account_type, account, data, size, err) < 0 || !account->user)
        return error_set(err, -EBADMSG, "a record of usage is damaged");
    AUTO(freep) char *name = usage_key(account->user, account->project);
    object_free(&usage_account_type, map_put(&((struct core *)context)->accounts, name, TAKE(account)));
    return 0;
}

void core_import_usage(struct core *core, const struct usage_account *line)
{
    const struct imported_usage *new = &line->imported;
    struct usage_policy policy = usage_policy_of(catalog_sched_config(&core->catalog));
    AUTO(freep) char *key = usage_key(line->user, line->project);
    double ever = 0;
    for (enum usage_kind kind = 0; kind < USAGE_KINDS; kind++)
        ever += new->lifetime.of[kind];
    if (ever <= 0 && !map_get(&core->accounts, key))
        return;
    struct usage_account *account = usage_book(&core->accounts, &policy, line->user, line->project,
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
    usage_save(core, account);
    sched_invalidate_tickets(core->sched, NULL);
}

static double most_bytes_a_slot(const struct run *run)
{
    double most = run->terms->bytes_a_slot;
    EACH (struct resource_change, change, &run->record.changes)
        most = MAX(most, change->bytes_a_slot);
    return most;
}

static void reserve_usage(const struct core *core, const struct run *run, struct run_report *report)
{
    bool reserved = params_of(core, run)->acct_reserved_usage;
    struct usage_facts facts =
        facts_of(run, measured_part(&report->usage), report->start_usec, report->end_usec, reserved);
    struct consumption charged = usage_charge(&facts, reserved, false);
    report->usage.cpu = charged.of[USAGE_CPU];
    report->usage.mem = charged.of[USAGE_MEM];
    report->usage.maxvmem = reserved ? most_bytes_a_slot(run) * facts.slots : report->usage.maxvmem;
}

void account_run(struct core *core, const struct run *run, const struct run_report *report)
{
    struct run_report own = *report;
    struct usage whole = own.usage = scaled(run, run->host->name, report->usage);
    add_usage(&whole, run_task_usage(run));
    if (report->start_usec)
        book(core, run, &whole, report);
    costs_settle_run(core, run, report);
    if (run->record.accounting_summary)
        own.usage = whole;
    reserve_usage(core, run, &own);
    emit(core, (struct core_event){ CORE_RUN_ACCOUNTED, .run = run, .report = &own });
}

bool core_report_so_far(const struct core *core, const struct run *run, struct run_report *ret)
{
    const struct part *part;
    *ret = (struct run_report){ .start_usec = MIN(run->record.start_usec, core->now_usec),
                                .end_usec = core->now_usec,
                                .usage = scaled(run, run->host->name, run->record.usage) };
    LIST_FOREACH (part, &run->parts, of_run) {
        struct usage usage = scaled(run, part->record.host, part->record.usage);
        add_usage(&ret->usage, &usage);
    }
    if (run->record.accounting_summary)
        add_usage(&ret->usage, run_task_usage(run));
    reserve_usage(core, run, ret);
    return !run_awaits_go(run);
}

void account_task(struct core *core, const struct part *part, const struct run_report *report)
{
    struct run *run = part->run;
    struct run_report own = *report;
    own.usage = scaled(run, part->record.host, report->usage);
    own.usage.vmem = own.usage.rss = 0;
    if (!run->record.task_usage)
        run->record.task_usage = object_new(&usage_type);
    add_usage(run->record.task_usage, &own.usage);
    run_save(core, run);
    if (params_of(core, run)->acct_reserved_usage) /* the master's record has the whole allocation */
        own.usage.cpu = own.usage.mem = own.usage.maxvmem = 0;
    if (!run->record.accounting_summary)
        emit(core, (struct core_event){ CORE_RUN_ACCOUNTED, .part = part, .report = &own });
}
