/* A host's GPUs, put together from what each source knows. */
#pragma once

#include "base/list.h"
#include "base/text.h"

#define VENDOR_NVIDIA 0x10de
#define VENDOR_AMD 0x1002
#define UNKNOWN (-1)

struct card {
    char *address; /* on the PCI bus, as 0000:3b:00.0 */
    uint32_t vendor;
    char *model, *uuid;
    uint64_t memory_bytes;
    int numa_node;
    int minor, nvml_index; /* of NVIDIA's: the N of /dev/nvidiaN, and its place in NVML's list */
    struct strv drm_files; /* the names in /dev/dri */
};

/* `cards` is a vec of struct card, in the order of the bus. */
void cards_free(struct vec *cards);
/* The card at that place, which is added if it is new. */
struct card *card_at(struct vec *cards, uint32_t vendor, unsigned domain, unsigned bus, unsigned device,
                     unsigned function);

/* Each source adds cards, and replaces what an earlier one said. `xml` is another host's topology, or NULL. */
int cards_from_hwloc(const char *xml, struct vec *cards, struct error *err);
void cards_from_kernel(struct vec *cards);
/* It is no error that the library or the driver is absent. */
int cards_from_nvml(struct vec *cards, struct error *err);
