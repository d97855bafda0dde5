#include "model/execd_params.h"

#include "base/number.h"
#include "base/text.h"
#include "model/params.h"

#include <ctype.h>

static int accept_pdc_interval(UNUSED const struct codec *codec, char **text, struct error *err)
{
    double seconds;
    if (strcaseeq(*text, "PER_LOAD_REPORT") || strcaseeq(*text, "NEVER") || parse_duration(*text, &seconds))
        return 0;
    return error_set(err, -EINVAL, "error: PDC_INTERVAL \"%s\" is none of a time, PER_LOAD_REPORT and NEVER", *text);
}

static const struct codec codec_pdc_interval = { .storage = STORE_STRING, .accept = accept_pdc_interval };

static int accept_hook_env(UNUSED const struct codec *codec, char **text, struct error *err)
{
    const char *at = *text;
    while (isalnum((unsigned char)*at) || *at == '_' || *at == *HOOK_ENV_SEPARATOR)
        at++;
    if (*at)
        return error_set(err, -EINVAL, "error: HOOK_ENV takes whole names of variables, as in A:B, and not \"%s\"",
                         *text);
    return 0;
}

static const struct codec codec_hook_env = { .storage = STORE_STRING, .accept = accept_hook_env };

static int accept_notification(const struct codec *codec, char **text, struct error *err)
{
    if (strcaseeq(*text, "default"))
        text_replace(text, codec->noun);
    return codec_signal.accept(codec, text, err);
}

/* The noun is the default. */
#define CODEC_NOTIFICATION(usual) \
    { \
        .storage = STORE_STRING, .accept = accept_notification, .noun = (usual), .form = "a signal, none or default" \
    }
static const struct codec codec_notify_kill = CODEC_NOTIFICATION("SIGUSR2"),
                          codec_notify_susp = CODEC_NOTIFICATION("SIGUSR1");

static const struct codec codec_usage_collection = CODEC_ENUM("USAGE_COLLECTION", "TRUE", "PDC", "HYBRID", "FALSE");

static int accept_keep_active(UNUSED const struct codec *codec, char **text, UNUSED struct error *err)
{
    if (strcaseeq(*text, "ALWAYS")) /* Univa's word */
        text_replace(text, "true");
    return 0;
}

static const struct codec codec_keep_active =
    CODEC_ENUM_WITH(accept_keep_active, "KEEP_ACTIVE", "false", "true", "error");

static int accept_interval(UNUSED const struct codec *codec, char **text, struct error *err)
{
    double seconds;
    if (!parse_duration(*text, &seconds) || seconds < 1)
        return error_set(err, -EINVAL, "error: \"%s\" is no time of a second or more", *text);
    free(*text);
    *text = xasprintf("%.0f", MIN(seconds, UINT32_MAX));
    return 0;
}

const struct codec codec_interval = { .storage = STORE_U32, .accept = accept_interval, .form = TIME_FORM ", above 0" };

/* clang-format off */
#define ROW(tag, name, member, ...) FIELD(tag, name, struct execd_params, member, __VA_ARGS__)
#define LIMIT(tag, name) ROW(tag, "S_" #name, soft[HOST_##name], codec_size_limit, NULL), \
                         ROW((tag) + 1, "H_" #name, hard[HOST_##name], codec_size_limit, NULL)
static const struct field execd_param_fields[] = {
    ROW( 1, "KEEP_ACTIVE",        keep_active,        codec_keep_active,      "false"),
    ROW( 2, "ENABLE_ADDGRP_KILL", enable_addgrp_kill, codec_bool,             "true"),
    ROW( 3, "PDC_INTERVAL",       pdc_interval,       codec_pdc_interval,     "1"),
    ROW( 4, "NOTIFY_KILL",        notify_kill,        codec_notify_kill,      "SIGUSR2"),
    ROW( 5, "NOTIFY_SUSP",        notify_susp,        codec_notify_susp,      "SIGUSR1"),
    ROW( 6, "SET_LIB_PATH",       set_lib_path,       codec_bool,             "false"),
    ROW( 7, "ENABLE_SYSTEMD",     enable_systemd,     codec_bool,             "true"),
    ROW( 8, "USAGE_COLLECTION",   usage_collection,   codec_usage_collection, "TRUE"),
    ROW( 9, "VMEM_RLIMIT",        vmem_rlimit,        codec_bool,             "false"),
    ROW(10, "ENABLE_BINDING",     enable_binding,     codec_bool,             "true"),
    ROW(11, "INHERIT_ENV",        inherit_env,        codec_bool,             "false"),
    ROW(12, "USE_QSUB_GID",       use_qsub_gid,       codec_bool,             "false"),
    ROW(13, "USE_SYSLOG",         use_syslog,         codec_bool,             "false"),
    ROW(22, "USE_PAM",                   use_pam,                   codec_bool, "false"),
    ROW(60, "STRICT_HOOK_ENV",           strict_hook_env,           codec_bool, "false"),
    ROW(61, "HOOK_ENV",                  hook_env,                  codec_hook_env, NULL),
    ROW(23, "ACCT_RESERVED_USAGE",       acct_reserved_usage,       codec_bool, "false"),
    ROW(24, "SHARETREE_RESERVED_USAGE",  sharetree_reserved_usage,  codec_bool, "false"),
    ROW(25, "SHARETREE_REQUESTED_USAGE", sharetree_requested_usage, codec_bool, "false"),
    ROW(70, "SCRIPT_TIMEOUT",            script_timeout,            codec_time_limit, NULL),
    ROW(71, "HEALTH_CHECK",              health_check,              codec_path, NULL),
    ROW(72, "HEALTH_CHECK_INTERVAL",     health_interval_seconds,   codec_interval, "300"),
    ROW(73, "HEALTH_CHECK_TIMEOUT",      health_timeout_seconds,    codec_interval, "60"),
    ROW(74, "REBOOT_PROGRAM",            reboot_program,            codec_path, NULL),
    ROW(75, "REBOOT_TIMEOUT",            reboot_timeout_seconds,    codec_interval, "900"),
    LIMIT(14, DESCRIPTORS), LIMIT(16, MAXPROC), LIMIT(18, MEMORYLOCKED), LIMIT(20, LOCKS),
    OBSOLETE_FIELD("IGNORE_NGROUPS_MAX_LIMIT"), OBSOLETE_FIELD("ENABLE_HWLOC"), OBSOLETE_FIELD("DEMAND_LS"),
    IDLE_FIELD("PTF_MIN_PRIORITY", "19"), IDLE_FIELD("PTF_MAX_PRIORITY", NULL), IDLE_FIELD("PROF_EXECD", NULL),
    IDLE_FIELD("NO_AUTHENTICATION", NULL), IDLE_FIELD("DO_AUTHENTICATION", "true"), IDLE_FIELD("NO_SECURITY", NULL),
    IDLE_FIELD("USE_CGROUPS", NULL), IDLE_FIELD("USE_SMAPS", NULL), IDLE_FIELD("ENABLE_WINDOMACC", NULL),
    IDLE_FIELD("print_malloc_info", NULL), IDLE_FIELD("ENABLE_MEM_DETAILS", NULL),
};
/* clang-format on */

static const struct object_type execd_params_type =
    OBJECT_TYPE("execd_params", struct execd_params, execd_param_fields);
const struct codec codec_execd_params = CODEC_PARAMS(execd_params_type);
