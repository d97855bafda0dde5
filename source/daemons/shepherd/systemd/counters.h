/* A unit's counters, read from its control group. systemd owns that tree, and nothing here writes to it. */
#pragma once

#include "base/core.h"

struct cgroup {
    bool unified;
    char *cpu, *memory; /* directories; NULL where the controller is absent */
    char *watched;      /* in the unified hierarchy, where systemd learns that it is empty; NULL on pure v1 */
};

struct counters {
    bool has_cpu, has_memory;
    double cpu;              /* seconds */
    double own, cache, peak; /* bytes: what cannot be dropped, swap included; files; and the most of both */
    bool hit_limit, oom_killed;
};

bool cgroups_are_unified(void);
/* The group that the process is in. Fails unless that is the unit's. */
int cgroup_find(pid_t pid, const char *unit, struct cgroup *ret, struct error *err);
/* With `of_parent`, those of the slice above. */
struct counters cgroup_read(const struct cgroup *cgroup, bool of_parent);
/* Whether it is known to have no processes. */
bool cgroup_is_empty(const struct cgroup *cgroup);
/* These give systemd two seconds. They look at the tree, since it sends every connection the news of every unit. */
bool cgroup_await_member(pid_t pid, const char *unit);
bool cgroup_await_removal(const struct cgroup *cgroup);
void cgroup_clear(struct cgroup *cgroup);
/* Whether it is frozen, or on its way there. */
bool cgroup_is_freezing(const struct cgroup *cgroup);
