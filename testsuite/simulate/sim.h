/* A small cluster around the real core: its disk, its hosts and its users, all driven by one seed. */
#pragma once

#include "core/core.h"

#include "base/clock.h"
#include "base/text.h"

#define HOSTS 3
#define USERS 2
#define NAMES 4
#define MOST_JOBS 64 /* of one episode, so that a set of jobs is one word */
#define MOST_JOB_ID 1024
#define MOST_TASK_ID 15
#define MOST_CLIENTS 24
#define MOST_KEYS 256

/* What travels between qmaster and a host or a client; or a fact that counts once it is committed. */
struct letter {
    enum { ORDER, WISH, REBOOT, READY, PROGRESS, RESULT, LOAD, POWER, ACCEPTED, ORDERED, ACCOUNTED, CONCLUDED } kind;
    uint32_t host, connection;
    uint64_t id;
    uint32_t job, task, role, wish, key;
    double bytes, asked_bytes; /* of virtual memory, in a run's terms and in its request */
    struct run_report report;  /* without anything allocated */
    STAILQ_ENTRY(letter) link;
};
STAILQ_HEAD(letters, letter);

struct host_run {
    uint64_t id;
    uint32_t job, task, role;
    enum { WAITING, RUNNING, FINISHED } state;
    bool suspended;
    struct run_report result;
};

enum breakage { SOUND, USER_UNKNOWN, SPOOL_FULL, PROLOG_REFUSES, BREAKAGES };

struct sim_host {
    char name[8];
    uint32_t incarnation;
    uint32_t connection;       /* the host's own; 0 if it has none */
    uint32_t known_connection; /* the one that qmaster believes in */
    enum breakage breakage;
    bool was_full;
    bool is_off;
    uint64_t last_reboot;
    enum health health, told_health; /* the second as qmaster last heard it */
    uint64_t started_usec;
    struct vec runs;
    struct letters inbox, outbox;
};

struct client {
    bool busy;
    uint32_t key;
    uint64_t since_step;
    struct operation *operation;
};

struct verification {
    struct operation *operation;
    struct job_spec *spec;
};

struct sim {
    uint64_t seed, random, step;
    bool traces, draining;
    uint64_t now_usec, uptime_usec;
    struct core *core;
    struct sim_host hosts[HOSTS];
    uint32_t last_connection;
    struct client clients[MOST_CLIENTS];
    struct letters open; /* held back until the next commit */
    struct vec verifications, script_reads;
    bool acknowledged[MOST_KEYS];
    uint32_t watching[MOST_JOB_ID];
};
extern struct sim sim;

extern const struct identity people[USERS + 1]; /* the last is root */
extern const char *const job_names[NAMES];

/* A number below the bound. */
uint32_t draw(uint32_t bound);
static inline bool one_in(uint32_t odds)
{
    return draw(odds) == 0;
}
void trace(const char *format, ...) PRINTF(1, 2);
/* Says how to replay the episode. */
void print_replay(void);
void fail(const char *format, ...) PRINTF(1, 2) __attribute__((noreturn));
#define EXPECT(condition, ...) ((condition) ? (void)0 : fail(__VA_ARGS__))

void letters_post(struct letters *letters, struct letter letter);
/* The caller frees it. */
struct letter *letters_take(struct letters *letters);
void letters_drop(struct letters *letters);
