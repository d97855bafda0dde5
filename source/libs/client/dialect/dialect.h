/* Turns qmaster's codes into the words of Grid Engine 8.1.9. */
#pragma once

#include "model/reason.h"

/* Any reason is safe to pass. The caller frees the result. */
char *dialect_words(const struct reason *reason);
/* Appends the words for each struct reason. */
void dialect_word_all(const struct vec *reasons, struct strv *out);

/* In a wording, {1} to {9} are the arguments. {*2} is a list of task ranges, and repeats the line for each task. */
extern const char *const reply_wordings[REPLY_CODE_END];
extern const char *const wait_wordings[WAIT_CODE_END - WAIT_CODE_BASE];
