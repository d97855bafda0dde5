/* The mail about a run. Its mark says what has been sent, so a new execd neither repeats nor drops a letter. */
#pragma once

#include "task.h"

/* The numbers reach the marks. */
enum { LETTER_STARTED = 1, LETTER_SUSPENDED = 2, LETTERS_NONE = 4 /* it was ended before its go */ };

/* After a go, or a new wish. */
void letters_follow(struct task *task);
/* Only when the run is forgotten, so that a restart does not send it twice. */
void letters_close(const struct task *task);
