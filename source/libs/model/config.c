/* The global and the local configuration. */
#include "model/config.h"

#include "base/clock.h"
#include "base/number.h"
#include "base/pattern.h"
#include "base/range.h"
#include "base/text.h"
#include "model/host.h"
#include "model/layout.h"
#include "model/params.h"

static int accept_gid_range(UNUSED const struct codec *codec, char **text, struct error *err)
{
    AUTO(ranges_free) struct ranges ranges = { 0 };
    if (ranges_parse(*text, RANGE_TASKS, &ranges, err) < 0)
        return -EINVAL;
    if (ranges_hull(&ranges).first < 100)
        return error_set(err, -EINVAL, "minimum group id in gid_range may not be less than 100");
    return 0;
}

static int accept_port_range(UNUSED const struct codec *codec, char **text, struct error *err)
{
    AUTO(ranges_free) struct ranges ranges = { 0 };
    if (ranges_parse(*text, RANGE_TASKS, &ranges, err) < 0)
        return -EINVAL;
    return ranges_hull(&ranges).last > UINT16_MAX ? error_set(err, -EINVAL, "a port is at most 65535") : 0;
}

static int accept_loglevel(UNUSED const struct codec *codec, char **text, UNUSED struct error *err)
{
    if (strcaseeq(*text, "log_crit") || strcaseeq(*text, "log_debug"))
        text_replace(text, strcaseeq(*text, "log_crit") ? "log_err" : "log_info");
    return 0;
}

/* Where 0 stands for no limit, or for never, so do the words. */
static int accept_off(const struct codec *codec, char **text, UNUSED struct error *err)
{
    if (is_unlimited(*text) || strcaseeq(*text, codec->measure ? "false" : "INFINITY"))
        text_replace(text, "0");
    return 0;
}

static int accept_seconds(UNUSED const struct codec *codec, char **text, UNUSED struct error *err)
{
    double seconds;
    if (parse_duration(*text, &seconds)) {
        free(*text);
        *text = xasprintf("%.0f", seconds);
    }
    return 0;
}

static bool measure_count(const char *text, double *ret)
{
    uint32_t count = 0;
    bool is_infinite = is_unlimited(text) || strcaseeq(text, "INFINITY"),
         is_valid = is_infinite || parse_u32(text, &count);
    *ret = is_infinite ? INFINITY : (double)count;
    return is_valid;
}

static const struct codec codec_port_range = { .storage = STORE_STRING,
                                               .accept = accept_port_range,
                                               .form = "ports such as 40000-40999" };
static const struct codec codec_gid_range = { .storage = STORE_STRING, .accept = accept_gid_range };
static const struct codec codec_enforce_user = CODEC_ENUM("enforce_user", "false", "true", "auto");
static const struct codec codec_loglevel =
    CODEC_ENUM_WITH(accept_loglevel, "loglevel", "log_err", "log_warning", "log_info");
static const struct codec codec_most = { .storage = STORE_U32,
                                         .accept = accept_off,
                                         .form = "a whole number, or 0 for no limit" };
static const struct codec codec_rate = { .storage = STORE_U32, .form = "a whole number, or 0 for no limit" };
static const struct codec codec_period = {
    .storage = STORE_AMOUNT, .accept = accept_off, .measure = parse_duration, .form = TIME_FORM
};
static const struct codec codec_keep_time = { .storage = STORE_AMOUNT, .measure = parse_duration, .form = TIME_FORM };
static const struct codec codec_keep_count = { .storage = STORE_AMOUNT,
                                               .measure = measure_count,
                                               .form = "a whole number or INFINITY" };
static const struct codec codec_seconds = { .storage = STORE_U32, .accept = accept_seconds, .form = TIME_FORM };

/* Commas and blanks part the parameters themselves. */
static int parse_exempt_hosts(UNUSED const struct codec *codec, void *member, const char *text, struct error *err)
{
    AUTO(strv_free) struct strv hosts = { 0 };
    strv_split(&hosts, text, ":");
    EACH (char, pattern, &hosts)
        if (pattern_check(pattern, err) < 0)
            return -EINVAL;
    strv_move(member, &hosts);
    return 0;
}

static const struct codec codec_exempt_hosts = {
    .storage = STORE_STRINGS, .parse = parse_exempt_hosts, .separator = ":", .form = "hosts, as in login*:@always"
};

/* clang-format off */
#define PARAM(tag, name, member, ...) FIELD(tag, name, struct qmaster_params, member, __VA_ARGS__)
static const struct field qmaster_param_fields[] = {
    FIELD(1, "FORBID_RESCHEDULE",  struct qmaster_params, forbid_reschedule,  codec_bool, "false"),
    FIELD(2, "FORBID_APPERROR",    struct qmaster_params, forbid_apperror,    codec_bool, "false"),
    FIELD(3, "ENABLE_FORCED_QDEL", struct qmaster_params, enable_forced_qdel, codec_bool, "false"),
    PARAM( 4, "ENABLE_FORCED_QDEL_IF_UNKNOWN",     forced_qdel_if_unknown, codec_bool, "false"),
    PARAM( 5, "ENABLE_ENFORCE_MASTER_LIMIT",       enforce_master_limit,   codec_bool, "false"),
    PARAM( 6, "DISABLE_AUTO_RESCHEDULING",         no_auto_rescheduling,   codec_bool, "false"),
    PARAM( 7, "ENABLE_RESCHEDULE_KILL",            reschedule_kill,        codec_bool, "false"),
    PARAM( 8, "ENABLE_RESCHEDULE_SLAVE",           reschedule_slave,       codec_bool, "false"),
    PARAM( 9, "OLD_RESCHEDULE_BEHAVIOR",           keep_place,             codec_bool, "false"),
    PARAM(10, "OLD_RESCHEDULE_BEHAVIOR_ARRAY_JOB", keep_place_of_arrays,   codec_bool, "false"),
    PARAM(11, "SIMULATE_EXECDS",                   simulate_execds,        codec_bool, "false"),
    PARAM(12, "jsv_timeout",                       jsv_timeout_seconds,    codec_seconds, "10"),
    PARAM(13, "jsv_threshold",                     jsv_threshold_msec,     codec_u32,  "5000"),
    PARAM(20, "ALLOW_ANY_SUBMITHOSTS",             any_submit_host,        codec_bool, "false"),
    PARAM(21, "ijs_reconnect_timeout",             reconnect_seconds,      codec_seconds, "0"),
    PARAM(22, "HISTORY_ENTRIES",                   history_entries,        codec_u32,  "100000"),
    PARAM(23, "POWER_OFF_PROGRAM",                 power.off_program,      codec_path, NULL),
    PARAM(24, "POWER_ON_PROGRAM",                  power.on_program,       codec_path, NULL),
    PARAM(25, "POWER_IDLE_TIME",                   power.idle_time,        codec_period, "1800"),
    PARAM(26, "POWER_TIMEOUT",                     power.timeout_seconds,  codec_interval, "600"),
    PARAM(27, "POWER_OFF_TIME",                    power.off_seconds,      codec_seconds, "30"),
    PARAM(28, "POWER_OFF_RATE",                    power.off_rate,         codec_rate, "60"),
    PARAM(29, "POWER_ON_RATE",                     power.on_rate,          codec_rate, "300"),
    PARAM(30, "POWER_EXEMPT",                      power.exempt,           codec_exempt_hosts, NULL),
    OBSOLETE_FIELD("DISABLE_AUTOMATIC_SESSIONS"), OBSOLETE_FIELD("DISABLE_SECONDARY_DS"),
    OBSOLETE_FIELD("DISABLE_SECONDARY_DS_READER"), OBSOLETE_FIELD("DISABLE_SECONDARY_DS_EXECD"),
    OBSOLETE_FIELD("MAX_DS_DEVIATION"),
    OBSOLETE_FIELD("MAX_DYN_EC"), OBSOLETE_FIELD("STREE_SPOOL_INTERVAL"), OBSOLETE_FIELD("MAX_JOB_DELETION_TIME"),
    IDLE_FIELD("MONITOR_TIME", NULL), IDLE_FIELD("LOG_MONITOR_MESSAGE", "true"), IDLE_FIELD("ENABLE_MTRACE", NULL),
    IDLE_FIELD("PROF_SIGNAL", NULL), IDLE_FIELD("PROF_WORKER", NULL), IDLE_FIELD("PROF_LISTENER", NULL),
    IDLE_FIELD("PROF_DELIVER", NULL), IDLE_FIELD("PROF_TEVENT", NULL), IDLE_FIELD("PROF_SCHEDULER", NULL),
    IDLE_FIELD("NO_AUTHENTICATION", NULL), IDLE_FIELD("NO_SECURITY", NULL), IDLE_FIELD("print_malloc_info", NULL),
    IDLE_FIELD("GDI_TIMEOUT", "60"), IDLE_FIELD("GDI_RETRIES", NULL), IDLE_FIELD("CL_PING", NULL),
    IDLE_FIELD("SCHEDULER_TIMEOUT", NULL), IDLE_FIELD("SIMULATE_HOSTS", NULL),
    IDLE_FIELD("ENABLE_SUBMIT_LIB_PATH", "true"), IDLE_FIELD("ENABLE_SUBMIT_LD_PRELOAD", "true"),
    IDLE_FIELD("ENABLE_SUP_GRP_EVAL", "true"), /* of these three, true is what happens here */
};

static const struct field reporting_param_fields[] = {
    FIELD(1, "accounting", struct reporting_params, accounting, codec_bool,     "true"),
    FIELD(2, "reporting",  struct reporting_params, reporting,  codec_bool,     "false"),
    FIELD(3, "joblog",     struct reporting_params, joblog,     codec_bool,     "false"),
    FIELD(4, "sharelog",   struct reporting_params, sharelog,   codec_period,   "00:00:00"),
    FIELD(5, "log_consumables", struct reporting_params, log_consumables, codec_bool, "false"),
    OBSOLETE_FIELD("flush_time"), OBSOLETE_FIELD("accounting_flush_time"), OBSOLETE_FIELD("sync_write"),
    IDLE_FIELD("old_accounting", "true"), IDLE_FIELD("old_reporting", "true"),
    IDLE_FIELD("usage_patterns", NULL), IDLE_FIELD("monitoring", NULL), IDLE_FIELD("online_usage", NULL),
};

/* Jobs are always contained, bound, frozen, killed whole and held to their memory. */
static const struct field cgroups_param_fields[] = {
    OBSOLETE_FIELD("cgroup_path"), OBSOLETE_FIELD("mount"), OBSOLETE_FIELD("cpuset"), OBSOLETE_FIELD("freezer"),
    OBSOLETE_FIELD("freeze_pe_tasks"), OBSOLETE_FIELD("killing"), OBSOLETE_FIELD("h_vmem_limit"),
    OBSOLETE_FIELD("m_mem_free_hard"),
    IDLE_FIELD("m_mem_free_soft", NULL), IDLE_FIELD("forced_numa", NULL), IDLE_FIELD("min_memory_limit", NULL),
};

static const struct codec codec_binding_enabled = CODEC_ENUM("enabled", "true", "false");
static const struct codec codec_binding_filter = CODEC_ENUM("filter", "NONE", "first_core");
static const struct field binding_param_fields[] = {
    FIELD(1, "enabled",      struct binding_params, disabled,          codec_binding_enabled, NULL),
    FIELD(2, "implicit",     struct binding_params, implicit,          codec_bool,            NULL),
    FIELD(3, "default_unit", struct binding_params, default_unit,      codec_bind_unit,       NULL),
    FIELD(4, "on_any_host",  struct binding_params, on_any_host,       codec_bool,            NULL),
    FIELD(5, "filter",       struct binding_params, spares_first_core, codec_binding_filter,  NULL),
    IDLE_FIELD("mode", "default"),
};
/* clang-format on */

static const struct object_type binding_params_type =
    OBJECT_TYPE("binding_params", struct binding_params, binding_param_fields);
static const struct codec codec_binding_params = CODEC_PARAMS(binding_params_type);

static const struct object_type qmaster_params_type =
    OBJECT_TYPE("qmaster_params", struct qmaster_params, qmaster_param_fields);
static const struct object_type reporting_params_type =
    OBJECT_TYPE("reporting_params", struct reporting_params, reporting_param_fields);
const struct object_type cgroups_params_type = OBJECT_TYPE("cgroups_params", char, cgroups_param_fields);

/* A word after POWER_EXEMPT that is no parameter was meant as a host, which would be switched off. */
static int check_exempt_commas(const char *text, struct error *err)
{
    AUTO(strv_free) struct strv items = { 0 }, idle = { 0 };
    params_split(text, &items);
    params_list_idle(&qmaster_params_type, text, &idle);
    for (uint32_t i = 1; i < items.count; i++)
        if (strncasecmp(items.items[i - 1], "POWER_EXEMPT=", strlen("POWER_EXEMPT=")) == 0 &&
            !strchr(items.items[i], '=') && strv_contains(&idle, items.items[i]))
            return error_set(err, -EINVAL, "error: the hosts of POWER_EXEMPT are parted by colons, as in %s:%s",
                             items.items[i - 1], items.items[i]);
    return 0;
}

static int parse_qmaster_params(const struct codec *codec, void *member, const char *text, struct error *err)
{
    const struct power_params *power = &((struct qmaster_params *)member)->power;
    if (check_exempt_commas(text, err) < 0 || params_parse(codec, member, text, err) < 0)
        return -EINVAL;
    if (power->off_program && !power->on_program)
        return error_set(err, -EINVAL, "error: POWER_OFF_PROGRAM in qmaster_params needs a POWER_ON_PROGRAM too");
    return 0;
}

static const struct codec codec_qmaster_params = { .storage = STORE_OBJECT,
                                                   .type = &qmaster_params_type,
                                                   .parse = parse_qmaster_params };
static const struct codec codec_reporting_params = CODEC_PARAMS(reporting_params_type);

/* clang-format off */
#define ROW(tag, member, ...) FIELD(tag, #member, struct config, member, __VA_ARGS__)

static const struct field config_fields[] = {
    ROW( 1, execd_spool_dir,           codec_path,         "/var/spool/sge"),
    ROW( 2, mailer,                    codec_program,      "/usr/bin/mail"),
    ROW(39, xterm,                     codec_program,      "/usr/bin/xterm"),
    ROW( 3, load_sensor,               codec_string,       "none"),
    ROW( 4, prolog,                    codec_procedure,    "none"),
    ROW( 5, epilog,                    codec_procedure,    "none"),
    { .name = "shell_start_mode",      .initial = "posix_compliant", .flags = FIELD_OBSOLETE },
    ROW( 6, login_shells,              codec_comma_names,  "sh,bash,ksh,csh,tcsh"),
    ROW( 7, min_uid,                   codec_u32,          "100"),
    ROW( 8, min_gid,                   codec_u32,          "100"),
    USER_LIST_FIELDS(9, struct config, codec_names, "none"),
    PROJECT_LIST_FIELDS(11, struct config, codec_names, "none"),
    ROW(13, enforce_project,           codec_bool,         "false"),
    ROW(14, enforce_user,              codec_enforce_user, "auto"),
    ROW(15, load_report_time,          codec_duration,     "00:00:40"),
    ROW(16, max_unheard,               codec_duration,     "00:05:00"),
    ROW(17, reschedule_unknown,        codec_period,       "00:00:00"),
    ROW(18, loglevel,                  codec_loglevel,     "log_warning"),
    ROW(19, administrator_mail,        codec_string,       "none"),
    ROW(60, mail_tag,                  codec_string,       NULL),
    ROW(20, set_token_cmd,             codec_string,       "none", .flags = FIELD_IDLE),
    ROW(21, pag_cmd,                   codec_string,       "none", .flags = FIELD_IDLE),
    { .name = "token_extend_time",     .initial = "none", .flags = FIELD_OBSOLETE | FIELD_IDLE },
    ROW(22, shepherd_cmd,              codec_path,         "none"),
    FIELD(23, "qmaster_params",   struct config, qmaster,   codec_qmaster_params,   "none"),
    FIELD(24, "execd_params",     struct config, execd,     codec_execd_params,     "none"),
    FIELD(25, "reporting_params", struct config, reporting, codec_reporting_params,
          "accounting=true reporting=false flush_time=00:00:15 joblog=false sharelog=00:00:00"),
    ROW(38, finished_jobs,             codec_u32,          "100"),
    ROW(26, gid_range,                 codec_gid_range,    "20000-20500"),
    ROW(40, qlogin_command,            codec_string,       "builtin"),
    ROW(41, qlogin_daemon,             codec_string,       "builtin"),
    ROW(42, rlogin_command,            codec_string,       "builtin"),
    ROW(43, rlogin_daemon,             codec_string,       "builtin"),
    ROW(44, rsh_command,               codec_string,       "builtin"),
    ROW(45, rsh_daemon,                codec_string,       "builtin"),
    ROW(46, port_range,                codec_port_range,   NULL),
    ROW(27, max_aj_instances,          codec_most,         "2000"),
    ROW(28, max_aj_tasks,              codec_most,         "75000"),
    ROW(29, max_u_jobs,                codec_most,         "0"),
    ROW(30, max_jobs,                  codec_most,         "0"),
    ROW(31, auto_user_oticket,         codec_u32,          "0"),
    ROW(32, auto_user_fshare,          codec_u32,          "0"),
    ROW(33, auto_user_default_project, codec_name,         "none", .refers = KIND_PROJECT),
    ROW(34, auto_user_delete_time,     codec_period,       "86400"),
    ROW(35, delegated_file_staging,    codec_bool,         "false", .flags = FIELD_IDLE),
    ROW(47, max_advance_reservations,  codec_most,         "0"),
    ROW(36, reprioritize,              codec_bool,         "0", .flags = FIELD_IDLE),
    ROW(37, jsv_url,                   codec_string,       "none"),
    ROW(48, jsv_allowed_mod,           codec_comma_names,  "ac,h,i,e,o,j,M,N,p,w"),
    ROW(61, lost_job_timeout,          codec_period,       NULL),
    ROW(62, enable_lost_job_reschedule, codec_bool,        NULL),
    OBSOLETE_FIELD("cgroups_params"), /* it had the tag 49 */
    IDLE_FIELD("libjvm_path", NULL), OBSOLETE_FIELD("additional_jvm_args"), OBSOLETE_FIELD("conf_version"),
    /* Releases before 6.0 */
    IDLE_FIELD("admin_user", NULL), IDLE_FIELD("default_domain", NULL), IDLE_FIELD("ignore_fqdn", "true"),
    IDLE_FIELD("qmaster_spool_dir", NULL), IDLE_FIELD("binary_path", NULL), IDLE_FIELD("schedd_params", NULL),
    IDLE_FIELD("stat_log_time", "48:00:00"),
    /* Open Cluster Scheduler */
    FIELD(70, "binding_params", struct config, binding, codec_binding_params, NULL),
    IDLE_FIELD("gdi_request_limits", NULL), IDLE_FIELD("jsv_params", NULL), IDLE_FIELD("topology_file", NULL),
    ROW(80, finished_jobs_keep_time, codec_keep_time, NULL),
    ROW(81, finished_jobs_max,       codec_keep_count, NULL),
    /* Univa */
    FIELD(71, "default_jc", struct config, default_class, codec_string, NULL, .refers = KIND_JOB_CLASS),
    FIELD(72, "enforce_jc", struct config, enforce_class, codec_bool,   NULL),
};

static const struct field config_text_fields[] = {
    MEMBER(1, struct config_text, name,    codec_string),
    MEMBER(2, struct config_text, entries, codec_strings),
};
/* clang-format on */

const struct object_type config_type = OBJECT_TYPE("configuration", struct config, config_fields);
const struct object_type config_text_type = OBJECT_TYPE("configuration", struct config_text, config_text_fields,
                                                        KEEPS_UNKNOWN(struct config_text), .name_width = 29);

struct config_text *config_text_default(void)
{
    struct config_text *text = object_new(&config_text_type);
    text->name = xstrdup(GLOBAL);
    for (size_t i = 0; i < ARRAY_SIZE(config_fields); i++)
        if (config_fields[i].initial)
            pairs_set(&text->entries, config_fields[i].name, config_fields[i].initial);
    return text;
}

int config_set(struct config *config, const char *key, const char *value, struct error *err)
{
    const struct field *field = object_field(&config_type, key);
    if (object_set(&config_type, config, key, value, err) == 0)
        return 0;
    return field && field->codec && *value ? field_explain(field, key, value, err) : -EINVAL;
}

int config_build(const struct config_text *global, const struct config_text *local, struct config **ret,
                 struct error *err)
{
    AUTO(config_freep) struct config *config = object_new(&config_type);
    const struct config_text *layers[] = { global, local };
    for (size_t i = 0; i < ARRAY_SIZE(layers) && layers[i]; i++) {
        EACH (char, entry, &layers[i]->entries) {
            AUTO(freep) char *key = pair_name(entry);
            if (config_set(config, key, pair_value(entry), err) < 0)
                return -EINVAL;
        }
    }
    *ret = TAKE(config);
    return 0;
}

static const char *unless_builtin(const char *program)
{
    return program && !strcaseeq(program, "builtin") ? program : NULL;
}

const char *config_daemon_for(const struct config *config, enum interaction interaction)
{
    return unless_builtin(interaction == INTERACTION_LOGIN    ? config->qlogin_daemon
                          : interaction == INTERACTION_RLOGIN ? config->rlogin_daemon
                                                              : config->rsh_daemon);
}

const char *config_command_for(const struct config *config, enum interaction interaction)
{
    return unless_builtin(interaction == INTERACTION_LOGIN    ? config->qlogin_command
                          : interaction == INTERACTION_RLOGIN ? config->rlogin_command
                                                              : config->rsh_command);
}

/* A 0 keeps nothing, unless the other one is set and then counts alone. */
struct finished_limits config_finished_limits(const struct config *config)
{
    const struct amount *most = &config->finished_jobs_max, *time = &config->finished_jobs_keep_time;
    if ((most->text || time->text) && most->value <= 0 && time->value <= 0)
        return (struct finished_limits){ 0, 0 };
    return (struct finished_limits){ !most->text       ? 100000
                                     : most->value > 0 ? most->value
                                                       : INFINITY,
                                     !time->text       ? 7 * 86400
                                     : time->value > 0 ? time->value
                                                       : INFINITY };
}

uint64_t config_poll_interval_usec(const struct config *config)
{
    const char *text = text_or(config->execd.pdc_interval, "NEVER");
    double seconds = config->load_report_time.value;
    if (!strcaseeq(text, "PER_LOAD_REPORT") && !parse_duration(text, &seconds))
        return 0;
    return seconds_to_usec(MAX(seconds, 0.1));
}
