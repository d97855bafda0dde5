/* A command's connection to qmaster: directly on its host, and elsewhere through the relay. */
#pragma once

#include "base/text.h"
#include "wire/cell.h"
#include "wire/frame.h"
#include "wire/messages.h"

struct session {
    struct cell cell;
    int fd;
    bool may_fail_over;                /* the connection is straight to a qmaster that has shadows */
    unsigned patience_seconds;         /* for the present request; 0 for no limit */
    bool impatient;                    /* it does not wait for a shadow to take over */
    uint64_t outage_usec;              /* since when it has; 0 if it does not */
    uint32_t outage_seconds;           /* and for how long it will */
    const struct token_request *token; /* to be presented on each connection; or NULL */
    struct token_row *user;            /* what qmaster has said of that */
    struct buf input;
    size_t consumed;
    /* By default notes are printed to these; and `status` keeps the exit status of the first that is a failure. */
    FILE *successes, *failures;
    int status;
    uint32_t refusal; /* the reply code of that */
};

/* Gets each message of an answer but the last, and returns whether it dealt with it. It may move members out. */
typedef bool reply_handler(unsigned type, void *message, void *context);

/* Loads the cell. It connects on the first call. */
int session_open(struct session *session, struct error *err);
void session_close(struct session *session);
void session_disconnect(struct session *session);
/* Connects now, if it is not connected. Fails with -EACCES if qmaster refuses the token. */
int session_connect(struct session *session, struct error *err);
/* Sends a request and reads the answer. Fails with -ECONNRESET if the request may have arrived, with -EINTR if a
 * signal handler ran, and otherwise only if it did not arrive. `handler` may be NULL.
 * If no qmaster answers while a shadow stands by, it waits for the takeover. */
int session_call(struct session *session, unsigned type, const void *request, reply_handler *handler, void *context,
                 struct error *err);
int session_call_with_tail(struct session *session, unsigned type, const void *request, const struct buf *tail,
                           reply_handler *handler, void *context, struct error *err);

/* Moves a message to the end of a vec. */
void message_keep(struct vec *vec, unsigned type, void *message);
void messages_free(struct vec *vec, unsigned type);

/* The end of main(): prints the error if `rc` is negative, flushes, and returns the exit status. */
int command_finish(struct session *session, int rc, const struct error *err);
/* Advice is for people: it is printed only if standard error is a terminal. */
void advise(const char *format, ...) PRINTF(1, 2);
bool advice_is_wanted(void);
/* For a library, which must not print. */
void advice_mute(void);
