/* Checkpointing environments. */
#pragma once

#include "model/codecs.h"
#include "model/job.h"

enum checkpoint_interface {
    CHECKPOINT_USERDEFINED,
    CHECKPOINT_TRANSPARENT,
    CHECKPOINT_APPLICATION,
    CHECKPOINT_HIBERNATOR,
    CHECKPOINT_CPR
};

/* Shutdown of execd, the queue's min_cpu_interval, suspension, and a lost host. */
#define CHECKPOINT_OCCASIONS "smxr"

struct checkpoint {
    char *name;
    uint32_t interface;
    char *checkpoint_command, *migrate_command, *restart_command, *clean_command;
    char *directory, *signal, *occasions;
    char *foreign[1];
    struct buf unknown;
};
DECLARE_OBJECT(checkpoint)

/* The job's own -c, or else the environment's. */
const char *checkpoint_occasions(const struct checkpoint *checkpoint, const struct job_spec *spec);
/* 0 if it has none. */
int checkpoint_signal(const struct checkpoint *checkpoint);
