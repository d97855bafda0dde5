/* Complex entries: the resources that jobs request, and that hosts and queues offer. */
#pragma once

#include "model/object.h"

/* The order of each enumeration reaches the disk: only append. */
enum value_type {
    TYPE_INT,
    TYPE_DOUBLE,
    TYPE_TIME,
    TYPE_MEMORY,
    TYPE_BOOL,
    TYPE_STRING,
    TYPE_CSTRING,
    TYPE_RESTRING,
    TYPE_HOST,
    TYPE_RSMAP
};
enum relation { RELATION_EQ, RELATION_NE, RELATION_LT, RELATION_LE, RELATION_GT, RELATION_GE, RELATION_EXCL };
extern const struct codec codec_relation;
enum requestable { REQUESTABLE_NO, REQUESTABLE_YES, REQUESTABLE_FORCED };
enum consumable { CONSUMABLE_NO, CONSUMABLE_PER_SLOT, CONSUMABLE_PER_JOB, CONSUMABLE_PER_HOST };

struct centry {
    char *name, *shortcut;
    uint32_t type, relation, requestable, consumable;
    char *default_request;
    char *urgency;
    char *foreign[4]; /* Univa's further columns */
    bool is_implicit; /* see implicit.h; a copy is not */
    struct buf unknown;
};
DECLARE_OBJECT(centry)

#define CENTRY_COLUMNS 8

/* The entries of a new cluster, in the form of qconf -sc. They cannot be removed. */
extern const char centry_builtin_text[];
bool centry_is_builtin(const char *name);
/* Its column aapre. */
bool centry_is_freed_by_preemption(const struct centry *centry);
/* Whether one of the "name=value" pairs has its name or its shortcut. */
bool centry_is_among(const struct centry *centry, const struct strv *pairs);

/* Parses one line of qconf -sc: the name, and the rest. */
int centry_parse(const char *name, const char *columns, struct centry **ret, struct error *err);
int centry_check_name(const char *name, struct error *err);
int centry_check(const struct centry *centry, struct error *err);

static inline bool centry_is_numeric(const struct centry *centry)
{
    return centry->type <= TYPE_BOOL || centry->type == TYPE_RSMAP;
}

/* Whether a request for it is an amount that a job has: not a time, nor a load value such as num_proc. */
static inline bool centry_can_be_held(const struct centry *centry)
{
    return centry->consumable || centry->type == TYPE_MEMORY ||
           (centry_is_numeric(centry) && centry->type != TYPE_TIME && !centry_is_builtin(centry->name));
}

/* Checks a value against the type. *ret gets the number, or 0 for a text. */
int centry_measure(const struct centry *centry, const char *text, double *ret, struct error *err);
/* Whether what is offered satisfies a request under the entry's relation. */
bool centry_number_fits(const struct centry *centry, double requested, double offered);
bool centry_text_fits(const struct centry *centry, const char *requested, const char *offered);
/* As qstat -F shows a number. */
void centry_format(const struct centry *centry, double value, struct buf *out);
