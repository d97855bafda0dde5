/* What comes from the accounting files. Anybody may read those, and qacct does it here too. */
#include "api/api.h"
#include "base/file.h"
#include "base/version.h"

#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>

/* Its output is the answer. Without a failure of its own, it has `problem`. */
static int run_qacct(struct call *call, struct strv *words, enum problem problem, struct error *err)
{
    AUTO(freep) char *program = xasprintf("%s/bin/" PRODUCT_ARCH "/qacct", call->session.cell.root);
    AUTO(closep) int errors = memfd_create("errors", MFD_CLOEXEC);
    AUTO(buf_free) struct buf said = { 0 };
    int status;
    pid_t pid;
    session_disconnect(&call->session);
    if (errors < 0 || dup2(errors, STDERR_FILENO) < 0 ||
        (errno = posix_spawn(&pid, program, NULL, NULL, words->items, environ)) || waitpid(pid, &status, 0) < 0)
        return call_fail(call, PROBLEM_INTERNAL, err, "cannot run %s: %s", program, strerror(errno));
    if (status == 0)
        return 0;
    if (lseek(errors, 0, SEEK_SET) == 0)
        fd_read_all(errors, MIB, &said);
    return call_fail(call, WIFEXITED(status) ? problem : PROBLEM_INTERNAL, err, "%s",
                     said.size ? said.data : "qacct has failed");
}

/* A value that started with a dash would be taken for an option. */
static int add_value(struct call *call, const char *name, const char *flag, struct strv *words, struct error *err)
{
    const char *value = call_text(call, name);
    if (value && *value == '-')
        return call_fail(call, PROBLEM_BAD_REQUEST, err, "%s cannot start with -", name);
    if (value) {
        strv_push(words, flag);
        strv_push(words, value);
    }
    return 0;
}

/* The start of that day, or of one so many days later. */
static int add_day(struct call *call, const char *name, const char *flag, int later, struct strv *words,
                   struct error *err)
{
    const char *value = call_text(call, name);
    uint64_t usec;
    struct tm day;
    if (!value)
        return 0;
    if (strlen(value) != strlen("2030-12-31") || !date_parse_sortable(value, &usec))
        return call_fail(call, PROBLEM_BAD_REQUEST, err, "%s is a day, as YYYY-MM-DD, and not \"%s\"", name, value);
    localtime_r(&(time_t){ (time_t)(usec / USEC_PER_SEC) }, &day);
    day.tm_mday += later;
    timegm(&day);
    strv_push(words, flag);
    strv_push_owned(words, xasprintf("%04d%02d%02d0000", 1900 + day.tm_year, 1 + day.tm_mon, day.tm_mday));
    return 0;
}

int serve_report(struct call *call, struct error *err)
{
    static const char *const options[][2] = { { "by", "-report" }, { "days", "-d" },          { "user", "-u" },
                                              { "project", "-P" }, { "columns", "-columns" }, { "format", "-fmt" } };
    AUTO(strv_free) struct strv words = { 0 }, columns = { 0 };
    bool is_csv = streq(call_text(call, "format"), "csv");
    pairs_set(&call->parameters, "by", text_or(call_text(call, "by"), "owner"));
    pairs_set(&call->parameters, "format", text_or(call_text(call, "format"), "json"));
    call_list(call, "columns", &columns);
    const char *from = call_text(call, "from"), *to = call_text(call, "to");
    const char *fault = !is_csv && !streq(call_text(call, "format"), "json") ? "format is json or csv"
                        : strv_contains(&columns, "help")                    ? "qacct -columns help lists the columns"
                        : from && to && call_text(call, "days")              ? "give two of from, to and days at most"
                        : from && to && strcmp(from, to) > 0                 ? "from is later than to"
                                                                             : NULL;
    if (fault)
        return call_fail(call, PROBLEM_BAD_REQUEST, err, "%s", fault);
    if (call_number(call, "days", 1, UINT16_MAX, &(uint64_t){ 0 }, err) < 0)
        return -EINVAL;
    strv_push(&words, "qacct");
    for (size_t i = 0; i < ARRAY_SIZE(options); i++)
        if (add_value(call, options[i][0], options[i][1], &words, err) < 0)
            return -EINVAL;
    if (add_day(call, "from", "-b", 0, &words, err) < 0 || add_day(call, "to", "-e", 1, &words, err) < 0)
        return -EINVAL;
    if (is_csv) {
        call->type = "text/csv; charset=utf-8";
        call_add_header(call, "Content-Disposition", "attachment; filename=\"report.csv\"");
    }
    return run_qacct(call, &words, PROBLEM_BAD_REQUEST, err);
}

int serve_efficiency(struct call *call, struct error *err)
{
    AUTO(strv_free) struct strv words = { 0 };
    uint32_t job;
    if (call_job(call, &job, NULL, err) < 0)
        return -EINVAL;
    strv_split(&words, "qacct -eff -fmt json -j", " ");
    strv_push_owned(&words, xasprintf("%u", job));
    return run_qacct(call, &words, PROBLEM_NOT_FOUND, err);
}
