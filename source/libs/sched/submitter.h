/* What is worked out once for all jobs of one owner in one project. */
#pragma once

#include "sched/obstacle.h"

/* Returns a reference, for submitter_put(). */
struct submitter *submitter_get(struct sched *sched, const struct request *request);
void submitter_put(struct sched *sched, struct submitter *submitter);
/* Brings its department and its quota rules up to date. */
void submitter_refresh(struct sched *sched, struct submitter *submitter);
/* RULE_KEPT, RULE_USER or RULE_PROJECT. */
enum rule_kind submitter_judge(const struct sched *sched, const struct submitter *submitter,
                               const struct access *access);
/* The same, remembered if the lists are long. So they must not change or go unless sched->access_epoch does. */
enum rule_kind submitter_recall(const struct sched *sched, struct submitter *submitter, const struct access *access);
