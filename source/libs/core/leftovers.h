/* A run, or a part of one, that qmaster has given up may live on for a while on its host. It keeps its ids of resource
 * maps until that host says that it is gone. */
#pragma once

#include "core/internal.h"

/* `id` is the one that the host knows. Of the map grants, those count that can be used on the host. */
void leftover_add(struct core *core, struct exec_host *host, uint64_t id, const struct vec *map_grants);
/* These are for a host's result, and for the runs, by id, that it registers with. */
void leftover_end(struct core *core, struct exec_host *host, uint64_t id);
void leftovers_keep_only(struct core *core, struct exec_host *host, const struct map *known);
/* For a host that is lost. It keeps its own ids, and the cluster's cards, for as long as it is an execution host. */
void leftovers_give_up(struct core *core, struct exec_host *host);
spool_reader leftover_read;
