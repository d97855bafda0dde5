/* One request, within the process that serves it. Like a command, a handler writes its answer to standard output. That
 * is kept until the handler has succeeded. */
#pragma once

#include "client/status.h"
#include "problems.h"

/* To the server: a line with the status, lines of "Name: value", an empty line, and the body. */
#define REPLY_FD 3

struct call {
    struct session session;
    bool is_secure; /* the browser uses https */
    bool wants_body;
    char *subject;          /* what stands for the * of the route */
    struct strv parameters; /* name=value; none is empty */
    struct token_request token;
    char *idempotency_key, *last_event;
    struct buf body;

    struct json_writer json;
    struct buf out;
    int status;
    const char *type;
    struct buf headers;
    bool streams;
    enum problem problem;
    char *notes, *refusals; /* what qmaster has said */
    size_t notes_size, refusals_size;
};

/* One that fails has used call_fail(); or it passes on the failure of a request to qmaster. */
typedef int call_handler(struct call *call, struct error *err);
#define call_fail(call, problem_, err, ...) ((call)->problem = (problem_), error_set(err, -EINVAL, __VA_ARGS__))

/* Sets up the answer, and the session but for its cell. */
void call_open(struct call *call);
/* Sends what the handler has written, or its failure; and returns the exit status. */
int call_finish(struct call *call, int rc, const struct error *err);
enum problem call_problem(const struct call *call);
void call_add_header(struct call *call, const char *name, const char *format, ...) PRINTF(3, 4);
/* Drops what has been written. */
void call_start_over(struct call *call);
/* Sends the head at once. The body then goes out with each call_send(), and a failure cuts it off. */
int call_stream(struct call *call, const char *type, struct error *err);
int call_send(const void *data, size_t size, struct error *err);

/* Like session_call(), but a refusal is a failure too. */
int call_master(struct call *call, unsigned type, const void *request, reply_handler *handler, void *context,
                struct error *err);
/* The lines that qmaster has said, and those of `more`, into the object that is open. */
void call_put_messages(struct call *call, const char *more);

/* NULL if it is not given. The others leave *ret as it is then. */
const char *call_text(const struct call *call, const char *name);
int call_flag(struct call *call, const char *name, bool *ret, struct error *err);
int call_number(struct call *call, const char *name, uint64_t least, uint64_t most, uint64_t *ret, struct error *err);
/* Appends the items between commas. */
void call_list(const struct call *call, const char *name, struct strv *ret);
/* The subject as JOB or JOB.TASKS. *ret_tasks is NULL without any; it may be NULL itself where none are allowed. */
int call_job(struct call *call, uint32_t *ret_job, const char **ret_tasks, struct error *err);
/* The subject as one host, and no pattern. The caller frees it. */
int call_host(struct call *call, char **ret, struct error *err);
