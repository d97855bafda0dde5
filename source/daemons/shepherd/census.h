/* The memory of a parallel job's script, tasks and logins on one host, added up where no control group does that.
 *
 * At each of its samples the holder asks its tasks over their lines, and they measure at once. At the next it adds up
 * the answers. So a sum is that of one moment, and memory that one task frees and another takes does not count twice.
 * No figure is kept: a task that has ended, or does not answer, counts for nothing. Each question brings the last sum,
 * by which a task warns or ends its own processes. */
#pragma once

#include "shepherd.h"

/* For a holder: the sum at its last question. */
struct memory census_collect(struct shepherd *shepherd);
void census_ask(struct shepherd *shepherd, struct memory own, struct memory last_sum);

/* For a task: takes the questions that have come. False if the line has ended. */
bool census_hear(struct shepherd *shepherd);
/* Answers if it was asked, and returns the sum that came with the question; else nothing. */
struct memory census_answer(struct shepherd *shepherd, struct memory own);
