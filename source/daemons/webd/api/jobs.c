/* Listing jobs, and one job in full. */
#include "views/jobs.h"
#include "api/api.h"
#include "api/found.h"
#include "client/aliases.h"
#include "client/markup.h"
#include "views/fields.h"
#include "views/rows.h"

#include <event2/http.h>

#define USUAL_LIMIT 100
#define MOST_RUNS_SHOWN 200

static int read_states(struct call *call, uint32_t *ret, struct error *err)
{
    AUTO(strv_free) struct strv words = { 0 };
    call_list(call, "state", &words);
    *ret = words.count ? 0 : PHASE_BITS_PRESENT;
    EACH (char, word, &words) {
        uint32_t bits = streq(word, "active")  ? PHASE_BITS_PRESENT
                        : streq(word, "ended") ? PHASE_BITS_ENDED
                        : streq(word, "all")   ? PHASE_BITS_PRESENT | PHASE_BITS_ENDED
                                               : 0;
        for (enum phase phase = 0; phase < PHASES; phase++)
            bits |= streq(word, phase_names[phase]) ? 1U << phase : 0;
        if (!bits)
            return call_fail(call, PROBLEM_BAD_REQUEST, err,
                             "there is no state \"%s\"; there are pending, held, error, running, suspended, completed, "
                             "failed, active, ended and all",
                             word);
        *ret |= bits;
    }
    return 0;
}

static int read_order(struct call *call, struct job_search *search, struct error *err)
{
    static const char *const keys[JOB_ORDERS] = { "job", "name", "owner", "state", "priority" };
    const char *key = text_or(call_text(call, "sort"), "job");
    search->descending = *key == '-';
    for (search->order = 0; search->order < JOB_ORDERS; search->order++)
        if (streq(keys[search->order], key + search->descending))
            return 0;
    return call_fail(call, PROBLEM_BAD_REQUEST, err, "sort takes job, name, owner, state or priority, and not \"%s\"",
                     key);
}

static int read_search(struct call *call, struct job_search *search, struct error *err)
{
    AUTO(aliases_free) struct aliases aliases = { &call->session.cell };
    const char *me = call->session.user->who.user;
    uint64_t limit = USUAL_LIMIT, offset = 0, after = 0;
    bool mine_first = false;
    if (read_states(call, &search->phases, err) < 0 || read_order(call, search, err) < 0 ||
        call_number(call, "limit", 1, SEARCH_MOST_JOBS, &limit, err) < 0 ||
        call_number(call, "offset", 0, SEARCH_MOST_OFFSET, &offset, err) < 0 ||
        call_number(call, "after", 0, UINT32_MAX, &after, err) < 0 ||
        call_flag(call, "mine_first", &mine_first, err) < 0 || call_flag(call, "fold", &search->has_all_rows, err) < 0)
        return -EINVAL;
    if (call_text(call, "after") && (search->order != ORDER_BY_JOB || mine_first))
        return call_fail(call, PROBLEM_BAD_REQUEST, err,
                         "after goes only with sort=job or -job, and not with mine_first");
    if (!(search->phases & PHASE_BITS_PRESENT) && (call_text(call, "project") || call_text(call, "queue")))
        return call_fail(call, PROBLEM_BAD_REQUEST, err,
                         "project and queue find only jobs that have not ended; reports has the others");
    call_list(call, "user", &search->users);
    if (strv_contains(&search->users, "*"))
        strv_free(&search->users);
    if (search->users.count > SEARCH_MOST_USERS)
        return call_fail(call, PROBLEM_BAD_REQUEST, err, "user takes %d names at most", SEARCH_MOST_USERS);
    search->limit = (uint32_t)limit;
    search->offset = (uint32_t)offset;
    search->after = (uint32_t)after;
    search->most_runs = search->has_all_rows;
    search->first_user = mine_first ? xstrdup(me) : NULL;
    search->text = xstrdup(call_text(call, "search"));
    search->project = xstrdup(call_text(call, "project"));
    search->queue = xstrdup(call_text(call, "queue"));
    search->host = call_text(call, "host") ? aliases_label(&aliases, call_text(call, "host")) : NULL;
    return 0;
}

/* By the cursor where there is one, since jobs that come and go shift the offsets. */
static char *next_page(const struct call *call, const struct job_search *search, uint32_t last)
{
    bool has_cursor = search->order == ORDER_BY_JOB && !search->first_user;
    struct buf path = { 0 };
    if (!last || (!has_cursor && search->offset + search->limit > SEARCH_MOST_OFFSET))
        return NULL;
    buf_puts(&path, "/api/v1/jobs?");
    EACH (char, pair, &call->parameters) {
        AUTO(freep) char *name = pair_name(pair), *value = evhttp_uriencode(pair_value(pair), -1, false);
        if (!streq(name, "after") && !streq(name, "offset"))
            buf_printf(&path, "%s=%s&", name, value);
    }
    buf_printf(&path, has_cursor ? "after=%u" : "offset=%u", has_cursor ? last : search->offset + search->limit);
    return buf_take(&path);
}

static enum phase phase_of_row(const struct job_row *row)
{
    return row_end(row)              ? (row_end(row)->state == END_COMPLETED ? PHASE_COMPLETED : PHASE_FAILED)
           : row->grants.count       ? (strpbrk(row->state, "sSTNP") ? PHASE_SUSPENDED : PHASE_RUNNING)
           : *row->state == 'E'      ? PHASE_ERROR
           : strchr(row->state, 'h') ? PHASE_HELD
                                     : PHASE_PENDING;
}

/* One row for the job, which borrows from those that it has. */
static struct job_row fold(const struct found_job *job)
{
    enum phase phase = phase_of_job(job->head.tasks.items);
    struct job_row folded = *(struct job_row *)job->rows.items[0];
    for (uint32_t i = job->rows.count; i-- > 0;)
        if (phase_of_row(job->rows.items[i]) == phase)
            folded = *(struct job_row *)job->rows.items[i];
    if (job->head.array) {
        folded.state = phase == PHASE_RUNNING ? "r" : folded.state; /* only its first run is known */
        folded.tasks = job->head.array;
        folded.grants = (struct vec){ 0 };
        folded.time_usec = job->head.submitted_usec;
    }
    return folded;
}

static void put_progress(struct json_writer *json, const struct job_found *head)
{
    json_put_text(json, "phase", phase_names[phase_of_job(head->tasks.items)]);
    json_open(json, "progress", '{');
    for (enum phase phase = 0; phase < PHASES; phase++)
        json_put_integer(json, phase_names[phase], head->tasks.items[phase]);
    json_close(json, '}');
}

/* An array's times are those of all of its tasks. */
static void widen_end(struct end_group *end, const struct vec *rows)
{
    EACH (struct job_row, row, rows) {
        const struct end_group *other = row_end(row);
        if (!other)
            continue;
        if (other->start_seconds && (!end->start_seconds || other->start_seconds < end->start_seconds))
            end->start_seconds = other->start_seconds;
        end->end_seconds = MAX(end->end_seconds, other->end_seconds);
        end->peak_kib = MAX(end->peak_kib, other->peak_kib);
        end->host = streq(end->host, other->host) ? end->host : NULL;
    }
}

static void put_folded(struct json_writer *json, const struct found_job *job)
{
    struct job_row row = fold(job);
    if (row_end(&row))
        widen_end(row_end(&row), &job->rows);
    json_open(json, NULL, '{');
    view_put_row(json, &row);
    if (row.grants.count)
        json_put_time(json, "submission_time", job->head.submitted_usec);
    put_progress(json, &job->head);
    json_close(json, '}');
}

int serve_jobs(struct call *call, struct error *err)
{
    static struct found found;
    AUTO(job_search_clear) struct job_search search = { 0 };
    struct json_writer *json = &call->json;
    if (read_search(call, &search, err) < 0 || found_fetch(call, &search, &found, err) < 0)
        return -EINVAL;
    AUTO(freep) char *next = next_page(call, &search, found.last);
    status_open_json(json, "jobs");
    EACH (struct found_job, job, &found.jobs) {
        if (!search.has_all_rows)
            view_rows(json, &job->rows);
        else if (job->rows.count)
            put_folded(json, job);
    }
    json_close(json, ']');
    json_put_integer(json, "total", found.total);
    json_put_text(json, "next", next);
    json_close(json, '}');
    return 0;
}

/* NULL if its request is no longer kept. The job may have ended since it was found. */
static int fetch_details(struct call *call, uint32_t id, struct status *status, struct job_details **ret,
                         struct error *err)
{
    AUTO(query_clear) struct query query = { QUERY_DETAILS | QUERY_WHY, .most_runs = MOST_RUNS_SHOWN };
    strv_push_owned(&query.jobs, xasprintf("%u", id));
    if (status_fetch(&call->session, &query, status, err) < 0)
        return -EIO;
    query.parts = QUERY_JOBS | QUERY_ROW_DETAILS;
    query.states = SHOW_ENDED;
    if (status->details.count == 0 && status_fetch(&call->session, &query, status, err) < 0)
        return -EIO;
    const struct vec *list =
        status->ended.count ? &((struct job_row *)status->ended.items[0])->details : &status->details;
    *ret = list->count ? list->items[0] : NULL;
    return 0;
}

static void put_rows(struct json_writer *json, const char *key, const struct vec *rows, bool have_ended)
{
    AUTO(vec_free) struct vec times = { 0 };
    row_fields_parse("elapsed,limit", &times, &(struct error){ 0 });
    json_open(json, key, '[');
    EACH (struct job_row, row, rows) {
        if (have_ended != (row_end(row) != NULL))
            continue;
        json_open(json, NULL, '{');
        view_put_row(json, row);
        if (row->grants.count)
            row_fields_put_json(json, &times, row);
        json_close(json, '}');
    }
    json_close(json, ']');
}

int serve_job(struct call *call, struct error *err)
{
    AUTO(status_free) struct status status = { 0 };
    struct json_writer *json = &call->json;
    const struct found_job *job;
    struct job_details *details;
    uint32_t id;
    if (call_job(call, &id, NULL, err) < 0 || found_fetch_one(call, id, MOST_RUNS_SHOWN, &job, err) < 0 ||
        fetch_details(call, id, &status, &details, err) < 0)
        return -EINVAL;
    struct job_row row = fold(job);
    const struct token_row *user = call->session.user;
    bool is_mine = streq(row.owner, user->who.user);
    status_open_json(json, "jobs");
    json_open(json, NULL, '{');
    if (details) {
        details->submitted_usec = job->head.submitted_usec;
        view_put_details(json, details);
    } else {
        json_put_integer(json, "job", id);
        json_put_text(json, "name", row.name);
        json_put_text(json, "owner", row.owner);
        json_put_time(json, "submission_time", job->head.submitted_usec);
        json_put_text(json, "tasks", row.tasks);
    }
    json_put_text(json, "state", row.state);
    put_progress(json, &job->head);
    put_rows(json, "rows", &job->rows, false);
    put_rows(json, "ends", &job->rows, true);
    json_put_bool(json, "can_control", (is_mine || user->is_operator) && !user->token.read_only);
    json_put_bool(json, "is_mine", is_mine);
    json_close(json, '}');
    status_close_json(json);
    return 0;
}

int serve_start(struct call *call, struct error *err)
{
    AUTO(status_free) struct status status = { 0 };
    AUTO(query_clear) struct query query = { QUERY_JOBS | QUERY_STARTS, SHOW_PRESENT };
    uint32_t id;
    if (call_job(call, &id, NULL, err) < 0)
        return -EINVAL;
    strv_push_owned(&query.jobs, xasprintf("%u", id));
    if (status_fetch(&call->session, &query, &status, err) < 0)
        return call_problem(call) == PROBLEM_REFUSED
                   ? call_fail(call, PROBLEM_NOT_FOUND, err, "job %u neither waits nor runs", id)
                   : -EIO;
    status_open_json(&call->json, "jobs");
    EACH (struct job_row, row, status.waiting.count ? &status.waiting : &status.running)
        view_start(&call->json, row);
    status_close_json(&call->json);
    return 0;
}
