/* A host's sockets, cores and threads as hwloc sees them, and which cores jobs are bound to. */
#pragma once

#include "model/binding.h"

struct core {
    uint32_t socket, number; /* counted from 0 without gaps; the number within its socket */
    struct ids cpus;         /* its threads, as the kernel numbers them */
    struct ids nodes;        /* the NUMA nodes that it is near */
    uint64_t l3, l2;         /* tell its caches from others; 0 if it has none */
    bool efficient;
    uint32_t taken;  /* by so many runs */
    uint32_t chosen; /* of those, by so many that the scheduler does not know to be bound */
};

struct topology {
    struct core *cores; /* by socket and number; only those that are online and open to us */
    uint32_t core_count, socket_count, thread_count;
};

/* hwloc's own variables, such as HWLOC_XMLFILE, apply. */
int topology_load(struct topology *ret, struct error *err);
void topology_free(struct topology *topology);

/* Appends the threads of free cores that meet the request to *ret_cpus. Returns false, and none, if there are none.
 * Where the request leaves a choice, cores of the NUMA nodes in `near` come first. */
bool topology_choose(const struct topology *topology, const struct binding *binding, uint32_t slots,
                     const struct ids *near, struct ids *ret_cpus);
/* The same, among the cores with these threads. */
bool topology_choose_among(const struct topology *topology, const struct binding *binding, uint32_t slots,
                           const struct ids *among, struct ids *ret_cpus);
/* Whether the request could be met if no core were taken. */
bool topology_could_meet(const struct topology *topology, const struct binding *binding, uint32_t slots);
/* Takes, or gives back, the cores that have these threads. They are `booked` if the scheduler chose them. */
void topology_mark(struct topology *topology, const struct ids *cpus, bool taken, bool booked);
/* Appends the threads in these places of the layout, as the kernel numbers them. */
void topology_list_cpus(const struct topology *topology, const struct ids *places, struct ids *ret);
/* Appends the NUMA nodes that these threads are near; or all, if there are none. */
void topology_list_nodes(const struct topology *topology, const struct ids *cpus, struct ids *ret);

/* Such as SCTTctt: a socket with two cores of two threads. These threads, and the cores of which they
 * are all, are in lower case; with NULL, the cores that are taken. */
char *topology_describe(const struct topology *topology, const struct ids *cpus);
/* With nodes and caches, as layout.h has it. */
char *topology_describe_layout(const struct topology *topology);
/* socket,core:... of the cores with these threads. */
char *topology_name_cores(const struct topology *topology, const struct ids *cpus);
