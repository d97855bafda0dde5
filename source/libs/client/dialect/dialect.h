/* Turns qmaster's codes into the words of Grid Engine 8.1.9. */
#pragma once

#include "model/reason.h"

/* Any reason is safe to pass. The caller frees the result. */
char *dialect_words(const struct reason *reason);
/* Appends the words for each struct reason. */
void dialect_word_all(const struct vec *reasons, struct strv *out);

/* In a wording:
 *   {1}         an argument; {1<15} and {1>8} pad it on the right or the left
 *   {#1}, {^1}  one that is JOB or JOB.TASK, as "job 7" or "job-array task 7.2"; the second with a capital
 *   {*1}        a list of task ranges: the line is repeated for each task
 *   {@1}        seconds since 1970, in the reader's time zone
 *   {+1}        another reason, whose code and arguments start there
 *   {?1}...{}   is left out if that argument is empty */
extern const char *const reply_wordings[REPLY_CODE_END];
extern const char *const wait_wordings[WAIT_CODE_END - WAIT_CODE_BASE];

/* How qstat -j files a reason for waiting. */
struct wait_class {
    uint32_t number;     /* Grid Engine's, in XML */
    bool of_cluster;     /* it is the same for every job */
    const char *heading; /* over the list of such jobs; NULL if the reason's own words are that */
};
struct wait_class dialect_wait_class(const struct reason *reason);
/* What a classic refusal of a job leaves out: the option, its value and the right form. NULL if it names no option. */
char *dialect_option_at_fault(const struct reason *reason);
