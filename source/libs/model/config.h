/* The global configuration, a host's local one, and the scheduler's. */
#pragma once

#include "model/access.h"
#include "model/execd_params.h"
#include "model/job.h"

/* The global or a local configuration as it was written: only some keys, and their values verbatim. */
struct config_text {
    char *name; /* global, or a host */
    struct strv entries;
    struct buf unknown;
};
DECLARE_OBJECT(config_text)

struct power_params {
    char *off_program, *on_program;
    struct amount idle_time; /* 0 for never */
    uint32_t timeout_seconds, off_seconds;
    uint32_t off_rate, on_rate; /* hosts a minute; 0 for no limit */
    struct strv exempt;
};

struct qmaster_params {
    bool forbid_reschedule, forbid_apperror, enable_forced_qdel, forced_qdel_if_unknown, enforce_master_limit;
    bool no_auto_rescheduling, reschedule_kill, reschedule_slave, keep_place, keep_place_of_arrays, simulate_execds;
    bool any_submit_host;
    uint32_t jsv_timeout_seconds, jsv_threshold_msec;
    uint32_t reconnect_seconds;
    uint32_t history_entries;
    struct power_params power;
};

struct reporting_params {
    bool accounting, reporting, joblog, log_consumables;
    struct amount sharelog;
};

struct binding_params {
    uint32_t disabled, spares_first_core;
    bool implicit, on_any_host;
    char *default_unit; /* NULL for cores */
};

enum enforce_user { ENFORCE_USER_FALSE, ENFORCE_USER_TRUE, ENFORCE_USER_AUTO };

/* The configuration in effect: the defaults, then the global text, then the local one. */
struct config {
    char *execd_spool_dir, *mailer, *load_sensor, *prolog, *epilog, *administrator_mail, *gid_range, *jsv_url;
    char *set_token_cmd, *pag_cmd, *shepherd_cmd, *auto_user_default_project, *mail_tag;
    char *xterm, *qlogin_command, *qlogin_daemon, *rlogin_command, *rlogin_daemon, *rsh_command, *rsh_daemon,
        *port_range;
    struct strv login_shells, jsv_allowed_mod;
    uint32_t max_advance_reservations;
    struct access access;
    bool enforce_project, delegated_file_staging, reprioritize;
    uint32_t finished_jobs, min_uid, min_gid, enforce_user, loglevel;
    uint32_t max_aj_instances, max_aj_tasks, max_u_jobs, max_jobs, auto_user_oticket, auto_user_fshare;
    struct amount load_report_time, max_unheard, reschedule_unknown, auto_user_delete_time;
    struct amount lost_job_timeout, finished_jobs_keep_time, finished_jobs_max;
    bool enable_lost_job_reschedule;
    struct qmaster_params qmaster;
    struct execd_params execd;
    struct reporting_params reporting;
    struct binding_params binding;
    char *default_class;
    bool enforce_class;
};
DECLARE_OBJECT(config)
/* Only for telling which of these have no effect. */
extern const struct object_type cgroups_params_type;

/* The global configuration of a new cluster. */
struct config_text *config_text_default(void);
/* Like object_set(), with an error of one line that has the key, the value and the right form. */
int config_set(struct config *config, const char *key, const char *value, struct error *err);
/* `local` may be NULL. */
int config_build(const struct config_text *global, const struct config_text *local, struct config **ret,
                 struct error *err);
/* rsh_daemon or its like, and rsh_command or its like; NULL for builtin. */
const char *config_daemon_for(const struct config *config, enum interaction interaction);
const char *config_command_for(const struct config *config, enum interaction interaction);
/* How many jobs that have ended are kept, and for how long. Either may be infinite. */
struct finished_limits {
    double count, seconds;
};
struct finished_limits config_finished_limits(const struct config *config);
/* How often a job's usage is sampled; 0 for never. */
uint64_t config_poll_interval_usec(const struct config *config);

enum queue_sort { SORT_BY_LOAD, SORT_BY_SEQNO };
enum backfilling { BACKFILL_ALL, BACKFILL_NONE, BACKFILL_WITH_HARD_LIMIT };

#define SCHED_CONFIG_NAME "scheduler"
#define HALFLIFE_SEPARATORS ":;, \t"

struct sched_config {
    char *name;
    char *algorithm, *load_formula, *params, *halflife_decay_list, *policy_hierarchy, *job_info;
    struct amount interval, load_adjustment_decay_time, reprioritize_interval, default_duration;
    struct strv job_load_adjustments, usage_weights;
    uint32_t maxujobs, queue_sort, flush_submit_sec, flush_finish_sec, halftime, max_reservation;
    uint32_t tickets_functional, tickets_share, max_functional_jobs, max_pending_tasks;
    double compensation_factor, weight_user, weight_project, weight_department, weight_job;
    double weight_ticket, weight_waiting_time, weight_deadline, weight_urgency, weight_priority;
    bool share_override_tickets, share_functional_shares, report_pjob_tickets;
    char *backfilling, *host_sort_formula, *weight_queue_host_sort, *weight_queue_seqno; /* NULL until they are set */
    char *foreign[15];
    struct buf unknown;
};
DECLARE_OBJECT(sched_config)

struct sched_params {
    struct amount duration_offset;
    bool profile, monitor, preempt;
};
extern const struct object_type sched_params_type;
/* What `params` says; the duration has no text. */
struct sched_params sched_config_params(const struct sched_config *config);
/* Univa's keys, where they are set, overrule load_formula and queue_sort_method. */
const char *sched_config_formula(const struct sched_config *config);
enum queue_sort sched_config_queue_sort(const struct sched_config *config);
enum backfilling sched_config_backfilling(const struct sched_config *config);
/* Whether schedd_job_info covers the job. */
bool sched_config_explains(const struct sched_config *config, uint32_t job);

/* Turns a load_formula, a sum of [$]name[*weight] and constants, into "name=weight" pairs; a constant has no name. */
int load_formula_parse(const char *formula, struct strv *ret_terms, struct error *err);
