/* Running counts of the tasks and slots in each state and for each cause, so that reading them visits no job. */
#pragma once

#include "core/internal.h"

void tallies_init(struct core *core);
/* Brings the counts of a job's waiting tasks up to date; and takes them out, before its request changes or it goes. */
void tally_job(struct core *core, struct job *job);
void tally_drop_job(struct core *core, struct job *job);
void tally_run(struct core *core, struct run *run);
void tally_drop_run(struct core *core, struct run *run);
/* Those who had jobs before a restart keep their counts, at 0. */
void tallies_loaded(struct core *core);
/* Of a job that is no array. */
enum phase tally_phase(const struct job *job);
void tallies_free(struct core *core);
