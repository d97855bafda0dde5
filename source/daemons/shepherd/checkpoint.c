#include "checkpoint.h"

#include "base/signals.h"
#include "callers.h"
#include "containment.h"
#include "start.h"

#include <math.h>

static bool has_occasion(const struct shepherd *shepherd, char letter)
{
    return shepherd->checkpoint.name && strchr(checkpoint_occasions(&shepherd->checkpoint, &shepherd->spec), letter);
}

/* The other interfaces leave it all to the job. */
static const char *command_of(const struct shepherd *shepherd, const char *command)
{
    return shepherd->checkpoint.interface >= CHECKPOINT_APPLICATION ? command : NULL;
}

uint64_t checkpoint_interval_usec(const struct shepherd *shepherd)
{
    uint32_t asked = shepherd->spec.checkpoint_seconds;
    if (!has_occasion(shepherd, 'm') && !(shepherd->checkpoint.name && asked))
        return 0;
    return seconds_to_usec(MAX(MAX(1, asked), shepherd->queue.min_cpu_interval.value));
}

/* The command is no part of the job: it may well outlive it. Says whether it was started. */
static bool start_command(struct shepherd *shepherd, const char *command)
{
    AUTO(child_clear) struct child child = { .complaints = -1 };
    struct step step = { command_of(shepherd, command), "checkpoint command", FAILED_AFTER_JOB };
    if (!step.procedure || step_start(shepherd, &step, &child, &(struct error){ 0 }) < 0)
        return false;
    shepherd->tree.helper = child.pid;
    ids_add(&shepherd->tree.spared, (uint32_t)child.pid);
    return true;
}

static bool send_signal(struct shepherd *shepherd)
{
    int number = checkpoint_signal(&shepherd->checkpoint);
    if (number)
        containment_warn(shepherd, number);
    return number != 0;
}

void checkpoint_take(struct shepherd *shepherd)
{
    if (shepherd->tree.helper) /* the last is still being written */
        return;
    send_signal(shepherd);
    start_command(shepherd, shepherd->checkpoint.checkpoint_command);
}

bool checkpoint_migrates(const struct shepherd *shepherd)
{
    return shepherd->wish == WISH_MIGRATE || (shepherd->wish == WISH_SUSPEND && has_occasion(shepherd, 'x'));
}

double checkpoint_migrate(struct shepherd *shepherd)
{
    shepherd->migrating = true;
    if (start_command(shepherd, shepherd->checkpoint.migrate_command))
        return INFINITY; /* the command ends the job when it is safe */
    return send_signal(shepherd) ? shepherd->queue.notify.value : 0;
}

const char *checkpoint_finish(struct shepherd *shepherd)
{
    int status;
    while (shepherd->tree.helper && !tree_reap(&shepherd->tree, shepherd->tree.helper, &status) &&
           shepherd->wish != WISH_TERMINATE)
        callers_wait(shepherd, -1, NEVER);
    return shepherd->migrating ? NULL : command_of(shepherd, shepherd->checkpoint.clean_command);
}
