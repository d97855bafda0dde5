/* The addresses that are served, and by what. */
#pragma once

#include "call.h"

#include <event2/http.h>

/* Each kind has its own bound on how many are served at once. */
enum route_kind { ROUTE_PLAIN, ROUTE_REPORT, ROUTE_STREAM, ROUTE_KINDS };

struct route {
    enum evhttp_cmd_type method;
    const char *path; /* a * stands for one segment */
    call_handler *handle;
    const char *parameters; /* between blanks; NULL for any */
    enum route_kind kind;
    bool is_public; /* it sees to the token itself */
};

/* NULL if there is none for the method; *ret_allowed then names those that the path has. *ret_subject gets the segment
 * of the *, still encoded. The caller frees both. */
const struct route *route_find(enum evhttp_cmd_type method, const char *path, char **ret_subject, char **ret_allowed);
/* The secret of a request's token, which the caller frees; or NULL. */
char *route_secret(struct evhttp_request *request, const struct cell *cell);
/* In the process that serves the request. Returns its exit status. */
int route_serve(const struct route *route, struct evhttp_request *request, const struct cell *cell, bool is_secure);
