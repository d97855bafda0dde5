#include "observers/accounting.h"

#include "acct/record.h"
#include "model/people.h"
#include "model/unbound.h"
#include "observers/reporting.h"
#include "store/spending.h"
#include "store/store.h"

/* Where the run was told to work, whatever qalter has said since; or else the owner's home. The caller frees it. */
static char *directory_of(const struct core_event *event, const struct job_spec *present)
{
    AUTO(job_spec_clear) struct job_spec granted = { 0 };
    const struct content *spec = event->kind == CORE_RUN_ACCOUNTED ? event->run->terms->spec : event->job->spec;
    if (spec == event->job->spec && present->directory)
        return xstrdup(present->directory);
    spec_unpack(spec, event->job->environment, &granted);
    return xstrdup(text_or(granted.directory, text_or(pairs_get(&granted.origin, "SGE_O_HOME"), "")));
}

/* The resources are those that were granted. The name and the account are the job's, as qalter has left them. A record
 * goes to the files; or, for a run that goes on, to `so_far`. */
static void write_record(struct master *master, const struct core_event *event, struct acct_record record,
                         struct buf *so_far)
{
    AUTO(job_spec_clear) struct job_spec spec = { 0 };
    AUTO(buf_free) struct buf classic = { 0 }, json = { 0 };
    const struct job *job = event->job;
    const struct reservation *reservation = core_advance(master->core, record.request->reservation);
    spec_unpack(job->spec, NULL, &spec);
    record.report = event->report;
    record.name = job->name;
    record.account = spec.account;
    record.job = job_id(job);
    record.task = job_is_array(job) ? event->tasks.first : 0;
    record.submitted_usec = job->submitted_usec;
    record.reservation_submitted_usec = reservation ? reservation->submitted_usec : 0;
    if (so_far) {
        acct_format_json(&record, so_far);
        return;
    }
    acct_format_line(&record, &classic);
    report_accounting(master, &classic);
    if (master_config(master)->reporting.accounting) {
        AUTO(freep) char *directory = directory_of(event, &spec);
        record.directory = directory;
        record.command_line = spec.command_line;
        acct_format_json(&record, &json);
        store_append(master, LEDGER_CLASSIC, &classic);
        store_append(master, LEDGER_JSON, &json);
        spending_note_record(master, &json);
    }
}

/* The job's own record speaks of all its hosts, and a task's of the one where it ran. */
static char *describe_unbound(const struct run *run, const struct grant *place, bool of_task)
{
    if (!of_task)
        return unbound_describe(&run->record.unbound, &run->record.grants);
    const struct unbound_host *entry = unbound_find(&run->record.unbound, place->host);
    return entry ? unbound_describe_host(entry) : NULL;
}

static void account_run(struct master *master, const struct core_event *event, struct buf *so_far)
{
    const struct run *run = event->run;
    const struct grant *place = run->record.grants.items[0];
    AUTO(freep) char *task = event->part ? part_name(event->part) : NULL;
    EACH (struct grant, grant, &run->record.grants)
        if (event->part && !streq(place->host, event->part->record.host))
            place = grant;
    AUTO(freep) char *unbound = describe_unbound(run, place, task != NULL);
    const struct request *granted = allocation_request(run->allocation);
    AUTO(request_freep) struct request *mean = run->record.changes.count ? object_copy(&request_type, granted) : NULL;
    if (mean) /* other programs multiply it by the run's time */
        resource_changes_average(&run->record.changes, core_catalog(master->core), event->report->start_usec,
                                 event->report->end_usec, mean);
    struct acct_grants grants = { run->record.id,           run->record.eligible,
                                  &run->record.grants,      &run->record.holdings,
                                  &run->record.suspensions, &run_terms_on(run, place->host)->limits,
                                  run_task_usage(run),      run->record.accounting_summary && run->record.tight };
    write_record(master, event,
                 (struct acct_record){ .request = mean ? mean : granted,
                                       .queue = place->queue,
                                       .host = place->host,
                                       .department = text_or(run->terms->department, DEFAULT_DEPARTMENT),
                                       .pe = run->record.pe,
                                       .deleted_by = run->record.deleted_by,
                                       .slots = run->allocation->slots,
                                       .nice = run_terms_on(run, place->host)->nice,
                                       .pe_task = task,
                                       .unbound = unbound,
                                       .preempted = task ? NULL : &run->record.preempted,
                                       .preempted_by = task ? NULL : &run->record.preempted_by,
                                       .changes = task ? NULL : &run->record.changes,
                                       .binding = task ? NULL : text_or(event->report->binding, run->binding),
                                       .map_grants = task ? NULL : &run->allocation->map_grants,
                                       .granted = task ? NULL : &grants },
                 so_far);
}

bool accounting_format_so_far(struct master *master, const struct run *run, struct buf *out)
{
    struct run_report report;
    if (!core_report_so_far(master->core, run, &report))
        return false;
    account_run(master,
                &(struct core_event){ CORE_RUN_ACCOUNTED, .job = run->job, .tasks = one_task(run->record.task),
                                      .run = run, .report = &report },
                out);
    return true;
}

void accounting_observe(struct master *master, const struct core_event *event)
{
    if (event->kind == CORE_RUN_ACCOUNTED)
        account_run(master, event, NULL);
    else if (event->kind == CORE_TASK_GIVEN_UP)
        write_record(
            master, event,
            (struct acct_record){ .request = job_request(event->job),
                                  .queue = UNRUN_PLACE,
                                  .host = UNRUN_PLACE,
                                  .deleted_by = event->text,
                                  .department = sched_job_department(core_sched(master->core), &event->job->sched),
                                  .slots = 1 },
            NULL);
}
