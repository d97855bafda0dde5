/* Advance reservations. */
#pragma once

#include "model/run.h"

struct reservation {
    uint32_t id;
    char *name, *account;
    struct request request;
    uint64_t submitted_usec, start_usec, end_usec;
    uint64_t length_usec; /* if it was asked for in place of an end */
    struct strv users;    /* who may use it: users and @usersets, or with ! who may not; if empty, its owner */
    struct strv mail_list;
    uint32_t mail_events;
    bool hard_errors; /* no job starts in it while one of its queues is out of order */
    bool verify_only;
    struct vec grants;
    char *pe;
    bool deleted, begun;
    char *state;          /* in answers: w, r, d, W or E */
    struct strv problems; /* in answers: why it is in W or E */
    struct buf unknown;
};
DECLARE_OBJECT(reservation)
