/* qmake in the place of make's SHELL. */
#pragma once

#include "base/list.h"

/* Becomes the shell, or the qrsh that starts it. `argv` is what make gave. Returns only after an error. */
int recipe_run(char *const *argv, struct error *err);
/* Becomes the qrsh beside `program`, with the words as its arguments. Returns only after an error. */
int qrsh_exec(const char *program, const struct strv *words, struct error *err);
