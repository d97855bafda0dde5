/* The value of a resource map: "2(gpu0[devices=/dev/nvidia0:rw,model=A100] gpu1)", "100(1-100)" or a bare count. */
#pragma once

#include "model/layout.h"

#define RSMAP_MOST_IDS 65536
#define RSMAP_DEVICES "devices" /* the property with an id's device files */
#define RSMAP_CUDA_ID "cuda_id" /* a card's number */
#define RSMAP_UUID "uuid"
#define RSMAP_NUMA "numa_node"
#define RSMAP_MASK "topology_mask" /* also written behind the id and a colon */

struct rsmap_id {
    char *name;
    uint32_t count;         /* how often it is listed, and so can be granted */
    struct strv properties; /* name=value */
};

/* A vec of struct rsmap_id, in the order of definition. */
void rsmap_free(struct vec *ids);
/* A bare count stands for the ids from 0 on. *ret starts zeroed, and is to be freed after a failure too. */
int rsmap_parse(const char *resource, const char *text, struct vec *ret, struct error *err);
/* Properties that mean something to us, and need no complex. */
bool rsmap_is_own_property(const char *name);
/* Sets open[i] for the threads in the mask among these properties. Returns false if there is no mask. */
bool rsmap_open_mask(const struct strv *properties, const struct layout *layout, bool *open);
/* The same for those of the map grants that are used on the host. */
bool rsmap_open_masks(const struct vec *grants, const char *host, const struct layout *layout, bool *open);
