/* The one way in, for qsub, qrsh, DRMAA and qresub: the JSV, the checks, the dependencies, and then the job. */
#pragma once

#include "core/resolve.h"

struct admission {
    struct job_spec spec;
    struct buf key;
    struct buf script; /* of a new job */
    struct buf
        digest; /* of the script of a copy; a reference could outlast the last job, and a crash then its record */
    uint32_t original;       /* of a copy */
    uint32_t validation;     /* of a copy, in the place of its own */
    uint32_t holds;          /* beside that of -h */
    uint32_t id;             /* 0 until one is set aside; in the end, 0 if the job was only to be verified */
    uint64_t submitted_usec; /* of a job from another cluster, which keeps that and its id; else 0 */

    enum { ADMISSION_NEW, ADMISSION_VERIFIED, ADMISSION_RESOLVING } stage;
    char *job_class; /* as the JSV got it */
    struct error *rejection;
    struct resolution resolution;
};

/* Fills an admission that has only the original's spec. The script is NULL for a binary. */
void admission_copy(struct admission *admission, uint32_t original, const struct content *script, uint32_t holds);
/* Returns an enum progress, or an error. */
int admission_step(struct core *core, struct operation *operation, struct admission *admission, struct error *err);
void admission_free(struct core *core, struct admission *admission);
