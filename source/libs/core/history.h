/* What became of single tasks. An outcome is spooled with the change that it tells of, and kept while it is
 * listed by qstat -s z, while a client may be waiting for its job, or until its DRMAA session reaps it. */
#pragma once

#include "core/internal.h"

/* The name is that of its DRMAA session, or NULL. */
void history_add_job(struct core *core, const struct job *job, const char *name);
void history_remove_job(struct core *core, const struct job *job);
bool history_has_session(const struct core *core, const struct job *job);

/* Some tasks are over for good. */
void history_note_end(struct core *core, const struct job *job, const struct ranges *tasks, const struct task_end *end);
/* News for those who wait for the job. `tasks` may be NULL for all of it. */
void history_note_news(struct core *core, const struct job *job, enum outcome_kind kind, const struct ranges *tasks,
                       const struct run_report *report);

/* Appends the interactive jobs whose clients have gone before they could reach a host. */
void history_list_forsaken(const struct core *core, struct ids *out);
/* The first shortens that list. The second looks at all outcomes. */
void history_trim(struct core *core);
void history_expire(struct core *core);
spool_reader ended_read, old_outcome_read;
void history_loaded(struct core *core);
void history_free(struct core *core);
