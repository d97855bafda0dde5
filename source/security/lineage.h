/* Where the calling process comes from, which shows whether a session begins within a job. */
#pragma once

#include "base/list.h"

struct lineage {
    pid_t shepherd;    /* the nearest ancestor that is root's and has a shepherd's name, or 0 */
    bool is_direct;    /* all processes between it and this one are root's, as for an sshd that it started */
    struct ids groups; /* the supplementary ones of this process and its ancestors up to there */
};

struct lineage lineage_read(void);
void lineage_free(struct lineage *lineage);
