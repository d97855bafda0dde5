/* The execd_params of a configuration. */
#pragma once

#include "model/codecs.h"

#define HOOK_ENV_SEPARATOR ":"

enum usage_collection { COLLECT_DEFAULT, COLLECT_PDC, COLLECT_HYBRID, COLLECT_NOTHING };
enum keep_active { KEEP_NEVER, KEEP_ALWAYS, KEEP_ON_ERROR };
enum host_limit { HOST_DESCRIPTORS, HOST_MAXPROC, HOST_MEMORYLOCKED, HOST_LOCKS, HOST_LIMIT_COUNT };

struct execd_params {
    bool enable_systemd, vmem_rlimit, enable_binding, enable_addgrp_kill;
    bool inherit_env, set_lib_path, use_qsub_gid, use_syslog, use_pam;
    bool strict_hook_env; /* only passed on, to an execd of version 1 that is yet to be upgraded */
    bool acct_reserved_usage, sharetree_reserved_usage, sharetree_requested_usage;
    uint32_t usage_collection, keep_active;
    char *pdc_interval; /* a duration, PER_LOAD_REPORT or NEVER */
    char *notify_kill, *notify_susp;
    char *hook_env;               /* the names of the owner's variables that reach hooks of other users */
    struct amount script_timeout; /* 0 for none */
    char *health_check, *reboot_program;
    uint32_t health_interval_seconds, health_timeout_seconds, reboot_timeout_seconds;
    struct amount soft[HOST_LIMIT_COUNT], hard[HOST_LIMIT_COUNT]; /* without a text if unset */
};

extern const struct codec codec_execd_params, codec_interval; /* the second is a time of a second or more */
