/* Reading accounting files on all cores. index.h chooses what of a file to read. */
#pragma once

#include "acct/input.h"
#include "acct/line.h"
#include "base/map.h"

#define ACCT_DAMAGE_NAMED 20

struct acct_damage {
    uint64_t lines; /* all that were passed, sound or not */
    uint64_t count;
    uint64_t numbers[ACCT_DAMAGE_NAMED]; /* of the first damaged lines */
    uint64_t unfinished;                 /* 1 if the last line lacks its newline, and 2 if it is damaged too */
};

/* What a scan cannot do without; it may be given more. Times are inclusive, and 0 leaves an end open. */
struct acct_bounds {
    bool has_job;
    uint32_t job;
    uint32_t least_start, most_start, least_end, most_end;
    /* Whether start and end are the fields, which are 0 for never; or else acct_from() and acct_until(). */
    bool of_fields;
};

enum acct_index_use {
    INDEX_AS_NEEDED, /* it is kept up if there is one, and started for a large file */
    INDEX_ALWAYS,
    INDEX_NEVER,
};

/* One thread's own. */
struct acct_worker {
    struct map groups;
    struct map memo; /* for what is dear to work out; the values are freed with free() */
    struct buf key, text;
    void *state;
    void (*free_state)(void *state);
};

/* What else a visitor keeps for each thread. It starts zeroed. */
static inline void *acct_worker_state(struct acct_worker *worker, size_t size, void (*free_state)(void *state))
{
    worker->free_state = free_state;
    return worker->state ? worker->state : (worker->state = xcalloc(1, size));
}

/* The groups themselves must have been handed on. */
void acct_worker_free(struct acct_worker *worker);

/* Gets the records on many threads, in any order. Returns whether emit() is to get this one. */
typedef bool acct_visitor(const struct acct_line *line, struct acct_worker *worker, void *context);

struct acct_scan {
    struct acct_bounds bounds;
    enum acct_index_use index;
    unsigned threads; /* 0 for one a core */
    bool progress;    /* show it on standard error, if that is a terminal and the scan takes long */
    void *context;

    acct_visitor *visit;
    /* Gets them one at a time, in the order of the file. */
    void (*emit)(const struct acct_line *line, void *context);
    /* Optional. Gets the job of each damaged line that still has one, as visit() would. */
    void (*visit_damaged)(uint32_t job, const struct acct_line *line, void *context);
    /* Adds one thread's group to another's, and frees what `from` points to. */
    void (*merge)(void *into, void *from);

    /* The results. Groups add up over several files. */
    struct map groups;
    struct acct_damage damage;  /* of the last file; in a search for one job, without the lines of others */
    struct acct_damage jobless; /* for the index: those of the lines that were read which may be any job's */
    uint64_t pieces;            /* how many were read */
};

/* The start of each struct that acct_group() makes. */
struct acct_group {
    struct buf key;
    uint64_t first; /* the position of its first record */
};

/* Finds or makes the zeroed group, of `size` bytes, for worker->key. */
void *acct_group(struct acct_worker *worker, const struct acct_line *line, size_t size);
/* A key is a row of texts, each with a NUL after it. */
static inline void acct_key_add(struct buf *key, struct slice part)
{
    char *place = key->size + part.size + 1 < key->capacity ? key->data + key->size : buf_reserve(key, part.size + 1);
    memcpy(place, part.data, part.size);
    place[part.size] = '\0';
    key->size += part.size + 1;
}

const char *acct_key_part(const struct acct_group *group, size_t index);
/* By their first records. The caller frees the vec. */
struct vec acct_groups_in_order(const struct map *groups);
/* Takes in the groups of a worker that the caller has used itself, and frees it. */
void acct_scan_collect(struct acct_scan *scan, struct acct_worker *worker);
/* Frees the groups, but not what their own members point to. */
void acct_scan_free(struct acct_scan *scan);

/* Names the damaged lines on standard error. In a `live` file a half line at the end is just being written. */
void acct_print_damage(const struct acct_damage *damage, const char *path, bool live);

/* For the index: the blocks of `chosen`, whose damage is not counted, and then those from `first` up to `end`. */
struct acct_plan {
    struct ids chosen;
    uint32_t first, end;
};
int acct_scan_plan(struct acct_scan *scan, struct acct_input *input, const struct acct_plan *plan, struct error *err);
/* Adds that of the lines that follow. */
void acct_damage_extend(struct acct_damage *damage, const struct acct_damage *more);

/* The number of the piece that a record is in: in a plan without chosen blocks, counted from `first`. */
static inline uint32_t acct_piece_of(const struct acct_line *line)
{
    return (uint32_t)(line->position >> 32);
}
