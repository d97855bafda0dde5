/* What sets two states of an object apart, key by key: for the history of changes, and for drift from a folder. */
#pragma once

#include "model/job_options.h"
#include "model/kind.h"

struct difference {
    char *key;
    char *where;     /* the host or group of a queue's override, or NULL */
    char *old, *new; /* NULL where the key is absent */
};
void differences_free(struct vec *differences);

/* Appends a struct difference for each key. If either object is NULL, those keys of the other count that are not at
 * their defaults. A share tree's keys are the paths of its nodes, and a quota set's rules are "limit 1" and so on. */
void object_differences(enum kind kind, const void *old, const void *new, struct vec *out);
/* By the keys of job_options.def. Dates are seconds since the epoch, and variables stand without their values. */
void job_differences(const struct job_spec *old, const struct job_spec *new, struct vec *out);
/* If the values are long, has "..." stand for the words that both have. */
void difference_abridge(struct difference *difference);
