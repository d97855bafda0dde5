#include "routes.h"

#include "api/api.h"

#include <event2/buffer.h>
#include <event2/keyvalq_struct.h>
#include <sys/queue.h>

#define API "/api/v1"
#define GET EVHTTP_REQ_GET
#define POST EVHTTP_REQ_POST
#define DELETE EVHTTP_REQ_DELETE

/* clang-format off */
static const struct route routes[] = {
    { GET,    "/",                      serve_page,        .is_public = true },
    { GET,    "/jobs",                  serve_page,        .is_public = true },
    { GET,    "/jobs/*",                serve_page,        .is_public = true },
    { GET,    "/hosts",                 serve_page,        .is_public = true },
    { GET,    "/hosts/*",               serve_page,        .is_public = true },
    { GET,    "/shares",                serve_page,        .is_public = true },
    { GET,    "/budgets",               serve_page,        .is_public = true },
    { GET,    "/reports",               serve_page,        .is_public = true },
    { GET,    "/sign-in",               serve_sign_in,     .is_public = true },
    { GET,    "/metrics",               serve_metrics },
    { GET,    API "/openapi.json",      serve_description, "" },
    { GET,    API "/session",           serve_session,     "" },
    { DELETE, API "/session",           serve_sign_out,    "" },
    { GET,    API "/summary",           serve_summary,     "" },
    { GET,    API "/usage",             serve_usage,       "" },
    { GET,    API "/demand",            serve_demand,      "" },
    { GET,    API "/jobs",              serve_jobs,
      "user state search project host queue sort mine_first fold limit offset after" },
    { POST,   API "/jobs",              serve_submit,      "" },
    { GET,    API "/jobs/*",            serve_job,         "" },
    { DELETE, API "/jobs/*",            serve_delete,      "" },
    { POST,   API "/jobs/*/hold",       serve_hold,        "" },
    { POST,   API "/jobs/*/release",    serve_release,     "" },
    { POST,   API "/jobs/*/rerun",      serve_rerun,       "" },
    { GET,    API "/jobs/*/start",      serve_start,       "" },
    { GET,    API "/jobs/*/efficiency", serve_efficiency,  "", ROUTE_REPORT },
    { GET,    API "/jobs/*/output",     serve_output,      "stream offset tail follow", ROUTE_STREAM },
    { GET,    API "/hosts",             serve_hosts,       "brief" },
    { GET,    API "/hosts/*",           serve_host,        "" },
    { POST,   API "/hosts/*/close",     serve_close,       "" },
    { POST,   API "/hosts/*/open",      serve_open,        "" },
    { GET,    API "/queues",            serve_queues,      "" },
    { GET,    API "/quotas",            serve_quotas,      "user" },
    { GET,    API "/budgets",           serve_budgets,     "" },
    { GET,    API "/shares",            serve_shares,      "" },
    { GET,    API "/reports",           serve_report,      "by from to days user project columns format", ROUTE_REPORT },
    { GET,    API "/history",           serve_history,     "object user since limit" },
    { GET,    API "/events",            serve_events,      "after", ROUTE_STREAM },
};
/* clang-format on */

static bool fits(const char *pattern, const char *path, char **ret_subject)
{
    size_t before = strcspn(pattern, "*");
    if (!pattern[before] || strncmp(pattern, path, before) != 0)
        return streq(pattern, path);
    size_t length = strcspn(path + before, "/");
    if (length == 0 || !streq(pattern + before + 1, path + before + length))
        return false;
    free(*ret_subject);
    *ret_subject = xstrndup(path + before, length);
    return true;
}

const struct route *route_find(enum evhttp_cmd_type method, const char *path, char **ret_subject, char **ret_allowed)
{
    AUTO(buf_free) struct buf allowed = { 0 };
    for (const struct route *route = routes; route < routes + ARRAY_SIZE(routes); route++) {
        if (!fits(route->path, path, ret_subject))
            continue;
        bool has_head = route->method == GET && route->kind != ROUTE_STREAM && route->handle != serve_sign_in;
        if (route->method == method || (method == EVHTTP_REQ_HEAD && has_head))
            return route;
        buf_separate(&allowed, ", ");
        buf_puts(&allowed, route->method == GET ? "GET" : route->method == POST ? "POST" : "DELETE");
    }
    *ret_allowed = xstrdup(allowed.data);
    return NULL;
}

static const char *header_of(struct evhttp_request *request, const char *name)
{
    return evhttp_find_header(evhttp_request_get_input_headers(request), name);
}

char *route_secret(struct evhttp_request *request, const struct cell *cell)
{
    AUTO(strv_free) struct strv words = { 0 };
    AUTO(freep) char *name = cookie_name(cell);
    if (header_of(request, "Authorization")) {
        strv_split(&words, header_of(request, "Authorization"), BLANKS);
        return words.count == 2 && strcaseeq(words.items[0], "Bearer") ? xstrdup(words.items[1]) : NULL;
    }
    strv_split(&words, text_or(header_of(request, "Cookie"), ""), "; ");
    return xstrdup(pairs_get(&words, name));
}

static char *with_own_name(const struct call *call, const char *users)
{
    AUTO(strv_free) struct strv names = { 0 };
    struct buf list = { 0 };
    strv_split(&names, users, LIST_SEPARATORS);
    if (strv_remove(&names, "$user"))
        strv_add(&names, call->session.user->who.user);
    strv_join(&names, ",", &list);
    return buf_take(&list);
}

static int read_parameters(const struct route *route, const char *query, struct call *call, struct error *err)
{
    AUTO(strv_free) struct strv known = { 0 }, seen = { 0 };
    struct evkeyvalq pairs;
    struct evkeyval *pair;
    strv_split(&known, text_or(route->parameters, ""), " ");
    if (evhttp_parse_query_str(text_or(query, ""), &pairs) < 0)
        return route->parameters ? call_fail(call, PROBLEM_BAD_REQUEST, err, "the query is not NAME=VALUE&...") : 0;
    TAILQ_FOREACH (pair, &pairs, next) { /* the process is short-lived, and they stay */
        if (route->parameters && !strv_contains(&known, pair->key))
            return call_fail(call, PROBLEM_BAD_REQUEST, err, "there is no parameter \"%s\" here%s%s", pair->key,
                             known.count ? "; there are: " : "", route->parameters);
        if (route->parameters && !strv_add(&seen, pair->key))
            return call_fail(call, PROBLEM_BAD_REQUEST, err, "%s is given twice; a list has commas", pair->key);
        AUTO(freep) char *value =
            route->parameters && streq(pair->key, "user") ? with_own_name(call, pair->value) : xstrdup(pair->value);
        if (*value)
            pairs_set(&call->parameters, pair->key, value);
    }
    return 0;
}

static int prepare(const struct route *route, struct evhttp_request *request, struct call *call, struct error *err)
{
    const struct evhttp_uri *uri = evhttp_request_get_evhttp_uri(request);
    struct evbuffer *body = evhttp_request_get_input_buffer(request);
    AUTO(freep) char *subject = NULL;
    fits(route->path, evhttp_uri_get_path(uri), &subject);
    call->subject = subject ? evhttp_uridecode(subject, false, NULL) : NULL;
    call->token = (struct token_request){ TOKEN_PRESENT, .secret = route_secret(request, &call->session.cell),
                                          .proof = xstrdup(header_of(request, "X-Proof")) };
    call->idempotency_key = xstrdup(header_of(request, "Idempotency-Key"));
    call->last_event = xstrdup(header_of(request, "Last-Event-ID"));
    buf_append(&call->body, evbuffer_pullup(body, -1), evbuffer_get_length(body));
    if (!route->is_public && call_sign_in(call, err) < 0)
        return -EACCES;
    if (strstr(evhttp_request_get_uri(request), "%00"))
        return call_fail(call, PROBLEM_BAD_REQUEST, err, "the address has a NUL");
    return read_parameters(route, evhttp_uri_get_query(uri), call, err);
}

int route_serve(const struct route *route, struct evhttp_request *request, const struct cell *cell, bool is_secure)
{
    static struct call call;
    struct error err = { 0 };
    call.session.cell = *cell;
    call.is_secure = is_secure;
    call.wants_body = evhttp_request_get_command(request) != EVHTTP_REQ_HEAD;
    call_open(&call);
    return call_finish(&call, prepare(route, request, &call, &err) < 0 ? -EINVAL : route->handle(&call, &err), &err);
}
