#include "model/codecs.h"

#include "base/number.h"
#include "base/signals.h"
#include "base/text.h"
#include "model/names.h"

int accept_word(const struct codec *codec, char **text, struct error *err)
{
    for (const char *const *word = codec->words; *word; word++) {
        if (strcaseeq(*text, *word)) {
            text_replace(text, *word);
            return 0;
        }
    }
    return error_set(err, -EINVAL, "Invalid value \"%s\" as %s", *text, codec->noun);
}

uint32_t word_number(const struct codec *codec, const char *text)
{
    for (uint32_t i = 0; codec->words[i]; i++)
        if (strcaseeq(text, codec->words[i]))
            return i;
    return 0;
}

static int accept_name(UNUSED const struct codec *codec, char **text, struct error *err)
{
    return streq(*text, "template") ? 0 : name_check_object(*text, err);
}

int check_host_or_group(const char *name, struct error *err)
{
    if (name_check_host(name + (*name == '@'), err) == 0)
        return 0;
    return *name == '@' ? name_check_object(name + 1, err) : -EINVAL;
}

static int accept_host(UNUSED const struct codec *codec, char **text, struct error *err)
{
    if (check_host_or_group(*text, err) < 0)
        return -EINVAL;
    char *label = host_label(*text);
    free(*text);
    *text = label;
    return 0;
}

static int accept_pair(UNUSED const struct codec *codec, char **text, struct error *err)
{
    if (**text == '=' || !*pair_value(*text))
        return error_set(err, -EINVAL, "\"%s\" is not of the form name=value", *text);
    char *value = strchr(*text, '=') + 1;
    size_t length = strlen(value);
    if (length > 2 && *value == '"' && strchr(value + 1, '"') == value + length - 1) {
        memmove(value, value + 1, length - 2);
        value[length - 2] = '\0';
    }
    return 0;
}

static int accept_factor(const struct codec *codec, char **text, struct error *err)
{
    double factor;
    if (accept_pair(codec, text, err) < 0)
        return -EINVAL;
    if (!parse_double(pair_value(*text), &factor))
        return error_set(err, -EINVAL, "error: error parsing value \"%s\"", pair_value(*text));
    AUTO(freep) char *name = pair_name(*text);
    free(*text);
    *text = xasprintf("%s=%f", name, factor);
    return 0;
}

static int accept_path(UNUSED const struct codec *codec, char **text, struct error *err)
{
    return **text == '/' ? 0 : error_set(err, -EINVAL, "denied: path \"%s\" must start with a '/'", *text);
}

static int accept_program(const struct codec *codec, char **text, struct error *err)
{
    (*text)[strcspn(*text, BLANKS)] = '\0';
    return accept_path(codec, text, err);
}

bool is_unlimited(const char *text)
{
    return strcaseeq(text, "unlimited") || strcaseeq(text, "NONE") || streq(text, "-1");
}

static int accept_limit(UNUSED const struct codec *codec, char **text, UNUSED struct error *err)
{
    if (is_unlimited(*text))
        text_replace(text, "INFINITY");
    return 0;
}

static bool note_unknown_variable(const char *name, UNUSED struct buf *out, const void *context)
{
    static const char *const known[] = {
        "host",  "job_owner",   "job_id",      "ja_task_id",  "job_name",     "job_pid",  "processors",
        "queue", "stdin_path",  "stdout_path", "stderr_path", "merge_stderr", "sge_root", "sge_cell",
        "pe",    "pe_hostfile", "pe_slots",    "ckpt_dir",    "ckpt_signal",
    };
    for (size_t i = 0; i < ARRAY_SIZE(known); i++)
        if (streq(name, known[i]))
            return true;
    strv_push((struct strv *)context, name);
    return false;
}

static int accept_procedure(const struct codec *codec, char **text, struct error *err)
{
    AUTO(strv_free) struct strv unknown = { 0 };
    free(text_expand(*text, note_unknown_variable, &unknown));
    if (unknown.count)
        return error_set(err, -EINVAL, "unknown variable \"%s\"", unknown.items[0]);
    const char *path = *text + strcspn(*text, "@/ ");
    path = *path == '@' ? path + 1 : *text;
    bool is_in_job_directory =
        codec == &codec_starter && path == *text && *path != '~' && path[strcspn(path, "/ ")] == '/';
    if (*path != '/' && *path != '$' && !is_in_job_directory)
        return error_set(err, -EINVAL, "denied: path \"%s\" must start with a '/'", path);
    return 0;
}

static int accept_method(const struct codec *codec, char **text, struct error *err)
{
    if (!signal_parse(*text) && signal_parse_short(*text))
        text_replace(text, signal_name(signal_parse_short(*text)).text);
    return signal_parse(*text) ? 0 : accept_procedure(codec, text, err);
}

static int accept_signal(UNUSED const struct codec *codec, char **text, struct error *err)
{
    return signal_parse_short(*text) || streq(*text, "0")
               ? 0
               : error_set(err, -EINVAL, "denied: \"%s\" is not a valid signal", *text);
}

const struct codec codec_signal = { .storage = STORE_STRING,
                                    .accept = accept_signal,
                                    .form = "a signal such as SIGUSR1" };
const struct codec codec_name = { .storage = STORE_STRING, .accept = accept_name };
const struct codec codec_names = { .storage = STORE_STRINGS, .separator = " " };
const struct codec codec_comma_names = { .storage = STORE_STRINGS, .separator = "," };
const struct codec codec_host = { .storage = STORE_STRING, .accept = accept_host };
const struct codec codec_hosts = { .storage = STORE_STRINGS, .accept = accept_host, .separator = " " };
const struct codec codec_pairs = { .storage = STORE_STRINGS, .accept = accept_pair, .separator = ",", .pairs = true };
const struct codec codec_factors = {
    .storage = STORE_STRINGS, .accept = accept_factor, .separator = ",", .pairs = true
};
const struct codec codec_size_limit = { .storage = STORE_AMOUNT,
                                        .accept = accept_limit,
                                        .measure = parse_size,
                                        .form = "a number such as 4096 or 4G, or INFINITY" };
const struct codec codec_time_limit = {
    .storage = STORE_AMOUNT, .accept = accept_limit, .measure = parse_duration, .form = TIME_FORM ", or INFINITY"
};
const struct codec codec_duration = { .storage = STORE_AMOUNT, .measure = parse_duration, .form = TIME_FORM };
const struct codec codec_path = { .storage = STORE_STRING, .accept = accept_path, .form = "an absolute path" };
const struct codec codec_program = { .storage = STORE_STRING, .accept = accept_program, .form = "an absolute path" };
const struct codec codec_procedure = { .storage = STORE_STRING, .accept = accept_procedure, .is_command = true };
const struct codec codec_starter = { .storage = STORE_STRING, .accept = accept_procedure, .is_command = true };
const struct codec codec_method = { .storage = STORE_STRING, .accept = accept_method, .is_command = true };
const struct codec codec_shell_mode =
    CODEC_ENUM("shell start mode", "posix_compliant", "unix_behavior", "script_from_stdin");
