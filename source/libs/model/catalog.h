/* All of a cluster's configuration, and the rules that hold between its objects. */
#pragma once

#include "base/map.h"
#include "model/complex.h"
#include "model/config.h"
#include "model/host.h"
#include "model/pe.h"
#include "model/people.h"
#include "model/queue.h"

#define HOSTGROUP_MOST_NESTING 64

struct catalog {
    struct map objects[KIND_COUNT];
    struct config *config;      /* built from the global configuration */
    struct map group_hosts;     /* the set of each host group's hosts, resolved on first use */
    struct map group_ids;       /* of the Unix groups that usersets name, as far as qmaster has learnt them */
    struct strv quota_usersets; /* the patterns by which quotas name usersets, listed on first use */
    bool has_quota_usersets;
    struct map userset_entries; /* the set of each long userset's entries, made on first use */
    struct vec departments;     /* listed on first use */
};

/* Fills a zeroed catalog with what every cluster has: complexes, both configurations, the global host,
 * the default department, and root as manager. */
void catalog_init(struct catalog *catalog);
void catalog_free(struct catalog *catalog);

static inline void *catalog_find(const struct catalog *catalog, enum kind kind, const char *name)
{
    return name ? map_get(&catalog->objects[kind], name) : NULL;
}

static inline const struct sched_config *catalog_sched_config(const struct catalog *catalog)
{
    return catalog_find(catalog, KIND_SCHED_CONFIG, SCHED_CONFIG_NAME);
}

/* Takes the object, unchecked, and frees the one of that name. */
void catalog_put(struct catalog *catalog, enum kind kind, void *object);
void catalog_remove(struct catalog *catalog, enum kind kind, const char *name);

/* Whether the object may be put, or the named one removed. */
int catalog_check_put(const struct catalog *catalog, enum kind kind, const void *object, struct error *err);
int catalog_check_remove(const struct catalog *catalog, enum kind kind, const char *name, struct error *err);

/* By name or by shortcut. */
const struct centry *catalog_find_complex(const struct catalog *catalog, const char *name);
/* The set of a group's hosts, whose values are the names; NULL if there is no such group. It lasts until a group
 * changes. */
const struct map *catalog_group_hosts(const struct catalog *catalog, const char *name);
/* Adds the hosts of a list of hosts and groups to a set, whose values are the names. */
void catalog_resolve_hosts(const struct catalog *catalog, const struct strv *list, struct map *set);
/* Resolves every host group now, so that several threads can then read the catalog at once. */
void catalog_resolve_groups(struct catalog *catalog);
/* The values that hold for one host of a queue. The caller frees them. */
struct queue *catalog_queue_on_host(const struct catalog *catalog, const struct queue *queue, const char *host);
bool catalog_group_has_host(const struct catalog *catalog, const char *group, const char *host);
/* Whether any group that matches the pattern has it. */
bool catalog_groups_have_host(const struct catalog *catalog, const char *pattern, const char *host);
/* Whether a pattern of hosts, or of host groups, names the host. */
bool catalog_host_matches(const struct catalog *catalog, const char *pattern, const char *host);
/* Whether a queue pattern, QUEUE[@HOST] or QUEUE@@GROUP with wildcards, names this instance. */
bool catalog_queue_matches(const struct catalog *catalog, const char *pattern, const char *queue, const char *host);

/* Says whether that is news. */
bool catalog_set_group_id(struct catalog *catalog, const char *group, uint32_t gid);
/* Like userset_contains(), but quick for a long userset of the catalog too. */
bool catalog_userset_contains(const struct catalog *catalog, const struct userset *userset, const struct identity *who);
/* Not while it is unknown whether a list bars the user, or a quota limits them. */
bool catalog_admits_user(const struct catalog *catalog, const struct access *access, const struct identity *who);
bool access_admits_project(const struct access *access, const char *project);
/* The wanted one, which may be NULL, if the user is in it; or else the first that has the user. */
const char *catalog_department(const struct catalog *catalog, const struct identity *who, const char *wanted);
