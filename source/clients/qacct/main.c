/* qacct: shows the records of jobs that have ended. It reads files, and needs no qmaster. */
#include "base/number.h"
#include "base/pattern.h"
#include "client/flags.h"
#include "client/session.h"
#include "reasons.h"
#include "show.h"

struct settings {
    char *file, *job;
    char *patterns[ACCT_FIELD_COUNT];
    struct ranges tasks;
    uint64_t begin_usec, end_usec;
    uint32_t job_number;
};

static int set_tasks(UNUSED const struct flag *flag, const char *value, void *settings, struct error *err)
{
    return ranges_parse(value, RANGE_TASKS, &((struct settings *)settings)->tasks, err);
}

static int set_date(const struct flag *flag, const char *value, void *settings, struct error *err)
{
    return date_parse(value, (uint64_t *)((char *)settings + flag->parameter), err);
}

/* clang-format off */
#define FIELD_FLAG(name, field, help) { name, "[pattern]", flag_text, offsetof(struct settings, patterns[field]), help }

static const struct flag flags[] = {
    { "-j", "[job]",     flag_text, offsetof(struct settings, job),        "the records of all jobs, or by number, name or pattern" },
    { "-t", "tasks",     set_tasks, 0,                                     "only these tasks" },
    { "-f", "file",      flag_text, offsetof(struct settings, file),       "read this file, or with - standard input" },
    { "-b", "date_time", set_date,  offsetof(struct settings, begin_usec), "only jobs that started then or later" },
    { "-e", "date_time", set_date,  offsetof(struct settings, end_usec),   "only jobs that started then or earlier" },
    FIELD_FLAG("-A",  ACCT_ACCOUNT,    "only this account"),
    FIELD_FLAG("-D",  ACCT_DEPARTMENT, "only this department"),
    FIELD_FLAG("-g",  ACCT_GROUP,      "only this group"),
    FIELD_FLAG("-h",  ACCT_HOSTNAME,   "only this host"),
    FIELD_FLAG("-o",  ACCT_OWNER,      "only this owner"),
    FIELD_FLAG("-P",  ACCT_PROJECT,    "only this project"),
    FIELD_FLAG("-pe", ACCT_GRANTED_PE, "only this parallel environment"),
    FIELD_FLAG("-q",  ACCT_QNAME,      "only this cluster queue"),
    { .name = "-ar" }, { .name = "-d" }, { .name = "-E" }, { .name = "-l" }, { .name = "-m" }, { .name = "-slots" },
};
/* clang-format on */

static bool is_selected(const struct settings *settings, char *const fields[ACCT_FIELD_COUNT])
{
    const char *name = fields[ACCT_JOB_NAME];
    if (settings->job_number ? strtoul(fields[ACCT_JOB_NUMBER], NULL, 10) != settings->job_number
                             : !streq(settings->job, name) && !pattern_match(settings->job, name))
        return false;
    for (size_t i = 0; i < ACCT_FIELD_COUNT; i++)
        if (settings->patterns[i] && !pattern_match(settings->patterns[i], fields[i]))
            return false;
    uint64_t start = seconds_to_usec(strtod(fields[ACCT_START_TIME], NULL));
    return start >= settings->begin_usec && (!settings->end_usec || start <= settings->end_usec) &&
           (settings->tasks.count == 0 ||
            ranges_contain(&settings->tasks, (uint32_t)strtoul(fields[ACCT_TASK_NUMBER], NULL, 10)));
}

/* Returns how many records it showed. The reasons are read at the first of them, and so are at least as new. */
static int scan(const struct settings *settings, FILE *file, const char *path, struct error *err)
{
    AUTO(reasons_free) struct reasons reasons = { 0 };
    AUTO(freep) char *line = NULL, *json_path = xasprintf("%s.jsonl", path);
    char *fields[ACCT_FIELD_COUNT];
    size_t room = 0, number = 0;
    bool found = false;
    for (ssize_t length; (length = getline(&line, &room, file)) > 0;) {
        bool complete = line[length - 1] == '\n';
        char *text = text_trim(line);
        number++;
        if (*text == '#' || !*text)
            continue;
        if (!acct_split_line(text, fields)) {
            if (complete) /* or else qmaster is just writing it */
                fprintf(stderr, "qacct: %s: line %zu is damaged, and passed over\n", path, number);
        } else if (is_selected(settings, fields)) {
            if (!found && reasons_load(&reasons, json_path, settings->job_number, err) < 0)
                advise("%s", err->text);
            AUTO(freep) char *reason = reasons_take(&reasons, fields);
            show_record(fields, reason);
            found = true;
        }
    }
    return ferror(file) ? error_errno(err, "%s", path) : found;
}

static int not_found(const struct settings *settings, struct error *err)
{
    if (streq(settings->job, "*"))
        return 0;
    if (settings->job_number && settings->tasks.count) {
        struct range tasks = ranges_hull(&settings->tasks);
        return error_set(err, -ENOENT, "error: Job-array tasks %s.%u-%u:%u not found", settings->job, tasks.first,
                         tasks.last, tasks.step);
    }
    return error_set(err, -ENOENT, "error: job %s %s not found", text_is_number(settings->job) ? "id" : "name",
                     settings->job);
}

static int run(struct session *session, struct settings *settings, struct error *err)
{
    if (!settings->job)
        return error_set(err, -ENOTSUP, "error: qacct needs -j: totals are not available in this release");
    if (!settings->file && session_open(session, err) < 0)
        return -ENOENT;
    parse_u32(settings->job, &settings->job_number);
    AUTO(freep) char *path = settings->file ? xstrdup(settings->file) : cell_path(&session->cell, ACCOUNTING_FILE);
    AUTO(fclosep) FILE *file = fopen(streq(path, "-") ? "/dev/stdin" : path, "re");
    if (!file && (settings->file || errno != ENOENT))
        return error_errno(err, "%s", path);
    int rc = file ? scan(settings, file, path, err) : 0;
    return rc == 0 ? not_found(settings, err) : MIN(rc, 0);
}

int main(UNUSED int argc, char **argv)
{
    static const struct command command = { "qacct", NULL, flags, ARRAY_SIZE(flags), NULL };
    static struct settings settings;
    struct session session = { 0 };
    struct error err;
    return command_finish(
        &session, flags_parse(&command, argv + 1, &settings, &err) < 0 ? -EINVAL : run(&session, &settings, &err),
        &err);
}
