/* Why a host or a queue instance is not fully in service, and what an execd says about that. */
#pragma once

#include "model/codecs.h"

#define CLOSURE_MOST_BYTES 512

/* The numbers are on the wire: only append. */
enum closure_kind {
    /* Of queue instances. */
    CLOSURE_DISABLED,
    CLOSURE_SUSPENDED,
    CLOSURE_ERROR,
    CLOSURE_CALENDAR,
    CLOSURE_AMBIGUOUS,
    /* Of hosts. */
    CLOSURE_UNKNOWN,
    CLOSURE_UNCHECKED, /* its first health check has yet to end */
    CLOSURE_SICK,
    CLOSURE_REBOOT_PLANNED, /* it still takes jobs */
    CLOSURE_REBOOT_PENDING,
    CLOSURE_REBOOTING,
    CLOSURE_REBOOT_FAILED,
    CLOSURE_POWERING_OFF,
    CLOSURE_OFF,
    CLOSURE_POWERING_ON,
    CLOSURE_POWER_FAILED,
    CLOSURE_KINDS
};

struct closure {
    uint32_t kind;
    char *reason, *author;           /* the second is user@host, or NULL for qmaster */
    char *failure;                   /* what became of the site's program; NULL where the time ran out */
    uint64_t since_usec, until_usec; /* 0 if there is none */
    struct strv queues;              /* in the row of a host: which of its queues; none for the host itself */
};
DECLARE_OBJECT(closure)
extern const struct codec codec_closures;
void closures_free(struct vec *closures);

enum health { HEALTH_UNWATCHED, HEALTH_UNCHECKED, HEALTH_GOOD, HEALTH_BAD };

/* To an execd, and back if its program fails. */
struct reboot_order {
    uint64_t id;
    char *reason, *failure;
};
DECLARE_OBJECT(reboot_order)

/* The text as one printable line of CLOSURE_MOST_BYTES at most, which the caller frees; NULL if nothing is left. */
char *closure_tidy_reason(const char *text);
