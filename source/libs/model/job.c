#include "model/job.h"

#include "base/range.h"
#include "base/text.h"
#include "model/names.h"

static const struct codec codec_identity = CODEC_OBJECT(identity_type);

/* The members that no option sets; job_options.def has the others. A field stands in the place of its tag, so a tag
 * that is used twice does not compile. */
#pragma GCC diagnostic error "-Woverride-init"

/* clang-format off */
#define PLACED(tag, type, member, codec) [(tag) - 1] = MEMBER(tag, type, member, codec)

#define JOB_OPTION(...)
#define REQUEST_OPTION(tag, member, ...) PLACED(tag, struct request, member, CODEC_OF(struct request, member)),
static const struct field request_fields[] = {
    PLACED( 1, struct request, owner,         codec_identity),
    PLACED(18, struct request, avoided_hosts, codec_strings),
    PLACED(32, struct request, binding_cores, codec_u32),
    PLACED(19, struct request, together,      codec_u32),
#include "model/job_options.def"
};
#undef JOB_OPTION
#undef REQUEST_OPTION
const struct object_type request_type = OBJECT_TYPE("request", struct request, request_fields);
static const struct codec codec_request = CODEC_OBJECT(request_type);

#define JOB_OPTION(tag, member, ...) PLACED(tag, struct job_spec, member, CODEC_OF(struct job_spec, member)),
#define REQUEST_OPTION(...)
static const struct field job_spec_fields[] = {
    PLACED( 1, struct job_spec, request,     codec_request),
    PLACED( 5, struct job_spec, command,     codec_string),
    PLACED( 8, struct job_spec, origin,      codec_strings),
    PLACED(21, struct job_spec, version,     codec_u32),
    PLACED(23, struct job_spec, script_size, codec_u32),
    PLACED(30, struct job_spec, sync,        codec_bool),
    PLACED(36, struct job_spec, interaction, codec_u32),
    PLACED(38, struct job_spec, stream_key,  codec_bytes),
    PLACED(39, struct job_spec, session,     codec_string),
    PLACED(40, struct job_spec, outside_hosts, codec_strings),
    PLACED(41, struct job_spec, command_line, codec_string),
    PLACED(42, struct job_spec, sync_start,  codec_bool),
    PLACED(49, struct job_spec, array,       codec_string),
#include "model/job_options.def" /* NOLINT(readability-duplicate-include) */
};
/* clang-format on */
const struct object_type job_spec_type =
    OBJECT_TYPE("job", struct job_spec, job_spec_fields, KEEPS_UNKNOWN(struct job_spec));

void mail_events_format(uint32_t events, struct buf *out)
{
    for (size_t i = 0; i < strlen(MAIL_LETTERS); i++)
        if (events & (1U << i))
            buf_putc(out, MAIL_LETTERS[i]);
}

const char *path_for_host(const struct strv *paths, const char *host)
{
    const char *last = paths->count ? pair_value(paths->items[paths->count - 1]) : NULL;
    return text_or(pairs_get(paths, host), text_or(pairs_get(paths, ""), last));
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

bool job_spec_has_own_name(const struct job_spec *spec)
{
    const char *command = text_or(spec->command, "");
    AUTO(freep) char *of_script = name_from_command(command, false), *of_binary = name_from_command(command, true);
    return spec->name && !streq(spec->name, of_script) && !streq(spec->name, of_binary);
}

void job_spec_settle_pe(struct job_spec *spec)
{
    if (!spec->request.pe || !spec->request.slot_range)
        text_replace(&spec->request.slot_range, spec->request.pe ? "1" : NULL);
}

/* A JSV may have given it other tasks. */
struct range job_spec_array(const struct job_spec *spec)
{
    AUTO(ranges_free) struct ranges tasks = { 0 }, array = { 0 };
    struct error err;
    if (!spec->tasks || ranges_parse(spec->tasks, RANGE_TASKS, &tasks, &err) < 0)
        return (struct range){ 0 };
    bool fits = spec->array && ranges_parse(spec->array, RANGE_TASKS, &array, &err) == 0;
    for (const struct range *range = tasks.items; fits && range < tasks.items + tasks.count; range++)
        fits = range_contains(*array.items, range->first) && range->last <= array.items->last &&
               (range_size(*range) == 1 || range->step % array.items->step == 0);
    return fits ? *array.items : ranges_hull(&tasks);
}

bool request_has_scopes(const struct request *request)
{
    return request->master_hard.count || request->slave_hard.count || request->slave_queues.count ||
           request->master_rule || request->slave_rule;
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
