#include "client/status.h"
#include "client/aliases.h"
#include "client/closures.h"
#include "client/markup.h"
#include "client/words.h"

void status_free(struct status *status)
{
    messages_free(&status->hosts, MSG_HOST_ROW);
    messages_free(&status->queues, MSG_QUEUE_ROW);
    messages_free(&status->running, MSG_JOB_ROW);
    messages_free(&status->waiting, MSG_JOB_ROW);
    messages_free(&status->finished, MSG_JOB_ROW);
    messages_free(&status->ended, MSG_JOB_ROW);
    messages_free(&status->details, MSG_JOB_DETAILS);
    messages_free(&status->reservations, MSG_RESERVATION);
    messages_free(&status->quotas, MSG_QUOTA_ROW);
    messages_free(&status->budgets, MSG_BUDGET_ROW);
    messages_free(&status->shares, MSG_SHARE_ROW);
    MAP_EACH (struct vec, jobs, &status->by_instance) {
        vec_free(jobs);
        free(jobs);
    }
    map_free(&status->by_instance);
}

static bool keep_row(unsigned type, void *message, void *context)
{
    struct status *status = context;
    struct vec *lists[MSG_COUNT] = { [MSG_QUEUE_ROW] = &status->queues,    [MSG_HOST_ROW] = &status->hosts,
                                     [MSG_JOB_DETAILS] = &status->details, [MSG_RESERVATION] = &status->reservations,
                                     [MSG_QUOTA_ROW] = &status->quotas,    [MSG_SHARE_ROW] = &status->shares,
                                     [MSG_BUDGET_ROW] = &status->budgets };
    const struct job_row *row = message;
    if (type == MSG_JOB_ROW)
        lists[type] = row->grants.count        ? &status->running
                      : row_end(row)           ? &status->ended
                      : streq(row->state, "z") ? &status->finished
                                               : &status->waiting;
    if (lists[type])
        message_keep(lists[type], type, message);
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

/* Within a job, what completed comes first. */
static int compare_ended(const void *a, const void *b)
{
    const struct job_row *x = *(struct job_row *const *)a, *y = *(struct job_row *const *)b;
    uint32_t states[] = { row_end(x)->state, row_end(y)->state };
    if (x->job != y->job)
        return x->job < y->job ? -1 : 1;
    return states[0] != states[1] ? (states[0] < states[1] ? -1 : 1)
                                  : strverscmp(text_or(x->tasks, ""), text_or(y->tasks, ""));
}

static void index_running(struct status *status)
{
    EACH (struct job_row, row, &status->running) {
        EACH (struct grant, grant, &row->grants) {
            AUTO(freep) char *name = xasprintf("%s@%s", grant->queue, grant->host);
            struct vec *jobs = map_get(&status->by_instance, name);
            if (!jobs)
                map_put(&status->by_instance, name, jobs = xcalloc(1, sizeof *jobs));
            vec_push(jobs, row);
        }
    }
}

const struct vec *status_jobs_in(const struct status *status, const struct queue_row *queue)
{
    static const struct vec none;
    AUTO(freep) char *name = xasprintf("%s@%s", queue->queue, queue->host);
    const struct vec *jobs = map_get(&status->by_instance, name);
    return jobs ? jobs : &none;
}

uint32_t status_slot_lines(const struct job_row *row, const struct grant *grant)
{
    return grant->slots + (row->master_is_extra && grant == row->grants.items[0]);
}

/* For -explain m. The other states have letters of their own. */
static void explain_closures(struct queue_row *row)
{
    EACH (struct closure, closure, &row->closures) {
        struct buf line = { 0 };
        if (closure->kind != CLOSURE_DISABLED && closure->kind <= CLOSURE_UNKNOWN)
            continue;
        buf_puts(&line, "m=");
        closure_format(closure, &line);
        strv_push_owned(&row->explanations, buf_take(&line));
    }
}

int status_fetch(struct session *session, struct query *query, struct status *ret, struct error *err)
{
    AUTO(aliases_free) struct aliases aliases = { &session->cell };
    query->parts |= dialect_style()->query_parts;
    if (dialect_style()->offered && strv_contains(&query->shown_resources, "*"))
        strv_add(&query->shown_resources, dialect_style()->offered);
    aliases_in_queues(&aliases, &query->queues);
    aliases_in_resources(&aliases, &query->resources);
    for (uint32_t i = 0; i < query->hosts.count; i++) {
        AUTO(freep) char *given = query->hosts.items[i];
        query->hosts.items[i] = aliases_label(&aliases, given);
    }
    if (session_call(session, MSG_QUERY, query, keep_row, ret, err) < 0) {
        error_prefix(err, "error: ");
        return -EIO;
    }
    EACH (struct queue_row, row, &ret->queues)
        explain_closures(row);
    vec_sort(&ret->waiting, compare_waiting);
    vec_sort(&ret->ended, compare_ended);
    if (ret->queues.count)
        index_running(ret);
    return session->status ? error_usage(err, session->status, "%s", "") : 0;
}

int status_fitting(const char *text, size_t width)
{
    size_t length = strnlen(text, width);
    while (length && ((unsigned char)text[length] & 0xc0) == 0x80)
        length--;
    return (int)length;
}

const char *status_date(uint64_t usec, enum date_style style)
{
    static struct date_text text;
    static uint64_t last_key = UINT64_MAX;
    uint64_t key = usec / date_step_usec(style) << 4 | style;
    if (key != last_key)
        text = date_format(usec, style);
    last_key = key;
    return text.text;
}

void status_format_job(const struct job_row *row, struct buf *out)
{
    buf_put_unsigned(out, row->job, (size_t)dialect_style()->id_width);
    buf_putc(out, ' ');
    buf_put_fixed(out, row->priority, 5);
    buf_putc(out, ' ');
    buf_put_padded(out, row->name, (size_t)status_fitting(row->name, 10), 11);
    buf_put_padded(out, row->owner, 12, 13);
    buf_put_padded(out, row->state, 5, 6);
    buf_put_padded(out, status_date(row->time_usec, dialect_style()->list_date), 19, 20);
}

void status_format_rule(size_t length, struct buf *out)
{
    while (length--)
        buf_putc(out, '-');
    buf_putc(out, '\n');
}

void status_format_job_rule(size_t heading_length, struct buf *out)
{
    status_format_rule(heading_length - 1 - (size_t)(dialect_style()->id_width - 7), out);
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

void status_open_json(struct json_writer *json, const char *list)
{
    json_open(json, NULL, '{');
    json_open(json, list, '[');
}

void status_close_json(struct json_writer *json)
{
    json_close(json, ']');
    json_close(json, '}');
}

void status_put_grants(struct json_writer *json, const struct vec *grants)
{
    json_open(json, "grants", '[');
    EACH (struct grant, grant, grants) {
        json_open(json, NULL, '{');
        json_put_fields(json, &grant_type, grant);
        json_close(json, '}');
    }
    json_close(json, ']');
}

void status_put_job(struct json_writer *json, const struct job_row *row)
{
    json_put_integer(json, "job", row->job);
    json_put_text(json, "tasks", row->tasks);
    json_put_text(json, "name", row->name);
    json_put_text(json, "owner", row->owner);
    json_put_text(json, "state", row->state);
    json_put_number(json, "priority", row->priority);
    json_put_time(json, row->grants.count ? "start_time" : "submission_time", row->time_usec);
    json_put_integer(json, "slots", row->slots);
    status_put_grants(json, &row->grants);
}

void status_put_offers(struct json_writer *json, const struct strv *offers)
{
    AUTO(strv_free) struct strv pairs = { 0 };
    EACH (char, offer, offers)
        strv_push(&pairs, offer + strlen("hl:"));
    json_put_pairs(json, "resources", &pairs, true);
}

void status_put_queue(struct json_writer *json, const struct queue_row *row)
{
    AUTO(strv_free) struct strv explanations = { 0 };
    EACH (char, entry, &row->explanations)
        strv_push(&explanations, pair_value(entry));
    json_open(json, NULL, '{');
    json_put_text(json, "queue", row->queue);
    json_put_text(json, "host", row->host);
    json_put_text(json, "type", row->type);
    json_put_text(json, "states", row->states);
    json_put_integer(json, "used", row->used);
    json_put_integer(json, "reserved", row->reserved);
    json_put_integer(json, "total", row->total);
    json_put_number(json, "load_avg", strtod(text_or(row->load_avg, "nan"), NULL));
    json_put_text(json, "arch", row->arch);
    status_put_offers(json, &row->resources);
    json_put_list(json, "explanations", &explanations);
    if (row->closures.count)
        closures_put_json(json, &row->closures);
    json_close(json, '}');
}

struct defaults {
    const struct command *command;
    void *settings;
};

static int take_defaults(const struct words *words, void *context, struct error *err)
{
    const struct defaults *defaults = context;
    return flags_parse(defaults->command, words->plain.items, defaults->settings, err);
}

int status_read_options(struct session *session, const struct command *command, const char *file,
                        char *const *arguments, void *settings, struct query *query, struct error *err)
{
    if (streq(*arguments, "-help")) /* it needs no cluster */
        flags_parse(command, arguments, settings, err);
    if (session_open(session, err) < 0)
        return -EIO;
    AUTO(freep) char *site = cell_path(&session->cell, file), *name = xasprintf(".%s", file), *home = home_file(name);
    AUTO(strv_free) struct strv users = { 0 };
    const char *paths[] = { site, home };
    strv_push(&users, "$user");
    for (size_t i = 0; i <= ARRAY_SIZE(paths); i++) {
        if (i == ARRAY_SIZE(paths) ? flags_parse(command, arguments, settings, err) < 0
                                   : paths[i] && option_file_read(paths[i], false, take_defaults,
                                                                  &(struct defaults){ command, settings }, err) < 0)
            return -EINVAL;
        if (query->users.count)
            strv_move(&users, &query->users);
    }
    strv_move(&query->users, &users);
    return 0;
}
