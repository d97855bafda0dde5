/* What a host's systemd and kernel cannot do for a job. execd finds that out once, and tells each shepherd. */
#pragma once

#include "base/list.h"

/* Bits. They reach the disk, in a launch. */
enum lack {
    LACKS_BINDING = 1 << 0,
    LACKS_CPU_WEIGHT = 1 << 1,
    LACKS_DEVICES = 1 << 2,
    LACKS_FREEZING = 1 << 3,
    LACKS_MEMORY = 1 << 4,
    LACKS_OOM_POLICY = 1 << 5,
};

struct platform {
    uint32_t version;        /* of systemd */
    bool has_oom_policy;     /* on scopes; it came in an update of 252, so the version does not tell */
    bool unified;            /* cgroup v2 */
    struct strv controllers; /* by the names of cgroup v1, where "devices" and "freezer" are controllers too */
};

int platform_read(struct platform *ret, struct error *err);
void platform_clear(struct platform *platform);
uint32_t platform_lacks(const struct platform *platform);

/* These append to *out, for each lack that weakens a limit: one word; and a sentence on what happens in its place. */
void lacks_name(uint32_t lacks, struct strv *out);
void lacks_explain(uint32_t lacks, struct strv *out);

/* The CPUWeight of a job with these slots on the host, in a queue with this `priority`. */
uint64_t cpu_weight(uint32_t slots, int priority);
