/* The tables of runs and their parts: their records, and what their hosts are told to do with them. */
#pragma once

#include "core/internal.h"

DECLARE_OBJECT(run_record)
DECLARE_OBJECT(part_record)

struct run *run_find(const struct core *core, uint64_t id);
struct run *run_of(struct core *core, struct job *job, uint32_t task);
/* Takes the record's members, and the reference to the terms. */
struct run *run_new(struct core *core, struct job *job, struct run_record *record, struct terms *terms,
                    struct allocation *allocation);
void run_save(struct core *core, const struct run *run);
/* Frees the run and its slots, and leaves its task as it is. It has no parts. */
void run_remove(struct core *core, struct run *run);

/* Both depend on the job and its queue as they are now. */
bool run_may_repeat(struct core *core, const struct run *run);
bool run_may_go_elsewhere(struct core *core, const struct run *run);

enum run_wish run_wish(const struct run *run);
static inline bool run_is_ending(const struct run *run)
{
    return run_wish(run) == WISH_TERMINATE || run_wish(run) == WISH_MIGRATE;
}
void run_send_wish(struct core *core, struct run *run);
void run_tell_parts(const struct core *core, const struct run *run);
/* Saves it, and sends the wish. */
void run_changed(struct core *core, struct run *run);
/* `cause` is what a report of that host says, and mostly none. */
void run_note_unbound(struct core *core, struct run *run, const struct exec_host *host, uint32_t cause);
/* What its host says of its suspension and its limits. */
void run_note_confirmations(struct core *core, struct run *run, const struct run_report *report);
/* These have its hosts kill it. */
void run_abort(struct core *core, struct run *run, enum failure failed, const char *reason);
void run_mark_deleted(struct core *core, struct run *run, const char *by, bool by_master);

/* SIMULATE_EXECDS: a run is in transfer for this long, and then lasts as long as its first argument says. */
#define SIMULATED_TRANSFER_USEC (3 * USEC_PER_SEC)

struct part *part_find(const struct core *core, uint64_t id);
struct part *part_create(struct core *core, struct run *run, const char *host, uint32_t number, const struct buf *key);
void part_save(struct core *core, const struct part *part);
void part_set_ready(struct part *part);
/* `report` is for whoever waits for the task. */
void part_remove(struct core *core, struct part *part, const struct run_report *report);
spool_reader part_read;
void part_send_wish(const struct core *core, const struct part *part);
