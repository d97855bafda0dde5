/* What keeps a child of the shepherd from its program. The child may be its owner's by then, so none of these is the
 * host's fault: the shepherd finds that out for itself. */
#pragma once

enum obstacle {
    OBSTACLE_NONE,
    OBSTACLE_FILE,
    OBSTACLE_DIRECTORY,
    OBSTACLE_SHELL,
    OBSTACLE_SIZE,      /* of the job's variables and arguments */
    OBSTACLE_HERE,      /* something that another host may well have */
    OBSTACLE_PROCEDURE, /* a hook or a starter method cannot be run */
    OBSTACLE_COUNT
};
