/* One run of qmake has a directory of its own. It holds the plan, and a makefile that make reads before any other.
 * Once make has read them all, that puts a link to qmake in the place of SHELL, so that each recipe comes here. */
#pragma once

#include "model/object.h"

/* It is set for make and all below it. */
#define BUILD_VARIABLE "SGE_QMAKE"

struct plan {
    char *program;        /* qmake itself, as $(MAKE) names it */
    char *locks;          /* the file in which slots are taken; NULL if each recipe is a job of its own */
    struct strv slots;    /* the host of each; "" for one that is used without a task */
    struct strv options;  /* for qrsh */
    struct strv original; /* name=value of the variables that a recipe may have to get back, or get past qrsh */
};
DECLARE_OBJECT(plan)

/* Makes the directory, which lasts as long as this process, and sets the environment for make. */
int build_prepare(struct plan *plan, struct error *err);
/* Whether the program was called by a name in such a directory. */
bool build_is_caller(const char *path);
/* Whether that name is the one by which the makefile asks for a SHELL. */
bool build_asks_for_shell(const char *path);
/* Makes a link that stands for the shell, and prints its path. */
int build_add_shell(const char *path, const char *shell, struct error *err);
/* For such a link. */
int build_read(const char *link, struct plan *ret_plan, struct buf *ret_shell, struct error *err);
