#include "accounting.h"

#include "acct/record.h"
#include "advances.h"
#include "reporting.h"

static void add_usage(struct usage *sum, const struct usage *more)
{
    for (const struct field *field = usage_type.fields; field < usage_type.fields + usage_type.count; field++) {
        if (field->codec == &codec_double)
            *(double *)field_at(field, sum) += *(double *)field_at(field, more);
        else
            *(uint64_t *)field_at(field, sum) += *(uint64_t *)field_at(field, more);
    }
}

static struct usage scaled(const struct node *node, struct usage usage)
{
    const struct {
        const char *name;
        double *value;
    } values[] = { { "cpu", &usage.cpu }, { "mem", &usage.mem }, { "io", &usage.io } };
    bool has_any = usage.cpu != 0 || usage.mem != 0 || usage.io != 0; /* or else the host need not be looked at */
    for (size_t i = 0; has_any && node && node->config && node->config->usage_scaling.count && i < ARRAY_SIZE(values);
         i++)
        *values[i].value *= strtod(text_or(pairs_get(&node->config->usage_scaling, values[i].name), "1"), NULL);
    return usage;
}

static const struct instance *instance_of(const struct part *part)
{
    const struct allocation *allocation = part->run->allocation;
    uint32_t i = 0;
    while (i + 1 < allocation->count && !streq(allocation->shares[i].instance->node->name, part->record.host))
        i++;
    return allocation->shares[i].instance;
}

struct usage run_usage(const struct run *run)
{
    struct usage sum = scaled(run_instance(run)->node, run->record.usage);
    const struct part *part;
    if (!run->record.pe) /* it has no parts; each ranking asks this of every run */
        return sum;
    add_usage(&sum, &run->record.task_usage);
    LIST_FOREACH (part, &run->parts, of_run) {
        struct usage usage = scaled(instance_of(part)->node, part->record.usage);
        add_usage(&sum, &usage);
    }
    return sum;
}

static const struct execd_params *params_of(const struct master *master, const struct run *run)
{
    return &execd_config(master, run->execd)->execd;
}

/* Under SIMULATE_EXECDS every slot counts as busy. */
static struct usage_facts facts_of(const struct master *master, const struct run *run, const struct usage *usage,
                                   uint64_t start_usec, uint64_t end_usec, bool with_limits)
{
    struct usage_facts facts = { { { usage->cpu, usage->mem, usage->io } },
                                 usec_to_seconds(end_usec - MIN(start_usec, end_usec)),
                                 run->allocation->slots };
    if (run->record.simulated)
        facts.measured.of[USAGE_CPU] = facts.seconds * facts.slots;
    if (with_limits) {
        double seconds = run_limit(master, run, LIMIT_RT, true).value;
        double bytes =
            MIN(run_limit(master, run, LIMIT_VMEM, true).value, run_limit(master, run, LIMIT_VMEM, false).value);
        facts.requested_seconds = isfinite(seconds) ? seconds : 0;
        facts.bytes_a_slot = isfinite(bytes) ? bytes : 0;
    }
    return facts;
}

/* What came before the usage was last cleared does not count. */
static struct consumption charge(const struct master *master, const struct run *run, const struct usage *usage,
                                 uint64_t *start_usec, uint64_t end_usec, bool ended)
{
    const struct execd_params *params = params_of(master, run);
    struct usage_facts facts = facts_of(master, run, usage, *start_usec, end_usec,
                                        params->sharetree_reserved_usage || params->sharetree_requested_usage);
    facts.ended = ended;
    struct consumption charged =
        usage_charge(&facts, params->sharetree_reserved_usage, params->sharetree_requested_usage);
    if (params->sharetree_reserved_usage || params->sharetree_requested_usage) { /* measured usage is scaled already */
        struct usage factors = scaled(run_instance(run)->node, (struct usage){ .cpu = 1, .mem = 1 });
        charged.of[USAGE_CPU] *= factors.cpu;
        charged.of[USAGE_MEM] *= factors.mem;
    }
    if (run->record.cleared_usec > *start_usec) {
        *start_usec = MIN(run->record.cleared_usec, end_usec);
        for (enum usage_kind kind = 0; kind < USAGE_KINDS; kind++)
            charged.of[kind] *= facts.seconds > 0 ? usec_to_seconds(end_usec - *start_usec) / facts.seconds : 0;
    }
    return charged;
}

struct consumption usage_of_allocation(const struct allocation *allocation, uint64_t now_usec, uint64_t *ret_since_usec,
                                       void *context)
{
    const struct run *run = allocation->owner;
    struct usage usage = run_usage(run);
    *ret_since_usec = run->record.start_usec;
    return charge(context, run, &usage, ret_since_usec, now_usec, false);
}

static struct spool_key key_of(const struct usage_account *account)
{
    AUTO(freep) char *name = usage_key(account->user, account->project);
    struct spool_key key;
    spool_key_init(&key, TABLE_USAGE);
    spool_key_add(&key, name, strlen(name));
    return key;
}

void usage_save(struct master *master, const struct usage_account *account)
{
    struct spool_key key = key_of(account);
    store_put(master, &key, &usage_account_type, account);
}

/* It is booked with or without a share tree, so that a new tree starts from what has happened. */
static void book(struct master *master, const struct run *run, const struct usage *usage,
                 const struct run_report *report)
{
    const struct request *request = job_request(run->job);
    struct usage_policy policy = usage_policy_of(catalog_sched_config(&master->catalog));
    uint64_t start = report->start_usec;
    struct consumption charged = charge(master, run, usage, &start, report->end_usec, true);
    const struct usage_account *account =
        usage_book(&master->accounts, &policy, request->owner.user, request->project, charged, start, report->end_usec);
    usage_save(master, account);
}

void usage_forget(struct master *master, const struct strv *users)
{
    MAP_EACH (struct usage_account, account, &master->accounts) {
        if (users->count == 0 || strv_contains(users, account->user)) {
            account->decayed = (struct consumption){ 0 }; /* the lifetime sums stay */
            usage_save(master, account);
        }
    }
    MAP_EACH (struct run, run, &master->runs) {
        if (users->count == 0 || strv_contains(users, job_owner(run->job))) {
            run->record.cleared_usec = now_usec();
            run_save(master, run);
        }
    }
    sched_invalidate_tickets(master->sched, NULL);
}

static int read_account(UNUSED const struct spool_key *key, const void *data, size_t size, void *context,
                        struct error *err)
{
    AUTO(usage_account_freep) struct usage_account *account = object_new(&usage_account_type);
    if (object_unpack(&usage_account_type, account, data, size, err) < 0 || !account->user)
        return error_set(err, -EBADMSG, "a record of usage is damaged");
    AUTO(freep) char *name = usage_key(account->user, account->project);
    object_free(&usage_account_type, map_put(&((struct master *)context)->accounts, name, TAKE(account)));
    return 0;
}

int usage_load(struct master *master, struct error *err)
{
    return store_scan(master, TABLE_USAGE, read_account, err);
}

static void write_record(struct master *master, const struct job *job, struct acct_record record)
{
    AUTO(job_spec_clear) struct job_spec spec = { 0 };
    AUTO(buf_free) struct buf classic = { 0 }, json = { 0 };
    const struct reservation *reservation = advance_get(master, job_request(job)->reservation);
    job_unpack(job, false, &spec);
    record.request = job_request(job);
    record.name = job->name;
    record.account = spec.account;
    record.department = sched_job_department(master->sched, &job->sched);
    record.job = job_id(job);
    record.submitted_usec = job->submitted_usec;
    record.reservation_submitted_usec = reservation ? reservation->submitted_usec : 0;
    acct_format_line(&record, &classic);
    report_accounting(master, &classic);
    if (master->catalog.config->reporting.accounting) {
        acct_format_json(&record, &json);
        store_append(master, LEDGER_CLASSIC, &classic);
        store_append(master, LEDGER_JSON, &json);
    }
}

static struct acct_record record_of(struct master *master, const struct run *run, const struct instance *instance,
                                    const struct run_report *report)
{
    sched_instances(master->sched); /* a change that is taken in later would free the values that this borrows */
    return (struct acct_record){ .report = report,
                                 .queue = instance->values->name,
                                 .host = instance->node->name,
                                 .pe = run->record.pe,
                                 .deleted_by = run->record.deleted_by,
                                 .task = job_is_array(run->job) ? run->record.task : 0,
                                 .slots = run->allocation->slots,
                                 .nice = instance->values->priority };
}

static void reserve_usage(const struct master *master, const struct run *run, struct run_report *report)
{
    bool reserved = params_of(master, run)->acct_reserved_usage;
    struct usage_facts facts = facts_of(master, run, &report->usage, report->start_usec, report->end_usec, reserved);
    struct consumption charged = usage_charge(&facts, reserved, false);
    report->usage.cpu = charged.of[USAGE_CPU];
    report->usage.mem = charged.of[USAGE_MEM];
    report->usage.maxvmem = reserved ? facts.bytes_a_slot * facts.slots : report->usage.maxvmem;
}

void account_run(struct master *master, const struct run *run, const struct run_report *report)
{
    struct run_report own = *report;
    struct usage whole = own.usage = scaled(run_instance(run)->node, report->usage);
    struct acct_record record = record_of(master, run, run_instance(run), &own);
    add_usage(&whole, &run->record.task_usage);
    if (report->start_usec)
        book(master, run, &whole, report);
    if (run->record.accounting_summary)
        own.usage = whole;
    reserve_usage(master, run, &own);
    record.map_grants = &run->allocation->map_grants;
    write_record(master, run->job, record);
}

void account_task(struct master *master, const struct part *part, const struct run_report *report)
{
    struct run *run = part->run;
    struct run_report own = *report;
    struct acct_record record = record_of(master, run, instance_of(part), &own);
    AUTO(freep) char *name = part_name(part);
    own.usage = scaled(instance_of(part)->node, report->usage);
    own.usage.vmem = own.usage.rss = 0;
    add_usage(&run->record.task_usage, &own.usage);
    run_save(master, run);
    if (params_of(master, run)->acct_reserved_usage) /* the master's record has the whole allocation */
        own.usage.cpu = own.usage.mem = own.usage.maxvmem = 0;
    record.pe_task = name;
    if (!run->record.accounting_summary)
        write_record(master, run->job, record);
}

void account_unrun(struct master *master, const struct job *job, const char *reason)
{
    struct run_report report = { .failed = FAILED_AFTER_JOB, .exit_status = 1, .reason = (char *)reason };
    write_record(
        master, job,
        (struct acct_record){
            .report = &report, .queue = UNRUN_PLACE, .host = UNRUN_PLACE, .task = job->array.first, .slots = 1 });
}
