/* The errors of the API. */
#pragma once

#include "base/buf.h"

#define JSON_TYPE "application/json"

enum problem {
    PROBLEM_NONE,
    PROBLEM_BAD_REQUEST,
    PROBLEM_UNAUTHORIZED,
    PROBLEM_FORBIDDEN,
    PROBLEM_READ_ONLY,
    PROBLEM_NOT_FOUND,
    PROBLEM_METHOD,
    PROBLEM_CONFLICT,
    PROBLEM_NOT_STARTED,
    PROBLEM_KEY_REUSED,
    PROBLEM_TOO_LARGE,
    PROBLEM_REFUSED,
    PROBLEM_TOO_MANY,
    PROBLEM_INTERNAL,
    PROBLEM_HOST_UNREACHABLE,
    PROBLEM_NO_MASTER,
    PROBLEM_UNAVAILABLE,
    PROBLEM_TIMEOUT,
    PROBLEMS
};

int problem_status(enum problem problem);
/* The body of the reply. */
void problem_format(enum problem problem, const char *message, struct buf *out);
/* For a reply code of qmaster's. */
enum problem problem_of_refusal(uint32_t code);
