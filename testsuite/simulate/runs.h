/* What really ran, beside what was committed about it. No crash undoes either. */
#pragma once

#include "sim.h"

/* What the users have allowed or caused. */
struct job_facts {
    bool may_repeat, is_faulty;
    bool may_be_forgiven; /* its failure, by qresub -failed */
};
extern struct job_facts job_facts[MOST_JOB_ID];
extern bool queue_has_rerun;

void runs_committed(const struct letter *fact);
void runs_note_go(uint64_t id);
/* After a crash, any run may have had its go. */
void runs_doubt_all(void);
void runs_really_start(const struct host_run *given);
/* With exit status 99. Says whether it may: each task does so twice at most. */
bool runs_ask_again(const struct host_run *run);
/* At the end of an episode. */
void runs_check_and_forget(void);
