/* What an id of a resource map stands for, whatever it is called: a GPU, another device, or only its name. */
#pragma once

#include "base/list.h"

#define NVIDIA_PREFIX "/dev/nvidia"
#define NVIDIA_CONTROL NVIDIA_PREFIX "ctl"
#define NVIDIA_CONTROL_MINOR 255
#define DRM_PREFIX "/dev/dri/"
#define CUDA_VARIABLE "CUDA_VISIBLE_DEVICES"
#define ROCR_VARIABLE "ROCR_VISIBLE_DEVICES"

/* The texts are borrowed from the id. */
struct card {
    const char *id, *uuid;
    const char *variable; /* that names it to a job; NULL for what is no GPU */
    const char *digits;   /* those at the end of the id */
    struct strv devices;  /* its own files, without those that all cards of a driver need */
    bool has_number;
    uint32_t number; /* of its /dev/nvidiaN; or, if it has neither files nor a UUID, that in `digits` */
};

/* `global` says that the map is the cluster's. */
struct card card_of(const char *resource, bool global, const char *id, const struct strv *properties);
void card_clear(struct card *card);

enum card_likeness { CARD_OTHER, CARD_PERHAPS, CARD_SAME };
enum card_likeness card_compare(const struct card *a, const struct card *b);

/* The N of /dev/nvidiaN. */
bool card_number_of_file(const char *path, uint32_t *ret);
