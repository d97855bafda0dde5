#include "core/operation.h"

#define FIRST_STEPS 16
#define JOBS_A_STEP 64

static void operation_free(struct core *core, struct operation *operation)
{
    object_free(&identity_type, (void *)operation->caller.who);
    operation->free(core, operation);
}

void operation_queue(struct core *core, struct operation *operation)
{
    TAILQ_INSERT_TAIL(&core->operations, operation, link);
}

static bool keep(struct core *core, struct operation *operation, enum progress progress)
{
    if (progress == STEP_MORE)
        operation_queue(core, operation);
    else if (progress == STEP_WAIT)
        TAILQ_INSERT_TAIL(&core->waiting_operations, operation, link);
    return progress != STEP_DONE;
}

struct operation *operation_begin(struct core *core, struct operation *operation)
{
    enum progress progress = STEP_MORE;
    for (int steps = 0; steps < FIRST_STEPS && progress == STEP_MORE; steps++)
        progress = operation->step(core, operation);
    if (keep(core, operation, progress)) {
        operation->caller.who = object_copy(&identity_type, operation->caller.who);
        return operation;
    }
    operation->free(core, operation);
    return NULL;
}

void operation_resume(struct core *core, struct operation *operation)
{
    TAILQ_REMOVE(&core->waiting_operations, operation, link);
    operation_queue(core, operation);
}

enum progress operation_await_news(struct core *core, struct operation *operation)
{
    vec_push(&core->readers, operation);
    return STEP_WAIT;
}

void operations_hear_news(struct core *core)
{
    EACH (struct operation, operation, &core->readers)
        operation_resume(core, operation);
    vec_free(&core->readers);
}

void core_abandon(struct operation *operation)
{
    operation->caller.client = NULL;
}

bool operations_work(struct core *core)
{
    struct operation *operation = TAILQ_FIRST(&core->operations);
    if (!operation)
        return false;
    TAILQ_REMOVE(&core->operations, operation, link);
    if (keep(core, operation, operation->step(core, operation)))
        return true;
    if (operation->caller.client)
        core->output.finished(operation->caller.client);
    operation_free(core, operation);
    return true;
}

void operations_free(struct core *core)
{
    vec_free(&core->readers);
    TAILQ_CONCAT(&core->operations, &core->waiting_operations, link);
    for (struct operation *operation; (operation = TAILQ_FIRST(&core->operations));) {
        TAILQ_REMOVE(&core->operations, operation, link);
        operation_free(core, operation);
    }
}

struct sweep {
    struct operation operation;
    void (*visit)(struct core *core, struct job *job);
    void (*done)(struct core *core);
    uint32_t last;
};

static enum progress sweep_step(struct core *core, struct operation *operation)
{
    struct sweep *sweep = CONTAINER_OF(operation, struct sweep, operation);
    for (int count = 0; count < JOBS_A_STEP; count++) {
        struct job *job = idmap_next(&core->jobs, &sweep->last);
        if (!job && sweep->done)
            sweep->done(core);
        if (!job)
            return STEP_DONE;
        sweep->visit(core, job);
    }
    return STEP_MORE;
}

static void sweep_free(UNUSED struct core *core, struct operation *operation)
{
    free(CONTAINER_OF(operation, struct sweep, operation));
}

void operation_sweep(struct core *core, void (*visit)(struct core *core, struct job *job),
                     void (*done)(struct core *core))
{
    struct sweep *sweep = xmalloc(sizeof *sweep);
    *sweep = (struct sweep){ { sweep_step, sweep_free }, visit, done };
    operation_queue(core, &sweep->operation);
}
