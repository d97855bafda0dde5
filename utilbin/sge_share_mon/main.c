/* sge_share_mon: shows the share tree's targets and usage, live or from accounting files. */
#include "base/clock.h"
#include "base/number.h"
#include "client/status.h"
#include "share_mon.h"

#define AT(member) offsetof(struct settings, member)
#define DEFAULT_INTERVAL_SECONDS 15

static int set_number(const struct flag *flag, const char *value, void *settings, struct error *err)
{
    uint32_t *number = (uint32_t *)((char *)settings + flag->parameter);
    if (!parse_u32(value, number) || *number == 0)
        return error_set(err, -EINVAL, "error: %s takes a whole number above 0, and not \"%s\"", flag->name, value);
    return 0;
}

static int set_date(const struct flag *flag, const char *value, void *settings, struct error *err)
{
    int rc = date_parse(value, (uint64_t *)((char *)settings + flag->parameter), err);
    if (rc < 0)
        error_prefix(err, "error: %s %s: ", flag->name, value);
    return rc;
}

static int add_node(const char *word, void *settings, UNUSED struct error *err)
{
    strv_push(&((struct settings *)settings)->nodes, word);
    return 0;
}

static int add_file(UNUSED const struct flag *flag, const char *value, void *context, UNUSED struct error *err)
{
    struct settings *settings = context;
    settings->replays = true;
    if (value)
        strv_push(&settings->files, value);
    return 0;
}

/* clang-format off */
static const struct flag flags[] = {
    { "-c",        "count",     set_number, AT(count),            "print this many collections; without it they do not end" },
    { "-i",        "seconds",   set_number, AT(interval_seconds), "the time between collections; 15 by default" },
    { "-f",        "fields",    flag_list,  AT(field_names),      "only these fields, in this order" },
    { "-h",        NULL,        flag_set,   AT(header),           "start with the names of the fields" },
    { "-n",        NULL,        flag_set,   AT(named),            "print name=value" },
    { "-t",        NULL,        flag_set,   AT(readable_times),   "print times as dates" },
    { "-u",        NULL,        flag_set,   AT(decayed),          "usage decayed up to now, as it is without this too" },
    { "-x",        NULL,        flag_set,   AT(leaves_only),      "only the leaves" },
    { "-d",        "text",      flag_text,  AT(field_delimiter),  "what follows each field; a tab by default" },
    { "-l",        "text",      flag_text,  AT(node_delimiter),   "what follows each node; a newline by default" },
    { "-r",        "text",      flag_text,  AT(record_delimiter), "what comes between collections; a newline by default" },
    { "-s",        "format",    flag_text,  AT(string_format),    "a format with one %s for the fields that are texts" },
    { "-o",        "file",      flag_text,  AT(output),           "write to this file" },
    { "-m",        "a|w",       flag_text,  AT(mode),             "append to it, as by default, or replace it each time" },
    { "-fmt",      "text|json", flag_text,  AT(format),           "the form of the output" },
    { "-tree",     NULL,        flag_set,   AT(as_tree),          "one readable table of target against actual share" },
    { "-acct",     "[file...]", add_file,   0,                    "work from accounting files, by default the cell's" },
    { "-at",       "date_time", set_date,   AT(at_usec),          "with -acct: the tree as it was then" },
    { "-since",    "date_time", set_date,   AT(since_usec),       "with -acct: as if usage had been cleared then" },
    { "-stree",    "file",      flag_text,  AT(tree_file),        "with -acct: this tree, as qconf -sstree prints one" },
    { "-halftime", "hours",     flag_text,  AT(halftime),         "with -acct: this half-life; 0 for no decay" },
};
/* clang-format on */

static const struct flag *flag_named(const char *word)
{
    for (size_t i = 0; i < ARRAY_SIZE(flags); i++)
        if (streq(flags[i].name, word))
            return &flags[i];
    return NULL;
}

/* Scripts write as getopt allows, such as -c1, -hn and -d -, so each option is taken apart and applied here. */
static int read_letters(char *const **words, struct settings *settings, struct error *err)
{
    for (const char *at = **words + 1; *at; at++) {
        const struct flag *flag = flag_named((char[]){ '-', *at, '\0' });
        if (!flag)
            return error_set(err, -EINVAL, "error: invalid option argument \"%s\"; see sge_share_mon -help", **words);
        const char *value = !flag->argument ? NULL : at[1] ? at + 1 : *++*words;
        if (flag->argument && !value)
            return error_set(err, -EINVAL, "error: %s option must have argument", flag->name);
        if (flag->apply(flag, value, settings, err) < 0)
            return -EINVAL;
        if (value)
            break;
    }
    return 0;
}

static int read_options(char *const *words, struct settings *settings, struct error *err)
{
    static const struct command command = { "sge_share_mon", "[node...]", flags, ARRAY_SIZE(flags), add_node };
    for (bool in_files = false; *words; words++) {
        const struct flag *flag = flag_named(*words);
        bool is_option = **words == '-' && (*words)[1], is_long = (flag && (*words)[2]) || strstr(*words, "-help");
        in_files = is_option ? streq(*words, "-acct") : in_files;
        char *option[] = { *words, NULL, NULL };
        if (is_long && flag && flag->argument && !in_files && words[1])
            option[1] = *++words;
        int rc = !is_option && in_files  ? add_file(NULL, *words, settings, err)
                 : is_option && !is_long ? read_letters(&words, settings, err)
                                         : flags_parse(&command, option, settings, err);
        if (rc < 0)
            return rc;
    }
    return 0;
}

static int check_options(struct settings *settings, struct error *err)
{
    settings->as_json = streq(settings->format, "json");
    bool shapes_text = settings->header || settings->named || settings->readable_times || settings->string_format ||
                       settings->field_delimiter || settings->node_delimiter || settings->record_delimiter;
    const struct {
        bool wrong;
        const char *text;
    } rules[] = {
        { settings->format && !settings->as_json && !streq(settings->format, "text"), "-fmt takes text or json" },
        { settings->mode && *settings->mode != 'a' && *settings->mode != 'w', "-m takes a or w" },
        { settings->as_tree && (settings->as_json || settings->field_names.count),
          "-tree has its own columns and form" },
        { (settings->as_tree || settings->as_json) && shapes_text,
          "-d, -h, -l, -n, -r, -s and -t shape the classic output, and not -tree or -fmt json" },
        { !settings->replays &&
              (settings->at_usec || settings->since_usec || settings->tree_file || settings->halftime),
          "-at, -since, -stree and -halftime need -acct" },
        { settings->replays && (settings->count > 1 || settings->interval_seconds), "-acct prints one collection" },
    };
    for (size_t i = 0; i < ARRAY_SIZE(rules); i++)
        if (rules[i].wrong)
            return error_set(err, -EINVAL, "error: %s", rules[i].text);
    if (!settings->count &&
        (settings->replays || (!settings->interval_seconds && (settings->as_tree || settings->as_json))))
        settings->count = 1;
    return print_prepare(settings, err);
}

/* The file is opened each time, so that it can be rotated. */
static int deliver(const struct settings *settings, const struct buf *text, struct error *err)
{
    FILE *file =
        settings->output ? fopen(settings->output, *text_or(settings->mode, "a") == 'a' ? "ae" : "we") : stdout;
    bool written = file && fputs(buf_text(text), file) >= 0;
    if (!file || (settings->output ? fclose(file) : fflush(file)) != 0 || !written)
        return error_errno(err, "cannot write %s", text_or(settings->output, "the output"));
    return 0;
}

static int collect(struct settings *settings, struct session *session, uint32_t round, struct error *err)
{
    AUTO(status_free) struct status status = { 0 };
    AUTO(buf_free) struct buf out = { 0 };
    if (!settings->replays || !settings->at_usec)
        settings->at_usec = now_usec();
    if (settings->replays && replay(settings, session, &status.shares, err) < 0)
        return -EIO;
    if (!settings->replays && status_fetch(session, &(struct query){ .parts = QUERY_SHARES }, &status, err) < 0) {
        err->exit_status = EXIT_NO_ANSWER;
        return -EIO;
    }
    session_disconnect(session); /* qmaster may restart before the next time */
    if (status.shares.count == 0)
        return error_usage(err, EXIT_NO_TREE, "No share tree");
    if (round == 0 && settings->header)
        print_header(settings, &out);
    if (round ? !settings->as_json : settings->header)
        buf_puts(&out, text_or(settings->record_delimiter, "\n"));
    return print_rows(settings, &status.shares, settings->at_usec, &out, err) < 0 ? -ENOENT
                                                                                  : deliver(settings, &out, err);
}

int main(UNUSED int argc, char **argv)
{
    static struct settings settings;
    struct session session = { .fd = -1 };
    struct error err;
    int rc = read_options(argv + 1, &settings, &err);
    if (rc == 0 && (rc = check_options(&settings, &err)) == 0 && !settings.replays)
        rc = session_open(&session, &err);
    for (uint32_t round = 0; rc == 0 && (!settings.count || round < settings.count); round++) {
        if (round)
            sleep(settings.interval_seconds ? settings.interval_seconds : DEFAULT_INTERVAL_SECONDS);
        rc = collect(&settings, &session, round, &err);
    }
    return command_finish(&session, rc, &err);
}
