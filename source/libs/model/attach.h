/* Reaching into a running job: qrsh -attach, qrsh -reconnect and qlog. A request goes from the command to qmaster,
 * which checks the owner, and on to the job's master host. That opens a port for it. Nothing of this is stored. */
#pragma once

#include "model/reason.h"

/* The numbers are on the wire. */
enum attach_purpose { ATTACH_COMMAND, ATTACH_SESSION, ATTACH_OUTPUT, ATTACH_ERRORS, ATTACH_PURPOSES };

#define ATTACH_MOST_EACH_RUN 64  /* commands; and as many readers */
#define ATTACH_CLIENT_SECONDS 20 /* for the command to connect, once the port is open */

struct attach_request {
    char *target; /* JOB[.TASK], by number or name */
    uint32_t purpose;
    struct buf key;     /* of the stream */
    struct buf command; /* a packed job_spec, as for qrsh -inherit; without a command, it asks for a shell */
    /* For output. */
    bool follow;
    char *file; /* "INODE PATH" of the file that the client has `offset` bytes of */
    uint64_t offset;
    uint64_t finished_run; /* all of whose output it has */
    /* For sge_webd, which has no file of its own: the offset holds for any file, the reader first says where it begins,
     * and nobody waits for a start. A task that does not run any more is served too. */
    bool seeks;
    uint64_t tail; /* in the place of an offset: so many bytes before the end */
    /* Set by qmaster. */
    uint64_t run, ticket;
    struct buf past_launch; /* packed, in the place of a run */
    uint32_t since, until;  /* with that, if another host stands in: when the task ran, in seconds; or 0 */
    char *owner;            /* with that */
};
DECLARE_OBJECT(attach_request)

struct attach_answer {
    uint64_t ticket;
    uint32_t port;
    uint32_t refusal; /* a REPLY_ATTACH_ code, or 0 */
    char *detail;
    /* Set by qmaster, as far as it knows them. The task is 0 for a job that is no array. */
    uint32_t job, task;
    uint64_t run;
    char *host, *full_host, *address;
    char *away_host; /* for which `host` stands in */
    struct buf spec; /* packed, without variables: for qlog, of a task that runs or has run */
};
DECLARE_OBJECT(attach_answer)

static inline bool attach_reads(const struct attach_request *request)
{
    return request->purpose == ATTACH_OUTPUT || request->purpose == ATTACH_ERRORS;
}

/* execd hands a request to a shepherd or a reader as a descriptor, since it may be too large for a message. */
int attach_request_store(const struct attach_request *request);
int attach_request_load(int fd, struct attach_request *ret, struct error *err);
/* Answers execd. A line that has ended loses it. */
void attach_answer_send(int line, uint32_t refusal, const char *detail);
