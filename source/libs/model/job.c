#include "model/job.h"

#include "base/range.h"
#include "base/text.h"

static const struct codec codec_identity = CODEC_OBJECT(identity_type);

/* clang-format off */
static const struct field request_fields[] = {
    MEMBER( 1, struct request, owner,         codec_identity),
    MEMBER( 2, struct request, project,       codec_string),
    MEMBER( 3, struct request, hard,          codec_strings),
    MEMBER( 4, struct request, soft,          codec_strings),
    MEMBER( 5, struct request, hard_queues,   codec_strings),
    MEMBER( 6, struct request, soft_queues,   codec_strings),
    MEMBER( 7, struct request, master_queues, codec_strings),
    MEMBER( 8, struct request, pe,            codec_string),
    MEMBER( 9, struct request, slot_range,    codec_string),
    MEMBER(10, struct request, priority,      codec_i32),
    MEMBER(11, struct request, deadline_usec, codec_u64),
    MEMBER(12, struct request, immediate,     codec_bool),
    MEMBER(13, struct request, checkpoint,    codec_string),
    MEMBER(14, struct request, share,         codec_u32),
    MEMBER(15, struct request, override_tickets, codec_u32),
    MEMBER(16, struct request, reservation,   codec_u32),
    MEMBER(17, struct request, reserve,          codec_bool),
    MEMBER(18, struct request, avoided_hosts,    codec_strings),
};
const struct object_type request_type = OBJECT_TYPE("request", struct request, request_fields);
static const struct codec codec_request = CODEC_OBJECT(request_type);

static const struct field job_spec_fields[] = {
    MEMBER( 1, struct job_spec, request,          codec_request),
    MEMBER( 2, struct job_spec, name,             codec_string),
    MEMBER( 3, struct job_spec, account,          codec_string),
    MEMBER( 4, struct job_spec, directory,        codec_string),
    MEMBER( 5, struct job_spec, command,          codec_string),
    MEMBER( 6, struct job_spec, arguments,        codec_strings),
    MEMBER( 7, struct job_spec, variables,        codec_strings),
    MEMBER( 8, struct job_spec, origin,           codec_strings),
    MEMBER( 9, struct job_spec, context,          codec_strings),
    MEMBER(10, struct job_spec, stdin_paths,      codec_strings),
    MEMBER(11, struct job_spec, stdout_paths,     codec_strings),
    MEMBER(12, struct job_spec, stderr_paths,     codec_strings),
    MEMBER(13, struct job_spec, shells,           codec_strings),
    MEMBER(14, struct job_spec, mail_list,        codec_strings),
    MEMBER(15, struct job_spec, after_jobs,       codec_strings),
    MEMBER(16, struct job_spec, after_tasks,      codec_strings),
    MEMBER(17, struct job_spec, tasks,            codec_string),
    MEMBER(18, struct job_spec, mail_events,      codec_u32),
    MEMBER(19, struct job_spec, rerun,            codec_u32),
    MEMBER(20, struct job_spec, validation,       codec_u32),
    MEMBER(21, struct job_spec, version,          codec_u32),
    MEMBER(22, struct job_spec, task_concurrency, codec_u32),
    MEMBER(23, struct job_spec, script_size,      codec_u32),
    MEMBER(24, struct job_spec, start_after_usec, codec_u64),
    MEMBER(25, struct job_spec, binary,           codec_bool),
    MEMBER(26, struct job_spec, no_shell,         codec_bool),
    MEMBER(27, struct job_spec, merge,            codec_bool),
    MEMBER(28, struct job_spec, notify,           codec_bool),
    MEMBER(29, struct job_spec, hold,             codec_bool),
    MEMBER(30, struct job_spec, sync,             codec_bool),
    MEMBER(31, struct job_spec, binding,          codec_string),
    MEMBER(32, struct job_spec, after_success,    codec_strings),
    MEMBER(33, struct job_spec, checkpoint_occasions, codec_string),
    MEMBER(34, struct job_spec, checkpoint_seconds,   codec_u32),
    MEMBER(35, struct job_spec, path_aliases,     codec_strings),
    MEMBER(36, struct job_spec, interaction,      codec_u32),
    MEMBER(37, struct job_spec, terminal,         codec_u32),
    MEMBER(38, struct job_spec, stream_key,       codec_bytes),
    MEMBER(39, struct job_spec, session,          codec_string),
};
/* clang-format on */
const struct object_type job_spec_type =
    OBJECT_TYPE("job", struct job_spec, job_spec_fields, KEEPS_UNKNOWN(struct job_spec));

const char *path_for_host(const struct strv *paths, const char *host)
{
    return text_or(pairs_get(paths, host), pairs_get(paths, ""));
}

char *job_spec_command_line(const struct job_spec *spec)
{
    struct buf line = { 0 };
    buf_puts(&line, spec->command);
    EACH (char, argument, &spec->arguments)
        buf_printf(&line, " %s", argument);
    return buf_take(&line);
}

int job_spec_check_sizes(const struct job_spec *spec, size_t script_size, struct error *err)
{
    if (script_size > JOB_MOST_SCRIPT_BYTES)
        return error_set(err, -EFBIG, "job rejected: the script is larger than the limit of 64 MiB");

    const struct strv *lists[] = { &spec->variables, &spec->arguments };
    const char *too_long = NULL;
    size_t total = 0;
    for (size_t i = 0; i < ARRAY_SIZE(lists); i++) {
        EACH (char, text, lists[i]) {
            size_t length = strlen(text);
            total += length + 1;
            too_long = length > JOB_MOST_STRING_BYTES ? text : too_long;
        }
    }
    if (total > JOB_MOST_ENVIRONMENT_BYTES)
        return error_set(err, -E2BIG, "job rejected: environment and arguments have %zu bytes, and the limit is 4 MiB",
                         total);
    if (too_long)
        return error_set(err, -E2BIG,
                         "job rejected: \"%.20s...\" is above the limit of 128 KiB for one variable or argument",
                         too_long);
    if (spec->binary && !spec->no_shell && spec->command) {
        AUTO(freep) char *line = job_spec_command_line(spec);
        if (strlen(line) > JOB_MOST_STRING_BYTES)
            return error_set(err, -E2BIG,
                             "job rejected: a shell takes a command line of at most 128 KiB; use -shell n or a script");
    }

    struct job_spec rest = *spec;
    AUTO(buf_free) struct buf packed = { 0 };
    rest.variables = rest.arguments = (struct strv){ 0 };
    object_pack(&job_spec_type, &rest, &packed);
    if (packed.size > JOB_MOST_OPTION_BYTES)
        return error_set(err, -E2BIG, "job rejected: the options have %zu bytes, and the limit is 1 MiB", packed.size);
    return 0;
}

char *job_spec_announcement(const struct job_spec *spec, uint32_t job, bool terse)
{
    AUTO(ranges_free) struct ranges tasks = { 0 };
    AUTO(buf_free) struct buf number = { 0 };
    buf_printf(&number, "%u", job);
    if (spec->tasks && ranges_parse(spec->tasks, RANGE_TASKS, &tasks, &(struct error){ 0 }) == 0) {
        struct range hull = ranges_hull(&tasks);
        buf_printf(&number, ".%u-%u:%u", hull.first, hull.last, hull.step);
    }
    if (terse)
        return buf_take(&number);
    return xasprintf("Your job%s %s (\"%s\") has been submitted", spec->tasks ? "-array" : "", number.data, spec->name);
}

int job_spec_unpack_parts(struct job_spec *spec, const void *rest, size_t rest_size, const void *environment,
                          size_t environment_size, struct error *err)
{
    /* The rest comes last, since each part has a request, and the environment's is empty. */
    int rc = environment ? object_unpack(&job_spec_type, spec, environment, environment_size, err) : 0;
    return object_unpack(&job_spec_type, spec, rest, rest_size, err) < 0 ? -EBADMSG : rc;
}
