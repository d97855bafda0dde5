/* The job core: jobs, tasks, runs, dependencies, hosts and ended jobs. A command, a host's report or the time goes in.
 * Records, orders, coded replies and numbered events come out. It uses no clock, socket, file or database. */
#pragma once

#include "core/events.h"
#include "model/attach.h"
#include "model/audit.h"
#include "model/budget.h"
#include "model/demand_cause.h"
#include "model/edit.h"
#include "model/import.h"
#include "model/journal.h"
#include "model/token.h"

struct core;

/* Whoever sent a request, and where its replies go. */
struct caller {
    const struct identity *who;
    void *client; /* NULL if nobody listens */
};

/* ---- Running it */

/* The seed keeps clients from choosing their places in a hash table. */
struct core *core_new(const char *master_host, struct core_output output, uint64_t seed);
void core_free(struct core *core);
/* The time of day, and a clock that never jumps. They hold until the next call. */
void core_set_time(struct core *core, uint64_t now_usec, uint64_t uptime_usec);

/* Calls the reader for each record of the table, in the order of their keys. */
typedef int table_scan(enum table table, spool_reader *reader, struct core *core, void *context, struct error *err);
int core_load(struct core *core, table_scan *scan, void *context, struct error *err);
/* Gives a new cluster what it starts with. */
void core_found(struct core *core, const char *admin_user);

/* For each second. While commits fail, hosts are not blamed for their silence about orders. */
void core_tick(struct core *core, bool can_commit);
/* Takes one small step of the work that is pending; false if there was none. */
bool core_work(struct core *core);
/* Starts what fits, and sends the orders. Returns whether there is more to try at once. */
bool core_dispatch(struct core *core, unsigned *ret_starts);
/* Moves the changes since the last call into the batch, which must be empty. They must be committed together. */
void core_take_records(struct core *core, struct spool_batch *batch);
/* `data` is NULL if there is no such record. */
void core_script_read(struct core *core, const struct spool_key *key, const struct buf *data);
/* `failure` is NULL if the program succeeded. */
void core_power_called(struct core *core, const struct strv *hosts, bool on, const char *failure);
void blob_release(struct blob *blob);

/* ---- Requests about jobs. The first two take the request's members. They return NULL if all is said; or else an
 * operation, which lasts until `finished` is called. */

/* A submission whose key has been seen gets the same answer as then. */
struct operation *core_submit(struct core *core, struct caller caller, struct job_spec *spec, const struct buf *script,
                              const struct buf *key);
struct operation *core_act(struct core *core, struct caller caller, struct action *action);
/* Its client has gone. A submission is dropped, and an action goes on. */
void core_abandon(struct operation *operation);
/* `rejection` is NULL if the JSV let the job through. */
void core_verified(struct core *core, struct operation *operation, const struct error *rejection);
/* The job that was made for the key, or 0. */
uint32_t core_job_of_key(const struct core *core, const struct buf *key);

struct task_wish {
    uint32_t job, task;
    const char *host;
    const struct job_spec *command; /* with its variables, directory and stream key */
};
/* qrsh -inherit. Sets *ret to the task, which may be from an earlier call; or to NULL if the client should try again.
 */
int core_start_task(struct core *core, const struct identity *who, struct task_wish wish, const struct part **ret,
                    struct error *err);

struct attach_target {
    uint32_t job, task;    /* 0 if there is no such task; and the second for a job that is no array */
    const struct run *run; /* NULL if it has none */
};
/* Returns a REPLY_ATTACH_ code if the caller cannot have what it asks for now, and else 0. It changes nothing. */
uint32_t core_find_attached(struct core *core, const struct identity *who, const struct attach_request *request,
                            struct attach_target *ret);

struct past_output {
    struct launch launch; /* as much as a reader needs; the caller clears it */
    const struct exec_host *reader;
    uint32_t since, until; /* as in struct attach_request */
    bool is_host_away;     /* the task's own, which is launch.host */
};
/* The same for the output of JOB or JOB.TASK that has ended, or has run before. *ret starts zeroed.
 * REPLY_ATTACH_NOT_NOW says that the job is being read from the spool. */
uint32_t core_find_past_output(struct core *core, const struct identity *who, const char *target,
                               struct past_output *ret);

/* A client waits for the job's outcomes, or no longer does. The first returns those so far, as struct ended; or NULL
 * if they are not known. */
const struct vec *core_watch(struct core *core, uint32_t id);
void core_unwatch(struct core *core, uint32_t job);
/* The DRMAA session of that name needs an outcome no more. The task is its first, or 0. */
void core_reap(struct core *core, const char *user, const char *name, uint32_t job, uint32_t task);

/* ---- Requests about the cluster. Those that fail leave the reply to their caller. */

/* Takes the object, also if it fails. */
int core_put_object(struct core *core, struct caller caller, enum kind kind, enum put_mode mode, void *object,
                    struct error *err);
int core_edit_object(struct core *core, struct caller caller, struct edit *edit, struct error *err);
int core_remove_object(struct core *core, struct caller caller, enum kind kind, const char *name, struct error *err);
int core_reserve(struct core *core, struct caller caller, const struct reservation *wish, struct error *err);
int core_delete_advances(struct core *core, struct caller caller, const struct action *action, struct error *err);
/* For one call of core_reserve(), which may then take hosts that are off. Says whether there are any. */
bool core_presume_hosts_up(struct core *core, bool up);
/* Enters what a handler has done in the history; see audit_note(). */
void core_note_action(struct core *core, const struct identity *who, const char *kind, const char *object,
                      const char *action, const char *detail);
void core_pause_scheduler(struct core *core, bool paused);
/* Of these users, or with an empty list of everybody. */
void core_clear_usage(struct core *core, const struct strv *users);
/* Replaces what an earlier import brought for that user and project. */
void core_import_usage(struct core *core, const struct usage_account *line);
/* It never falls, or a number would be given out twice. */
void core_raise_job_number(struct core *core, uint32_t last);
/* What the name service says of a Unix group that a userset names. */
void core_set_group_id(struct core *core, const char *group, uint32_t gid);

/* ---- What hosts say */

struct registration {
    const char *incarnation; /* while it stays the same, the host lists each run that has had its go there */
    const char *address, *full_name;
    uint64_t started_usec;
    bool is_first;          /* no qmaster has confirmed a registration of this process yet */
    const struct vec *runs; /* of struct run_report */
    bool amends;            /* it can change the limits of the runs that it starts */
    bool reboots;           /* it knows reboot orders and health checks */
    uint64_t last_reboot;   /* the id of the last such order that was obeyed since the host booted */
    enum health health;
    const char *sickness;
    bool is_rebooting; /* the program of that order still runs */
};

/* Makes it, if need be. */
struct exec_host *core_host(struct core *core, const char *name);
void core_host_registered(struct core *core, struct exec_host *host, void *link, struct registration registration);
void core_host_disconnected(struct core *core, struct exec_host *host);
/* It is alive, whether or not it is served. */
void core_host_heard(struct core *core, struct exec_host *host);
/* Its execd calls, but speaks another version of the protocol. */
void core_host_outdated(struct core *core, struct exec_host *host);
/* Takes the names of the limits that it cannot raise for a process that runs. */
void core_host_fixed_limits(struct exec_host *host, struct strv *names);
/* NULL for a host that is to get no more jobs. */
void core_host_load(struct core *core, struct exec_host *host, const struct strv *load);
void core_host_health(struct core *core, struct exec_host *host, enum health health, const char *reason);
/* A host with a shadow master is not switched off. */
void core_host_has_shadow(struct exec_host *host, bool has_shadow);
/* The program has failed; or, without a failure, one that an earlier execd started has ended. */
void core_reboot_ended(struct core *core, struct exec_host *host, const struct reboot_order *order);
void core_run_ready(struct core *core, struct exec_host *host, uint64_t id);
void core_run_progress(struct core *core, struct exec_host *host, const struct run_report *report);
void core_run_result(struct core *core, struct exec_host *host, const struct run_report *report);

/* ---- Catching up after the spool was loaded from a dump */

/* An accounting record. The times are in seconds. */
struct recorded_end {
    uint32_t job, task, start, end, failed, exit_status;
    bool of_whole_job;
};
/* Says whether it was news. */
bool core_restore_end(struct core *core, const struct recorded_end *end);
void core_restore_finish(struct core *core, uint32_t last_job);

/* ---- Migration */

/* Like core_submit(). */
struct operation *core_import(struct core *core, struct caller caller, struct import *import,
                              const struct buf *scripts);
/* For a record of the old cluster. Says whether it was that of a task that was still held here, and is now gone. */
bool core_import_end(struct core *core, const struct recorded_end *end, const char *owner, const char *name);

/* ---- Budgets. What was spent is not spooled: it is counted from the accounting files, and then kept up. */

/* Takes the members of the rates. The spendings are of all runs that have ended, for the months from `since`. */
void core_set_spending(struct core *core, struct rates *rates, const struct vec *spendings, uint32_t since);
/* Why they cannot be counted, or NULL. What was set before stays in force. */
void core_set_spending_problem(struct core *core, const char *problem);
/* The earliest time that a budget needs; UINT32_MAX if there is none. */
uint32_t core_budgets_begin(const struct core *core);
/* Appends a new struct budget_row for each, by name. */
void core_list_budgets(struct core *core, struct vec *out);

/* ---- Tokens */

/* Copies it. */
int core_add_token(struct core *core, const struct token *token, struct error *err);
/* These two pass over what has expired. The second has the oldest first, of everybody for NULL; the caller frees the
 * vec. */
const struct token *core_find_token(const struct core *core, const struct buf *digest);
struct vec core_list_tokens(const struct core *core, const char *user);
void core_revoke_token(struct core *core, const struct token *token);

/* ---- Counts, which are kept up as jobs change */

const struct job_tally *core_tally(struct core *core);
/* Of struct job_tally. Their number is bounded: the names beyond it share one. */
const struct map *core_tallies(struct core *core, enum tally_kind kind);
/* For each enum demand_cause. Tasks in line have the cause that their cohort, the jobs with equal requests, was last
 * judged to have; at first DEMAND_NONE. */
struct demand_count {
    int64_t tasks, slots;
};
const struct demand_count *core_demand(struct core *core);
uint32_t core_count_cohorts(struct core *core);
/* Has the one that is most due judged, by its first job. */
void core_judge_cohort(struct core *core, enum demand_cause (*judge)(const struct job *job, void *context),
                       void *context);

/* A job's waiting tasks by what keeps them out of line; under DEMAND_NONE those that are in it. */
#define WAITING_CAUSES (DEMAND_BEING_CHANGED + 1)
struct waiting {
    uint32_t tasks[WAITING_CAUSES];
    uint32_t siblings, cause_of_siblings; /* under -tcon y: pending ones that have the cause of other tasks */
};
struct waiting core_count_waiting(const struct core *core, const struct job *job);
void core_count_tasks(const struct core *core, const struct job *job, uint32_t ret[PHASES]);

/* Slots, on average over a minute: of running jobs, of the hosts, and of pending jobs. It holds until the next. */
struct use_sample {
    uint32_t time;
    double used, total, waiting;
};
/* Appends those of the last day, and one for the present moment. */
void core_list_use(struct core *core, struct buf *out);

/* The entries of the journal that are kept come after the first number, up to the second. */
struct journal_span {
    uint64_t before, last;
};
struct journal_span core_journal_span(const struct core *core);
const struct journal_entry *core_journal_entry(const struct core *core, uint64_t number);

/* ---- Reading */

struct core_totals {
    uint32_t jobs, runs, last_job;
    uint64_t last_event;
    bool scheduler_paused;
};
struct core_totals core_totals(const struct core *core);
const struct catalog *core_catalog(const struct core *core);
/* For questions. It brings its caches up to date on demand, and so is not const. */
struct sched *core_sched(const struct core *core);
const struct sched_params *core_sched_params(const struct core *core);
bool core_is_manager(const struct core *core, const struct identity *who);
bool core_is_operator(const struct core *core, const struct identity *who);
/* After loading: an admin or submit host that host_aliases now gives another name has its rights under that. */
void core_rename_listed_hosts(struct core *core);
bool core_is_admin_host(const struct core *core, const char *host);
bool core_is_submit_host(const struct core *core, const char *host);
/* Gives resources their full names, and checks their values. `job` is NULL for those of a query. */
int core_check_resources(const struct catalog *catalog, struct strv *resources, const struct job_spec *job,
                         struct error *err);
/* Whether the job could run, if only it were known whether its owner is in some userset. */
bool core_awaits_groups(const struct core *core, const struct request *request, struct reason *ret);

const struct job *core_job(const struct core *core, uint32_t id);
/* The first with a number above *id, which becomes that number. */
const struct job *core_next_job(const struct core *core, uint32_t *id);
const struct reservation *core_next_advance(const struct core *core, uint32_t *id);
const struct reservation *core_advance(const struct core *core, uint32_t id);
/* Of struct exec_host. */
const struct vec *core_hosts(const struct core *core);
const struct exec_host *core_find_host(const struct core *core, const char *name);
const struct config *core_host_config(const struct core *core, const struct exec_host *host);
/* These append a struct closure for each thing that keeps the host as a whole, or the one instance, out of service. */
void core_list_host_closures(const struct core *core, const char *name, struct vec *out);
void core_list_queue_closures(const struct core *core, const struct instance *instance, struct vec *out);
/* Why the instance is in error, or NULL. */
const char *core_queue_error(const struct core *core, const struct instance *instance);

/* The first entry of the history of changes with a number above *serial, which becomes that number. Fills a zeroed
 * entry, or returns false. */
bool core_next_audit(const struct core *core, uint64_t *serial, struct audit_entry *ret);

/* Finds jobs by owner and name, in the order of their numbers. Jobs may come and go meanwhile. */
struct selector {
    const struct strv *users; /* patterns; none for all */
    const char *name;         /* a wildcard */
    uint32_t last;            /* only jobs above this count */
    bool has_operators;       /* the name is a whole pattern, as in a dependency */
    bool done;

    bool begun, scans;
    size_t prefix;
    struct strv owners;
};
/* NULL after a bounded search, or when it is `done`. */
const struct job *selector_next(const struct core *core, struct selector *selector);
void selector_clear(struct selector *selector);

/* Finds a page of jobs. It borrows the wish, whose offset and limit must be within their bounds. */
struct search *core_search(struct core *core, const struct job_search *wish);
/* Takes one small step; false when it is complete. The core may change between two steps. */
bool search_work(struct search *search);
/* Appends the jobs of the page, and the first of the next if there is one. Returns how many match in all. */
uint32_t search_result(struct search *search, struct ids *ret);
void search_free(struct search *search);

/* Finds a user's jobs by a wildcard: all that are present, and those that have ended, but for any that a qwait has seen
 * before the next job of their name came. A job that ends meanwhile may be found twice. */
struct roundup {
    struct selector selector;
    struct strv users;
    uint32_t last;
    bool done;
};
void roundup_begin(struct roundup *roundup, const char *user, const char *name);
/* 0 after a bounded search, or when it is `done`. */
uint32_t roundup_next(const struct core *core, struct roundup *roundup);
void roundup_clear(struct roundup *roundup);
/* A qwait has seen the jobs of that name. */
void core_note_waited(struct core *core, const char *user, const char *name);

const struct finished_job *core_finished(const struct core *core, uint32_t id);
const struct finished_job *core_next_finished(const struct core *core, uint32_t *id);
void finished_unpack(const struct finished_job *job, struct job_summary *ret);
/* Fills a zeroed spec. Fails with -EAGAIN while it is being read, and with -ENOENT if it is not kept. */
int core_finished_spec(struct core *core, const struct finished_job *job, struct job_spec *ret);
/* Of any of the last four million jobs: says whether it is known to have ended, and how. */
bool core_verdict(const struct core *core, uint32_t id, bool *ret_failed);
/* The ended tasks of an array that is still there, as struct end_group. The first has only their counts. */
const struct vec *core_task_ends(const struct core *core, uint32_t job);
void core_list_task_ends(const struct core *core, uint32_t job, struct vec *out);
const struct job *core_next_partly_ended(const struct core *core, uint32_t *id);

/* The bits of enum job_filter that waiting tasks in this state answer to; and those of a run. */
uint32_t waiting_filters(const struct job *job, uint32_t state);
uint32_t core_run_filters(const struct core *core, const struct run *run);

/* Unpacks a request into a zeroed spec. The environment may be NULL. */
void spec_unpack(const struct content *spec, const struct content *environment, struct job_spec *ret);
/* The jobs on either side of its dependencies that still exist. */
struct relatives {
    struct ids predecessors, successors, task_predecessors, task_successors;
};
struct relatives core_relatives(const struct core *core, const struct job *job);
/* NULL if the task has none. */
struct setback *setback_find(const struct job *job, uint32_t task);
/* Until when its next task may not pre-empt; 0 if it may. */
uint64_t core_preempts_after(const struct core *core, const struct job *job);
bool job_is_settled(const struct job *job);
/* Lowest task first. The caller frees the vec. */
struct vec job_runs(const struct job *job);
const struct run *core_run_of(struct core *core, const struct job *job, uint32_t task);
/* As qstat shows it: r or t while it is let run; else s, S or T, as a person, its queue or a threshold suspended it. */
const char *core_run_activity(const struct core *core, const struct run *run);
/* What the run and its parts have used so far. */
struct usage run_usage(const struct run *run);
/* What its record would have if it ended now, without the tasks that have their own. False if it has not started. */
bool core_report_so_far(const struct core *core, const struct run *run, struct run_report *ret);
const struct host_terms *run_terms_on(const struct run *run, const char *host);
/* Such as 1.node2. The caller frees it. */
char *part_name(const struct part *part);

/* The oldest of the runs in qstat -s z that was noted after that time; the others follow by `of_listed`. */
const struct ended *core_listed_after(const struct core *core, uint64_t noted_usec);
/* The oldest outcome that a session has yet to reap; the others follow by `of_session`. */
const struct ended *core_first_unreaped(const struct core *core, const char *user, const char *name);
const struct job *core_next_of_session(const struct core *core, const char *user, const char *name, uint32_t *id);

/* ---- Expected starts. A forecast plays the scheduler's future on copies of the jobs, and changes nothing. */

struct forecast;
struct estimate {
    uint64_t next_usec, last_usec; /* of its waiting tasks; 0 if not known */
    struct reason reason;          /* if either is not; the caller clears it */
};

/* It ends once the jobs that are asked about are settled. NULL while another is being worked out. */
struct forecast *core_forecast(struct core *core, bool (*is_asked)(const struct job *job, void *context),
                               void *context);
/* Takes one small step; false when it is complete. The core may change between two steps. */
bool forecast_work(struct forecast *forecast);
/* Has it look no further. It still takes steps to complete. */
void forecast_cut_short(struct forecast *forecast);
/* Of a complete one. */
struct estimate forecast_estimate(const struct forecast *forecast, const struct job *job);
void forecast_free(struct forecast *forecast);
