#include "job_config.h"

#include "base/signals.h"
#include "checkpoint.h"
#include "environment.h"

#define MAIL_OPTIONS_SHIFT 18 /* Grid Engine's bits have the order of ours */

/* Much of this is the owner's text, which must not start a line of its own. */
static void put(struct buf *out, const char *key, const char *value)
{
    buf_puts(out, key);
    buf_putc(out, '=');
    for (const char *at = value; *at; at++)
        buf_append(out, *at == '\n' ? "\\n" : at, *at == '\n' ? 2 : 1);
    buf_putc(out, '\n');
}

static void put_number(struct buf *out, const char *key, uint64_t number)
{
    put(out, key, "");
    buf_resize(out, out->size - 1);
    buf_put_unsigned(out, number, 0);
    buf_putc(out, '\n');
}

static void put_files(const struct shepherd *shepherd, const struct job_files *files, struct buf *out)
{
    static const char *const streams[] = { "stdin", "stdout", "stderr" };
    for (size_t i = 0; i < ARRAY_SIZE(streams); i++)
        buf_printf(out, "fs_%s_host=\"\"\nfs_%s_path=\nfs_%s_tmp_path=%s/\nfs_%s_file_staging=0\n", streams[i],
                   streams[i], streams[i], shepherd->tmpdir, streams[i]);
    put(out, "stdout_path", files->output);
    put(out, "stderr_path", files->errors);
    put(out, "stdin_path", files->input);
    put_number(out, "merge_stderr", shepherd->spec.merge);
    put(out, "tmpdir", shepherd->tmpdir);
    put(out, "queue_tmpdir", shepherd->queue.tmpdir);
    put(out, "cwd", files->directory);
}

static void put_checkpoint(const struct shepherd *shepherd, struct buf *out)
{
    static const char *const interfaces[] = { [CHECKPOINT_USERDEFINED] = "USERDEFINED",
                                              [CHECKPOINT_TRANSPARENT] = "TRANSPARENT",
                                              [CHECKPOINT_APPLICATION] = "APPLICATION-LEVEL",
                                              [CHECKPOINT_HIBERNATOR] = "HIBERNATOR",
                                              [CHECKPOINT_CPR] = "CPR" };
    const struct checkpoint *checkpoint = &shepherd->checkpoint;
    put_number(out, "ckpt_job", checkpoint->name != NULL);
    if (!checkpoint->name)
        return;
    put_number(out, "ckpt_restarted", shepherd->launch.order.restarted);
    put_number(out, "ckpt_pid", 0);
    put_number(out, "ckpt_osjobid", shepherd->launch.tracking_gid);
    put(out, "ckpt_interface", interfaces[MIN(checkpoint->interface, CHECKPOINT_CPR)]);
    put(out, "ckpt_command", text_or(checkpoint->checkpoint_command, "NONE"));
    put(out, "ckpt_migr_command", text_or(checkpoint->migrate_command, "NONE"));
    put(out, "ckpt_rest_command", text_or(checkpoint->restart_command, "NONE"));
    put(out, "ckpt_clean_command", text_or(checkpoint->clean_command, "NONE"));
    put(out, "ckpt_dir", text_or(checkpoint->directory, "NONE"));
    put(out, "ckpt_signal", text_or(checkpoint->signal, "NONE"));
    put_number(out, "ckpt_interval", checkpoint_interval_usec(shepherd) / USEC_PER_SEC);
}

/* A limit is given as it was asked for, and so for one slot. */
static void put_limits(const struct shepherd *shepherd, struct buf *out)
{
    static const char *const of_host[HOST_LIMIT_COUNT] = { "descriptors", "maxproc", "memorylocked", "locks" };
    const struct run_order *order = &shepherd->launch.order;
    const struct execd_params *params = &shepherd->config.execd;
    for (enum limit limit = LIMIT_CPU; limit < LIMIT_COUNT; limit++) {
        for (int hard = 1; hard >= 0; hard--) {
            const struct run_limit *given = run_order_limit(order, hard, limit);
            const char *kind = hard ? "h_" : "s_";
            buf_puts(out, kind);
            put(out, limit_names[limit], given ? given->requested : "INFINITY");
            if (limit == LIMIT_FSIZE || limit == LIMIT_CORE || limit == LIMIT_RSS)
                continue;
            buf_puts(out, kind);
            buf_puts(out, limit_names[limit]);
            put_number(out, "_is_consumable_job", given && given->for_whole_job);
        }
    }
    for (enum host_limit limit = 0; limit < HOST_LIMIT_COUNT; limit++)
        buf_printf(out, "s_%s=%s\nh_%s=%s\n", of_host[limit], text_or(params->soft[limit].text, "UNDEFINED"),
                   of_host[limit], text_or(params->hard[limit].text, "UNDEFINED"));
    buf_printf(out, "priority=%d\n", shepherd->queue.priority);
}

static void put_allocation(const struct shepherd *shepherd, const struct job_files *files, struct buf *out)
{
    const struct launch *launch = &shepherd->launch;
    const struct run_order *order = &launch->order;
    uint32_t all = 0, here = run_order_slots(order, launch->host);
    EACH (struct grant, grant, &order->grants)
        all += grant->slots;
    put(out, "queue", shepherd->queue.name);
    put(out, "host", run_order_host_name(order, launch->host));
    put(out, "processors", text_or(shepherd->queue.processors, "UNDEFINED"));
    put(out, "binding", launch->granted_cpus.count ? text_or(shepherd->spec.binding, "NULL") : "NULL");
    put(out, "pe", text_or(order->pe, "none"));
    put_number(out, "pe_slots", order->role == ROLE_MASTER ? all : here);
    put_number(out, "host_slots", here);
    if (!order->pe)
        return;
    buf_printf(out, "pe_hostfile=%s/pe_hostfile\n", pairs_get(&launch->variables, "SGE_JOB_SPOOL_DIR"));
    put(out, "pe_start", text_or(order->pe_start, "none"));
    put(out, "pe_stop", text_or(order->pe_stop, "none"));
    put(out, "pe_qsort", "none");
    put(out, "pe_stdout_path", files->output);
    put(out, "pe_stderr_path", files->errors);
    if (order->role == ROLE_TASK)
        buf_printf(out, "pe_task_id=%u.%s\n", order->number, launch->host);
}

static void put_command(const struct shepherd *shepherd, struct buf *out)
{
    const struct job_spec *spec = &shepherd->spec;
    const struct launch *launch = &shepherd->launch;
    put_number(out, "handle_as_binary", spec->binary);
    put_number(out, "no_shell", spec->no_shell);
    put(out, "shell_path", job_shell(shepherd));
    put(out, "shell_start_mode", codec_shell_mode.words[MIN(shepherd->queue.shell_mode, SHELL_SCRIPT_FROM_STDIN)]);
    put_number(out, "use_login_shell", strv_contains(&shepherd->config.login_shells, basename(job_shell(shepherd))));
    put(out, "script_file", text_or(job_script(shepherd), ""));
    put_number(out, "njob_args", launch->port ? 0 : spec->arguments.count);
    for (uint32_t i = 0; i < spec->arguments.count && !launch->port; i++) {
        buf_printf(out, "job_arg%u", i + 1);
        put(out, "", spec->arguments.items[i]);
    }
    put_number(out, "pty",
               spec->terminal == CHOICE_YES                                           ? 1
               : launch->port && launch->order.role == ROLE_MASTER && !spec->terminal ? 2
                                                                                      : 0);
    if (!launch->port)
        return;
    buf_printf(out, "qrsh_control_port=%s:%u\n", launch->host, launch->port);
    put(out,
        spec->interaction == INTERACTION_LOGIN    ? "qlogin_daemon"
        : spec->interaction == INTERACTION_RLOGIN ? "rlogin_daemon"
                                                  : "rsh_daemon",
        text_or(config_daemon_for(&shepherd->config, spec->interaction), "builtin"));
    put(out, "qrsh_tmpdir", shepherd->tmpdir);
}

static void put_job(const struct shepherd *shepherd, struct buf *out)
{
    const struct job_spec *spec = &shepherd->spec;
    const struct run_order *order = &shepherd->launch.order;
    AUTO(buf_free) struct buf mail = { 0 };
    strv_join(&spec->mail_list, ",", &mail);
    if (!mail.size)
        buf_printf(&mail, "%s@%s", shepherd->owner.name, text_or(spec->request.owner.host, ""));
    put(out, "job_owner", shepherd->owner.name);
    put(out, "job_name", text_or(spec->name, ""));
    put_number(out, "job_id", order->job);
    put_number(out, "ja_task_id", order->array_step ? order->task : 0);
    put(out, "account", text_or(spec->account, "sge"));
    put(out, "acct_project", text_or(spec->request.project, "none"));
    put_number(out, "submission_time", order->submitted_usec / USEC_PER_SEC);
    put(out, "mail_list", buf_text(&mail));
    put_number(out, "mail_options", spec->mail_events << MAIL_OPTIONS_SHIFT);
    put_number(out, "notify", spec->notify ? seconds_to_usec(shepherd->queue.notify.value) / USEC_PER_SEC : 0);
    if (shepherd->config.execd.use_qsub_gid)
        put_number(out, "qsub_gid", spec->request.owner.gid);
    else
        put(out, "qsub_gid", "no");
}

/* The type is 0 for a signal of the site's choice, 1 for the usual one, and 2 for none. */
static void put_warning(struct buf *out, const char *key, const char *name, int usual)
{
    int number = name ? signal_parse_short(name) : 0;
    buf_printf(out, "%s_type=%d\n", key, number == usual ? 1 : number ? 0 : 2);
    put(out, key, number && number != usual ? name : "default");
}

static void put_site(const struct shepherd *shepherd, struct buf *out)
{
    const struct queue *queue = &shepherd->queue;
    const struct config *config = &shepherd->config;
    bool is_master = shepherd->launch.order.role == ROLE_MASTER;
    put(out, "prolog", is_master ? text_or(queue->prolog, text_or(config->prolog, "none")) : "none");
    put(out, "epilog", is_master ? text_or(queue->epilog, text_or(config->epilog, "none")) : "none");
    put(out, "starter_method", text_or(queue->starter_method, "NONE"));
    put(out, "suspend_method", text_or(queue->suspend_method, "NONE"));
    put(out, "resume_method", text_or(queue->resume_method, "NONE"));
    put(out, "terminate_method", text_or(queue->terminate_method, "NONE"));
    put_number(out, "min_gid", config->min_gid);
    put_number(out, "min_uid", config->min_uid);
    put_number(out, "forbid_reschedule", config->qmaster.forbid_reschedule);
    put_number(out, "forbid_apperror", config->qmaster.forbid_apperror);
    put_warning(out, "notify_kill", config->execd.notify_kill, SIGUSR2);
    put_warning(out, "notify_susp", config->execd.notify_susp, SIGUSR1);
    put_number(out, "inherit_env", config->execd.inherit_env);
    put_number(out, "enable_addgrp_kill", config->execd.enable_addgrp_kill);
    put_number(out, "script_timeout",
               config->execd.script_timeout.value < UINT32_MAX ? (uint32_t)config->execd.script_timeout.value : 0);
    buf_puts(out, "use_afs=0\nwrite_osjob_id=1\nenable_windomacc=0\ncsp=0\n");
    EACH (char, pair, &shepherd->launch.bootstrap)
        buf_printf(out, "%s\n", pair);
}

void job_config_describe(const struct shepherd *shepherd, const struct job_files *files, struct buf *out)
{
    buf_reserve(out, 4 * KIB);
    put_number(out, "add_grp_id", shepherd->launch.tracking_gid);
    put_files(shepherd, files, out);
    put_checkpoint(shepherd, out);
    put_limits(shepherd, out);
    put_allocation(shepherd, files, out);
    put_command(shepherd, out);
    put_job(shepherd, out);
    put_site(shepherd, out);
}
