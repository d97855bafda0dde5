/* qacct: records, totals and reports of the jobs that have ended. It reads files, and can do without qmaster. */
#include "acct/index.h"
#include "base/clock.h"
#include "base/host_list.h"
#include "base/number.h"
#include "brief.h"
#include "client/dialect/style.h"
#include "client/flags.h"
#include "columns.h"
#include "efficiency.h"
#include "files.h"
#include "jobs.h"
#include "report.h"
#include "totals.h"

#define AT(member) offsetof(struct settings, member)

static int set_tasks(UNUSED const struct flag *flag, const char *value, void *context, struct error *err)
{
    struct settings *settings = context;
    strv_push(&settings->tasks, value);
    ranges_free(&settings->selection.tasks);
    if (ranges_parse(value, RANGE_TASKS, &settings->selection.tasks, err) < 0)
        return error_set(err, -EINVAL, "invalid list of task id ranges: %s", value);
    return 0;
}

static int add_states(UNUSED const struct flag *flag, const char *value, void *settings, struct error *err)
{
    unsigned states;
    if (end_states_parse(value, &states, err) < 0) {
        error_prefix(err, "error: ");
        return -EINVAL;
    }
    ((struct settings *)settings)->selection.states |= states;
    return 0;
}

static int set_date(const struct flag *flag, const char *value, void *settings, struct error *err)
{
    if (date_parse(value, (uint64_t *)((char *)settings + flag->parameter), err) == 0)
        return 0;
    error_prefix(err, "error: %s %s is not [[CC]YY]MMDDhhmm[.SS]: ", flag->name, value);
    return -EINVAL;
}

static int set_criterion(const struct flag *flag, const char *value, void *settings, UNUSED struct error *err)
{
    struct criterion *criterion = (struct criterion *)((char *)settings + flag->parameter);
    criterion->given = true;
    if (value) {
        text_replace(&criterion->value, value);
        strv_push(&criterion->typed, value);
    }
    return 0;
}

/* With -statement, which may come later, the value is a directory. */
static int set_owner_or_directory(const struct flag *flag, const char *value, void *context, struct error *err)
{
    struct settings *settings = context;
    if (!settings->makes_statements)
        return set_criterion(flag, value, settings, err);
    if (settings->directory)
        return error_set(err, -EINVAL, "error: with -statement, -o names the one directory; -u chooses owners");
    text_replace(&settings->directory, value);
    return 0;
}

static int add_queue(UNUSED const struct flag *flag, const char *value, void *settings, UNUSED struct error *err)
{
    struct selection *selection = &((struct settings *)settings)->selection;
    selection->criteria[BY_QUEUE].given = true;
    host_list_words(&selection->queues, text_or(value, ""));
    return 0;
}

static int add_file(const char *path, void *settings, UNUSED struct error *err)
{
    strv_push(&((struct settings *)settings)->files, path);
    return 0;
}

static int add_named_file(UNUSED const struct flag *flag, const char *value, void *settings, struct error *err)
{
    return add_file(value, settings, err);
}

static int set_report(UNUSED const struct flag *flag, const char *value, void *settings, UNUSED struct error *err)
{
    text_replace(&((struct settings *)settings)->report, text_or(value, ""));
    return 0;
}

static int set_format(UNUSED const struct flag *flag, const char *value, void *settings, struct error *err)
{
    static const char *const words[] = {
        [TABLE_TEXT] = "text", [TABLE_CSV] = "csv", [TABLE_JSON] = "json", [TABLE_HTML] = "html"
    };
    for (enum table_format format = 0; format < ARRAY_SIZE(words); format++) {
        if (streq(value, words[format])) {
            ((struct settings *)settings)->format = format;
            return 0;
        }
    }
    return error_set(err, -EINVAL, "error: -fmt takes text, csv, json or html, and not \"%s\"", value);
}

/* clang-format off */
#define CRITERION(name, argument, category, noun) \
    { name, argument, set_criterion, AT(selection.criteria[category]), "totals for each " noun ", or for this one" }

static const struct flag flags[] = {
    { "-j",       "[job]",     set_criterion,  AT(selection.job),          "the records of all jobs, or by number, name or pattern" },
    { "-t",       "tasks",     set_tasks,      0,                          "with -j job: only these tasks of an array" },
    { "-brief",   NULL,        flag_set,       AT(brief),                  "with -j: a line for each run, with its state and the reason" },
    { "-eff",     NULL,        flag_set,       AT(efficiency),             "with -j: what was requested and used, and a request that fits" },
    { "-state",   "states",    add_states,     0,                          "only runs that ended so: completed, failed, timeout, memory, deleted, lost, preempted" },
    { "-report",  "[keys]",    set_report,     0,                          "a report by owner, group, project, department, account, queue, host, pe, name, day or month" },
    { "-columns", "names",     flag_list,      AT(columns),                "the columns of a report; +name adds one, and help lists them" },
    { "-rates",   "file",      flag_text,      AT(rates),                  "price a report by this file, and not by common/rates" },
    { "-statement", "project|owner", flag_text, AT(statement),             "write a page and a CSV file of costs for each, into the directory of -o" },
    { "-ended",   NULL,        flag_set,       AT(only_ended),             "leave running jobs out of a report" },
    { "-gpu",     "name[/slot]", flag_text,    AT(gpu),                    "the resource that a report counts as GPUs" },
    { "-fmt",     "text|csv|json|html", set_format, 0,                     "the form of the output; html is a report with charts" },
    { "-f",       "file",      add_named_file, 0,                          "read this file, or with - standard input" },
    { "-b",       "date_time", set_date,       AT(begin_usec),             "only jobs that started then or later" },
    { "-e",       "date_time", set_date,       AT(end_usec),               "only jobs that started then or earlier" },
    { "-d",       "days",      flag_text,      AT(days),                   "this many days: after -b, before -e, or until now" },
    { "-E",       NULL,        flag_set,       AT(by_end),                 "-b, -e and -d go by the time at which a job ended" },
    CRITERION("-A",     "[account]",    BY_ACCOUNT,     "account"),
    CRITERION("-ar",    "[id]",         BY_RESERVATION, "advance reservation"),
    CRITERION("-D",     "[department]", BY_DEPARTMENT,  "department"),
    CRITERION("-g",     "[group]",      BY_GROUP,       "group"),
    CRITERION("-h",     "[host]",       BY_HOST,        "host"),
    { "-o",       "[owner]",   set_owner_or_directory, AT(selection.criteria[BY_OWNER]), "totals for each owner, or for this one; with -statement, the directory" },
    CRITERION("-u",     "[owner]",      BY_OWNER,       "owner"),
    CRITERION("-P",     "[project]",    BY_PROJECT,     "project"),
    CRITERION("-pe",    "[name]",       BY_PE,          "parallel environment"),
    CRITERION("-slots", "[count]",      BY_SLOTS,       "number of slots"),
    { "-q",       "[queues]",  add_queue,      0,                          "totals for each queue, or for the instances of queue[@host|@@group]" },
    { "-l",       "resources", flag_list,      AT(selection.resources),    "only jobs in queue instances that offer these" },
    { "-m",       NULL,        flag_set,       AT(selection.masters_only), "leave out the tasks of parallel jobs" },
    { "-index",   NULL,        flag_set,       AT(make_index),             "bring the index of each file up to date, and print nothing" },
    { "-noindex", NULL,        flag_set,       AT(no_index),               "neither use nor write an index" },
    SESSION_FLAG,
};
/* clang-format on */

static int check_combination(const struct settings *settings, struct error *err)
{
    const struct selection *selection = &settings->selection;
    const struct {
        bool wrong;
        const char *text;
    } rules[] = {
        { selection->tasks.count && !selection->job.value, "-t option requires -j option with an argument" },
        { settings->brief && settings->efficiency, "give either -brief or -eff" },
        { (settings->brief || settings->efficiency) && settings->report,
          "-brief and -eff do not go with a report, or with -fmt html" },
        { settings->efficiency && settings->format == TABLE_CSV, "-eff takes -fmt text or json" },
        { settings->report && selection->job.given && !selection->job.value,
          "in a report -j selects jobs, and needs an argument; -report name groups by their names" },
        { settings->report && settings->by_end, "-E does not go with a report, which splits jobs at -b and -e" },
        { settings->gpu && !settings->report, "-gpu needs -report" },
        { (settings->rates || settings->columns.count || settings->only_ended) && !settings->report,
          "-rates, -columns and -ended need -report" },
        { settings->statement && !streq(settings->statement, "project") && !streq(settings->statement, "owner"),
          "-statement takes project or owner" },
        { settings->statement && !settings->directory, "-statement needs -o and a directory" },
        { settings->statement && (settings->format == TABLE_HTML || !streq(settings->report, settings->statement)),
          "-statement does not go with -report, or with -fmt html" },
        { settings->make_index && settings->no_index, "-index and -noindex contradict each other" },
        { settings->make_index && (settings->report || selection->job.given || selection->states),
          "-index prints no jobs and no report" },
    };
    for (size_t i = 0; i < ARRAY_SIZE(rules); i++)
        if (rules[i].wrong)
            return error_set(err, -EINVAL, "error: %s", rules[i].text);
    return 0;
}

/* An end that is given is never 0, which would leave it open. */
static uint32_t bound_of(int64_t seconds)
{
    return (uint32_t)MAX(1, MIN(seconds, (int64_t)UINT32_MAX));
}

static int set_period(struct settings *settings, struct error *err)
{
    struct acct_bounds *bounds = &settings->selection.bounds;
    uint32_t begin = settings->begin_usec ? bound_of((int64_t)(settings->begin_usec / USEC_PER_SEC)) : 0,
             end = settings->end_usec ? bound_of((int64_t)(settings->end_usec / USEC_PER_SEC)) : 0, days = 0;
    if (settings->days && !parse_u32(settings->days, &days))
        return error_set(err, -EINVAL, "error: -d takes a whole number of days, and not \"%s\"", settings->days);
    if (settings->days && begin && end)
        advise("qacct: -b and -e settle the period, so -d has no say");
    else if (settings->days && begin)
        end = bound_of(begin + (int64_t)days * 86400);
    else if (settings->days)
        begin = bound_of((end ? end : (int64_t)(now_usec() / USEC_PER_SEC)) - (int64_t)days * 86400);
    if (settings->report)
        *bounds = (struct acct_bounds){ .least_end = begin, .most_start = end };
    else if (settings->by_end)
        *bounds = (struct acct_bounds){ .least_end = begin, .most_end = end, .of_fields = true };
    else
        *bounds = (struct acct_bounds){ .least_start = begin, .most_start = end, .of_fields = true };
    return 0;
}

static int make_indexes(const struct settings *settings, struct error *err)
{
    EACH (char, path, &settings->files) {
        AUTO(freep) char *companion = acct_companion(path);
        if (acct_index_update(path, 0, true, err) < 0 || (companion && acct_index_update(companion, 0, true, err) < 0))
            return -EIO;
    }
    return 0;
}

static int join_tasks(struct settings *settings, struct error *err)
{
    AUTO(buf_free) struct buf all = { 0 };
    strv_join(&settings->tasks, ",", &all);
    ranges_free(&settings->selection.tasks);
    return all.size ? ranges_parse(all.data, RANGE_TASKS, &settings->selection.tasks, err) : 0;
}

static int run(struct settings *settings, struct error *err)
{
    if (strv_contains(&settings->columns, "help")) {
        columns_print_help();
        return 0;
    }
    if ((settings->format == TABLE_HTML || settings->statement) && !settings->report)
        settings->report = xstrdup(text_or(settings->statement, ""));
    if ((settings->selection.is_report = settings->report) && join_tasks(settings, err) < 0)
        return -EINVAL;
    settings->selection.takes_job_tasks = settings->brief || settings->efficiency;
    settings->selection.job.given |= settings->brief || settings->efficiency;
    if (check_combination(settings, err) < 0 || set_period(settings, err) < 0)
        return -EINVAL;
    /* Named files need no cell; if there is one, its rules for host names hold. */
    settings->has_cell = session_open(&settings->session, err) == 0;
    settings->of_cell = settings->files.count == 0;
    if (settings->of_cell && !settings->has_cell)
        return -ENOENT;
    enum dialect dialect = settings->session.cell.dialect;
    if (!settings->has_cell && cell_find_dialect(&dialect, err) < 0)
        return -EINVAL;
    dialect_use(settings->format == TABLE_TEXT ? dialect : DIALECT_SGE); /* the other formats are ours alone */
    if (settings->of_cell)
        strv_push_owned(&settings->files, cell_path(&settings->session.cell, ACCOUNTING_FILE));
    if (settings->make_index)
        return make_indexes(settings, err);
    if (selection_prepare(&settings->selection, settings->has_cell ? &settings->session : NULL, err) < 0)
        return -EINVAL;
    int rc = settings->report                ? print_report(settings, err)
             : settings->brief               ? print_brief(settings, err)
             : settings->efficiency          ? print_efficiency(settings, err)
             : settings->selection.job.given ? print_jobs(settings, err)
                                             : print_totals(settings, err);
    if (rc == 0 && settings->selection.homeless)
        fprintf(stderr, "%" PRIu64 " jobs ignored for accounting. Jobs' master queue no longer exists.\n",
                (uint64_t)settings->selection.homeless);
    return rc;
}

int main(UNUSED int argc, char **argv)
{
    static const struct command command = { "qacct", "[file...]", flags, ARRAY_SIZE(flags), add_file };
    static struct settings settings = { .session.fd = -1 };
    struct error err;
    for (char **word = argv + 1; *word; word++)
        settings.makes_statements |= streq(*word, "-statement");
    int rc = flags_parse(&command, argv + 1, &settings, &err) < 0 ? -EINVAL : run(&settings, &err);
    return command_finish(&settings.session, rc, &err);
}
