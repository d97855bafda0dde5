/* The share tree at one moment: with a leaf for each user under `default`, usage, jobs and targets. */
#pragma once

#include "model/catalog.h"
#include "model/sharetree.h"
#include "shares/usage.h"

struct branch {
    char *name;
    const char *project; /* of the project node at or above it */
    struct branch *parent;
    const struct branch *model; /* the default leaf beside it that it was made from */
    struct vec children;
    uint32_t shares, index;
    bool is_user, is_default;
    uint32_t running, waiting; /* jobs at and below it */
    struct consumption decayed, lifetime;
    double usage;                     /* the weighted sum of `decayed` */
    double long_target, short_target; /* of the whole cluster */
    double among_siblings;            /* the short-term part of its parent's */
};

struct live_tree {
    struct usage_policy policy;
    double compensation;
    struct vec branches; /* the root first; parents come before their children */
    struct map leaves;   /* by usage_key(); a project without users has the user "" */
};

/* `projects` has the names of the projects as its keys. */
void live_tree_build(struct live_tree *ret, const struct share_tree *tree, const struct sched_config *config,
                     const struct map *projects, const struct map *accounts, uint64_t now_usec);
void live_tree_free(struct live_tree *tree);
/* Where that user's jobs count, or NULL. */
struct branch *live_tree_leaf(struct live_tree *tree, const char *user, const char *project);
/* Adds to the leaf and all above it. */
void branch_add(const struct live_tree *tree, struct branch *leaf, uint32_t running, uint32_t waiting,
                const struct consumption *decayed, const struct consumption *lifetime);
/* Sets the targets, among the branches with running jobs, and with waiting ones if asked. The others get 0. */
void live_tree_aim(struct live_tree *tree, bool with_waiting);

/* A branch as sge_share_mon shows it. */
struct share_row {
    char *path, *user, *project;
    uint32_t shares, jobs, depth;
    bool is_leaf, weighs_wallclock;
    uint64_t usage_usec; /* 0 if there is no usage */
    double level, total, long_target, short_target, actual, usage;
    struct consumption decayed, lifetime;
};
DECLARE_OBJECT(share_row)
/* Appends a new row for each branch, each followed by those below it. */
void live_tree_describe(struct live_tree *tree, uint64_t now_usec, struct vec *rows);
