/* Work that goes on in small steps, so that no request holds up the others. Operations take turns. */
#pragma once

#include "core/internal.h"

enum progress {
    STEP_DONE,
    STEP_MORE,
    STEP_WAIT, /* for operation_resume() */
};

/* It is part of a larger struct, which `free` frees. */
struct operation {
    enum progress (*step)(struct core *core, struct operation *operation);
    void (*free)(struct core *core, struct operation *operation);
    struct caller caller;
    struct admission *verified; /* while it waits for the JSV */
    TAILQ_ENTRY(operation) link;
};

/* For a client's request. Takes its first steps at once, and returns NULL if they were all. */
struct operation *operation_begin(struct core *core, struct operation *operation);
/* For the core's own work. */
void operation_queue(struct core *core, struct operation *operation);
void operation_resume(struct core *core, struct operation *operation);
/* For a step that has asked the disk or a host for something: it is taken again after any answer, and each second.
 * Returns STEP_WAIT. */
enum progress operation_await_news(struct core *core, struct operation *operation);
void operations_hear_news(struct core *core);
/* False if none has a step to take. */
bool operations_work(struct core *core);
void operations_free(struct core *core);

/* Calls visit() for each job, which may end it, and then done(), if that is given. */
void operation_sweep(struct core *core, void (*visit)(struct core *core, struct job *job),
                     void (*done)(struct core *core));
