/* What qalter -when now has changed of a run's hard requests. */
#pragma once

#include "model/catalog.h"
#include "model/job.h"

struct resource_change {
    uint64_t usec;
    char *by;
    struct strv before, after; /* name=value, after the prefix of its list */
    double bytes_a_slot;       /* until then, as in its terms */
};
DECLARE_OBJECT(resource_change)
extern const struct codec codec_resource_changes;

#define HARD_LISTS 3
extern const char *const hard_list_prefixes[HARD_LISTS];
struct strv *request_hard_list(struct request *request, size_t index);
/* Without a request, a consumable takes its default, and anything else is endless. */
double request_measure(const struct centry *centry, const char *text);

/* Gives each consumable of a run's last request the mean of what it was over that time. Counts are rounded up. */
void resource_changes_average(const struct vec *changes, const struct catalog *catalog, uint64_t start_usec,
                              uint64_t end_usec, struct request *request);
