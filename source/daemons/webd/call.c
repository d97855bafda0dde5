#include "call.h"

#include "base/file.h"
#include "base/number.h"
#include "base/pattern.h"
#include "client/aliases.h"
#include "client/markup.h"
#include "model/names.h"

#include <sys/mman.h>
#include <sys/sendfile.h>

void call_open(struct call *call)
{
    AUTO(closep) int body = memfd_create("body", MFD_CLOEXEC);
    call->json.out = &call->out;
    call->status = 200;
    call->type = JSON_TYPE;
    call->session.fd = -1;
    call->session.impatient = true;
    call->session.successes = open_memstream(&call->notes, &call->notes_size);
    call->session.failures = open_memstream(&call->refusals, &call->refusals_size);
    if (body < 0 || dup2(body, STDOUT_FILENO) < 0 || !call->session.successes || !call->session.failures)
        _exit(1); /* the server answers for it */
}

void call_add_header(struct call *call, const char *name, const char *format, ...)
{
    char value[KIB];
    va_list values;
    va_start(values, format);
    vsnprintf(value, sizeof value, format, values);
    va_end(values);
    buf_printf(&call->headers, "%s: %.*s\n", name, (int)strcspn(value, "\r\n"), value);
}

int call_send(const void *data, size_t size, struct error *err)
{
    return fd_write_all(REPLY_FD, data, size) < 0 ? error_errno(err, "cannot answer") : 0;
}

static int send_head(const struct call *call, struct error *err)
{
    AUTO(freep) char *head =
        xasprintf("%d\nContent-Type: %s\n%s\n", call->status, call->type, buf_text(&call->headers));
    return call_send(head, strlen(head), err);
}

int call_stream(struct call *call, const char *type, struct error *err)
{
    call->type = type;
    call->streams = true;
    return send_head(call, err);
}

enum problem call_problem(const struct call *call)
{
    return call->problem           ? call->problem
           : !call->session.status ? PROBLEM_NO_MASTER
                                   : problem_of_refusal(call->session.refusal);
}

void call_start_over(struct call *call)
{
    buf_free(&call->out);
    buf_free(&call->headers);
    if (fflush(stdout) != 0 || ftruncate(STDOUT_FILENO, 0) < 0 || lseek(STDOUT_FILENO, 0, SEEK_SET) < 0)
        _exit(1);
}

static void write_problem(struct call *call, const struct error *err)
{
    enum problem problem = call_problem(call);
    const char *own = text_or(text_after(err->text, "error: "), err->text);
    fflush(call->session.failures);
    AUTO(freep) char *message = xstrdup(call->refusals_size && !call->problem ? call->refusals : own);
    call_start_over(call);
    problem_format(problem, text_trim(message), &call->out);
    call->status = problem_status(problem);
    call->type = JSON_TYPE;
}

int call_finish(struct call *call, int rc, const struct error *err)
{
    if (call->streams)
        return rc < 0;
    if (rc < 0)
        write_problem(call, err);
    status_flush(&call->out, true);
    off_t size = fflush(stdout) == 0 && !ferror(stdout) ? lseek(STDOUT_FILENO, 0, SEEK_END) : -1;
    call_add_header(call, "Content-Length", "%jd", (intmax_t)size);
    if (size < 0 || send_head(call, &(struct error){ 0 }) < 0)
        return 1;
    for (off_t sent = 0; call->wants_body && sent < size;)
        if (sendfile(REPLY_FD, STDOUT_FILENO, &sent, (size_t)(size - sent)) <= 0)
            return 1;
    return 0;
}

int call_master(struct call *call, unsigned type, const void *request, reply_handler *handler, void *context,
                struct error *err)
{
    int rc = session_call(&call->session, type, request, handler, context, err);
    return rc == 0 && call->session.status ? error_set(err, -EPERM, "qmaster has refused the request") : rc;
}

void call_put_messages(struct call *call, const char *more)
{
    AUTO(strv_free) struct strv lines = { 0 };
    fflush(call->session.successes);
    strv_split(&lines, text_or(more, ""), "\n");
    strv_split(&lines, text_or(call->notes, ""), "\n");
    json_put_list(&call->json, "messages", &lines);
}

const char *call_text(const struct call *call, const char *name)
{
    return pairs_get(&call->parameters, name);
}

int call_flag(struct call *call, const char *name, bool *ret, struct error *err)
{
    const char *text = call_text(call, name);
    return !text || parse_bool(text, ret)
               ? 0
               : call_fail(call, PROBLEM_BAD_REQUEST, err, "%s is true or false, and not \"%s\"", name, text);
}

int call_number(struct call *call, const char *name, uint64_t least, uint64_t most, uint64_t *ret, struct error *err)
{
    const char *text = call_text(call, name);
    uint64_t number = text ? strtoull(text, NULL, 10) : 0;
    if (text && (!text_is_number(text) || number < least || number > most))
        return call_fail(call, PROBLEM_BAD_REQUEST, err,
                         "%s is a whole number from %" PRIu64 " to %" PRIu64 ", and not \"%s\"", name, least, most,
                         text);
    *ret = text ? number : *ret;
    return 0;
}

void call_list(const struct call *call, const char *name, struct strv *ret)
{
    strv_split(ret, text_or(call_text(call, name), ""), LIST_SEPARATORS);
}

int call_job(struct call *call, uint32_t *ret_job, const char **ret_tasks, struct error *err)
{
    AUTO(ranges_free) struct ranges tasks = { 0 };
    const char *dot = strchr(call->subject, '.');
    AUTO(freep) char *number = xstrndup(call->subject, strcspn(call->subject, "."));
    if (!text_is_number(number) || (dot && !ret_tasks))
        return call_fail(call, PROBLEM_BAD_REQUEST, err, "\"%s\" is not the number of a job", call->subject);
    if (dot && ranges_parse(dot + 1, RANGE_TASKS, &tasks, err) < 0)
        return call_fail(call, PROBLEM_BAD_REQUEST, err, "\"%s\" is no task or range of tasks", dot + 1);
    if (!parse_u32(number, ret_job) || *ret_job == 0)
        return call_fail(call, PROBLEM_NOT_FOUND, err, "there is no job %s", number);
    if (ret_tasks)
        *ret_tasks = dot ? dot + 1 : NULL;
    return 0;
}

int call_host(struct call *call, char **ret, struct error *err)
{
    AUTO(aliases_free) struct aliases aliases = { &call->session.cell };
    if (name_check_host(call->subject, err) < 0 || !pattern_is_literal(call->subject))
        return call_fail(call, PROBLEM_NOT_FOUND, err, "there is no execution host \"%s\"", call->subject);
    *ret = aliases_label(&aliases, call->subject);
    return 0;
}
