#include "problems.h"

#include "base/json.h"
#include "model/reply_codes.h"

static const struct {
    int status;
    const char *code;
} problems[PROBLEMS] = {
    [PROBLEM_BAD_REQUEST] = { 400, "bad_request" }, [PROBLEM_UNAUTHORIZED] = { 401, "unauthorized" },
    [PROBLEM_FORBIDDEN] = { 403, "forbidden" },     [PROBLEM_READ_ONLY] = { 403, "read_only" },
    [PROBLEM_NOT_FOUND] = { 404, "not_found" },     [PROBLEM_METHOD] = { 405, "method_not_allowed" },
    [PROBLEM_CONFLICT] = { 409, "conflict" },       [PROBLEM_NOT_STARTED] = { 409, "not_started" },
    [PROBLEM_KEY_REUSED] = { 409, "key_reused" },   [PROBLEM_TOO_LARGE] = { 413, "too_large" },
    [PROBLEM_REFUSED] = { 422, "refused" },         [PROBLEM_TOO_MANY] = { 429, "too_many_requests" },
    [PROBLEM_INTERNAL] = { 500, "internal" },       [PROBLEM_HOST_UNREACHABLE] = { 502, "host_unreachable" },
    [PROBLEM_NO_MASTER] = { 503, "no_master" },     [PROBLEM_UNAVAILABLE] = { 503, "unavailable" },
    [PROBLEM_TIMEOUT] = { 504, "timeout" },
};

int problem_status(enum problem problem)
{
    return problems[problem].status;
}

void problem_format(enum problem problem, const char *message, struct buf *out)
{
    struct json_writer json = { .out = out };
    json_open(&json, NULL, '{');
    json_put_text(&json, "code", problems[problem].code);
    json_put_text(&json, "message", message);
    json_close(&json, '}');
}

enum problem problem_of_refusal(uint32_t code)
{
    const uint32_t *const codes[PROBLEMS] = {
        [PROBLEM_BAD_REQUEST] = (const uint32_t[]){ REPLY_ATTACH_WHOLE_ARRAY, REPLY_REASON_TOO_LONG, 0 },
        [PROBLEM_UNAUTHORIZED] = (const uint32_t[]){ REPLY_TOKEN_INVALID, REPLY_TOKEN_USER_UNKNOWN, 0 },
        [PROBLEM_FORBIDDEN] =
            (const uint32_t[]){ REPLY_MAY_NOT_DELETE,          REPLY_MAY_NOT_ALTER,          REPLY_MAY_NOT_RESUBMIT,
                                REPLY_MAY_NOT_MODIFY,          REPLY_MAY_NOT_SUBMIT,         REPLY_MAY_NOT_MODIFY_QUEUE,
                                REPLY_MAY_NOT_SET_HOLD,        REPLY_MAY_NOT_REMOVE_HOLD,    REPLY_NEEDS_ROLE,
                                REPLY_NO_ADMIN_HOST,           REPLY_NO_SUBMIT_HOST,         REPLY_NO_KNOWN_HOST,
                                REPLY_ATTACH_STRANGER,         REPLY_NOT_WITH_TOKEN,         REPLY_TOKEN_LACKS_PROOF,
                                REPLY_PRIORITY_NEEDS_OPERATOR, REPLY_PROJECT_CLOSED_TO_USER, REPLY_CLASS_CLOSED_TO_USER,
                                REPLY_DEPARTMENT_CLOSED,       REPLY_NO_DEADLINE_USER,       0 },
        [PROBLEM_READ_ONLY] = (const uint32_t[]){ REPLY_TOKEN_READS_ONLY, 0 },
        [PROBLEM_NOT_FOUND] =
            (const uint32_t[]){ REPLY_NO_SUCH_JOB, REPLY_NO_SUCH_JOB_OF_USERS, REPLY_NO_JOB_TO_RESUBMIT,
                                REPLY_NO_SUCH_QUEUE_OR_JOB, REPLY_NO_SUCH_TASK, REPLY_NO_TASKS_IN_RANGE,
                                REPLY_NO_SUCH_QUEUE, REPLY_FAILED_TASKS_FORGOTTEN, REPLY_ATTACH_NO_JOB,
                                REPLY_ATTACH_NO_TASK, REPLY_ATTACH_SIMULATED, REPLY_ATTACH_NEVER_RAN,
                                REPLY_ATTACH_PATH_UNKNOWN, REPLY_QUERY_HOST_UNRESOLVED, REPLY_NO_EXECUTION_HOST, 0 },
        [PROBLEM_CONFLICT] = (const uint32_t[]){ REPLY_NO_FAILED_TASKS, REPLY_SCRIPT_NOT_KEPT, 0 },
        [PROBLEM_NOT_STARTED] = (const uint32_t[]){ REPLY_ATTACH_WAITING, 0 },
        [PROBLEM_KEY_REUSED] = (const uint32_t[]){ REPLY_KEY_REUSED, 0 },
        [PROBLEM_HOST_UNREACHABLE] =
            (const uint32_t[]){ REPLY_ATTACH_NOT_NOW, REPLY_ATTACH_TOO_OLD, REPLY_ATTACH_HOST_AWAY, REPLY_ATTACH_FAILED,
                                REPLY_ATTACH_NO_READER, 0 },
        [PROBLEM_UNAVAILABLE] = (const uint32_t[]){ REPLY_JSV_BUSY, REPLY_SPOOL_DISK_FULL, REPLY_GROUP_UNKNOWN, 0 },
    };
    for (enum problem problem = 0; problem < PROBLEMS; problem++)
        for (const uint32_t *at = codes[problem]; at && *at; at++)
            if (*at == code)
                return problem;
    return PROBLEM_REFUSED;
}
