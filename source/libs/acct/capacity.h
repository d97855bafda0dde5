/* What the hosts and the cluster had at each time. qmaster appends a line whenever that changes: accounting(5). */
#pragma once

#include "base/map.h"
#include "model/holding.h"

#define CAPACITY_FILE "capacity"

struct capacity_line {
    uint32_t time;
    char *text;        /* " resource=amount ... queue@=slots ...", or "" once the host is gone */
    struct strv pairs; /* the same */
};

struct host_capacity {
    char *name; /* or "global" */
    struct vec lines;
};

struct capacity {
    struct map hosts;
    struct map resources; /* the names of all that any host ever had */
    uint32_t since;       /* the time of the first line; 0 if there is none */
};

/* Fills a zeroed *ret. A missing file is an empty one, and a damaged line is passed over. */
int capacity_read(const char *path, struct capacity *ret, struct error *err);
void capacity_add(struct capacity *capacity, uint32_t time, const char *host, const char *text);
void capacity_free(struct capacity *capacity);
/* The one that held then, or else the host's first; NULL for a host that is not known. */
const struct capacity_line *capacity_at(const struct capacity *capacity, const char *host, uint32_t time);
double capacity_of(const struct capacity_line *line, const char *resource);
/* Of one of its pairs; NULL if that is of a resource. The caller frees it. */
char *capacity_queue_of(const char *pair);

typedef bool instance_test(const char *queue, const char *host, void *context);
/* The resource's amount times the seconds, in the queue instances that pass the test. `host` is NULL for all. */
double capacity_over(const struct capacity *capacity, const char *resource, const char *host, struct span span,
                     instance_test *test, void *context);
