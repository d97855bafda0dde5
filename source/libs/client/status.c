#include "client/status.h"

void status_free(struct status *status)
{
    messages_free(&status->hosts, MSG_HOST_ROW);
    messages_free(&status->queues, MSG_QUEUE_ROW);
    messages_free(&status->running, MSG_JOB_ROW);
    messages_free(&status->waiting, MSG_JOB_ROW);
}

static bool keep_row(unsigned type, void *message, void *context)
{
    struct status *status = context;
    if (type == MSG_JOB_ROW)
        message_keep(((struct job_row *)message)->grants.count ? &status->running : &status->waiting, type, message);
    else if (type == MSG_QUEUE_ROW || type == MSG_HOST_ROW)
        message_keep(type == MSG_QUEUE_ROW ? &status->queues : &status->hosts, type, message);
    return type != MSG_NOTE;
}

/* Within a job, qw comes before hqw, and that before Eqw. */
static int compare_waiting(const void *a, const void *b)
{
    const struct job_row *x = *(struct job_row *const *)a, *y = *(struct job_row *const *)b;
    if (x->priority != y->priority)
        return x->priority > y->priority ? -1 : 1;
    if (x->job != y->job)
        return x->job < y->job ? -1 : 1;
    return -strcmp(x->state, y->state);
}

int status_fetch(struct session *session, const struct query *query, struct status *ret, struct error *err)
{
    if (session_call(session, MSG_QUERY, query, keep_row, ret, err) < 0) {
        error_prefix(err, "error: ");
        return -EIO;
    }
    vec_sort(&ret->waiting, compare_waiting);
    return session->status ? error_usage(err, session->status, "%s", "") : 0;
}

/* The bytes of the whole characters that fit into a column. */
static int fitting(const char *text, size_t width)
{
    size_t length = strnlen(text, width);
    while (length && ((unsigned char)text[length] & 0xc0) == 0x80)
        length--;
    return (int)length;
}

void status_format_job(const struct job_row *row, struct buf *out)
{
    buf_printf(out, "%7u %7.5f %-10.*s %-12.12s %-5.5s %s ", row->job, row->priority, fitting(row->name, 10), row->name,
               row->owner, row->state, date_format(row->time_usec, DATE_TABLE).text);
}

void status_format_rule(size_t length, struct buf *out)
{
    while (length--)
        buf_putc(out, '-');
    buf_putc(out, '\n');
}

const struct grant *status_grant_in(const struct job_row *row, const struct queue_row *queue)
{
    EACH (struct grant, grant, &row->grants)
        if (streq(grant->host, queue->host) && streq(grant->queue, queue->queue))
            return grant;
    return NULL;
}

void status_flush(struct buf *text, bool force)
{
    if (text->size < (force ? 1 : 64 * KIB))
        return;
    fwrite(text->data, 1, text->size, stdout); /* command_finish() looks for errors */
    buf_resize(text, 0);
}
