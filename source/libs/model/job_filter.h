/* The states by which qstat -s and qdel -s choose tasks. */
#pragma once

#include "model/task.h"

/* The numbers are on the wire. */
enum job_filter {
    SHOW_PENDING = 1,
    SHOW_RUNNING = 2,
    SHOW_SUSPENDED = 4,
    SHOW_HOLD_USER = 8,
    SHOW_HOLD_OPERATOR = 16,
    SHOW_HOLD_SYSTEM = 32,
    SHOW_HOLD_ARRAY = 64,
    SHOW_HOLD_JOB = 128,
    SHOW_HOLD_TIME = 256,
    SHOW_FINISHED = 512, /* z: the last runs */
    SHOW_ENDED = 1024,   /* f: jobs with their outcomes */
    /* Waiting tasks, as the listing shows them. */
    SHOW_QW = 2048,
    SHOW_HQW = 4096,
    SHOW_EQW = 8192,
    /* Suspended ones by their letter: S, N and P. */
    SHOW_SUSPENDED_BY_SYSTEM = 16384,
    SHOW_LENDS_CONSUMABLES = 32768,
    SHOW_LENDS_MEMORY = 65536,
};
#define SHOW_PRESENT (SHOW_PENDING | SHOW_RUNNING | SHOW_SUSPENDED)

/* Parses letters such as rs, or a list of them and of qw, hqw and Eqw. */
int job_filter_parse(const char *text, uint32_t *ret, struct error *err);
