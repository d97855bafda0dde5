#include "shares/tree.h"

#include "base/text.h"

static struct branch *grow(struct live_tree *tree, struct branch *parent, const char *name, uint32_t shares)
{
    struct branch *branch = xmalloc(sizeof *branch);
    *branch = (struct branch){ .name = xstrdup(name),
                               .project = parent ? parent->project : NULL,
                               .parent = parent,
                               .shares = shares,
                               .index = tree->branches.count };
    vec_push(&tree->branches, branch);
    if (parent)
        vec_push(&parent->children, branch);
    return branch;
}

static void register_leaf(struct live_tree *tree, struct branch *leaf)
{
    AUTO(freep) char *key = usage_key(leaf->is_user ? leaf->name : "", leaf->project);
    map_put(&tree->leaves, key, leaf);
}

void live_tree_build(struct live_tree *ret, const struct share_tree *tree, const struct sched_config *config,
                     const struct map *projects, const struct map *accounts, uint64_t now_usec)
{
    struct branch *path[SHARE_TREE_MOST_DEPTH + 2] = { NULL };
    *ret = (struct live_tree){ .policy = usage_policy_of(config), .compensation = config->compensation_factor };
    for (uint32_t i = 0; i < tree->nodes.count; i++) {
        const struct share_node *node = share_tree_at(tree, i);
        struct branch *branch = path[node->depth + 1] = grow(ret, path[node->depth], node->name, node->shares);
        bool is_project = !branch->project && map_get(projects, node->name);
        branch->project = is_project ? branch->name : branch->project;
        if (i > 0 && (i + 1 == tree->nodes.count || share_tree_at(tree, i + 1)->depth <= node->depth)) {
            branch->is_user = !is_project;
            branch->is_default = streq(node->name, DEFAULT_LEAF);
            register_leaf(ret, branch);
        }
    }
    MAP_EACH (const struct usage_account, account, accounts) {
        struct consumption left =
            usage_decay(&ret->policy, account->decayed, account->as_of_usec, account->as_of_usec, now_usec);
        branch_add(ret, live_tree_leaf(ret, account->user, account->project), 0, 0, &left, &account->lifetime);
    }
}

void live_tree_free(struct live_tree *tree)
{
    EACH (struct branch, branch, &tree->branches) {
        vec_free(&branch->children);
        free(branch->name);
        free(branch);
    }
    vec_free(&tree->branches);
    map_free(&tree->leaves);
}

static struct branch *find_leaf(const struct live_tree *tree, const char *user, const char *project)
{
    AUTO(freep) char *key = usage_key(user, project);
    return map_get(&tree->leaves, key);
}

struct branch *live_tree_leaf(struct live_tree *tree, const char *user, const char *project)
{
    struct branch *leaf = find_leaf(tree, user, project), *model = leaf ? NULL : find_leaf(tree, DEFAULT_LEAF, project);
    if (!model)
        return leaf ? leaf : find_leaf(tree, "", project);
    leaf = grow(tree, model->parent, user, model->shares);
    leaf->is_user = true;
    leaf->model = model;
    register_leaf(tree, leaf);
    return leaf;
}

void branch_add(const struct live_tree *tree, struct branch *leaf, uint32_t running, uint32_t waiting,
                const struct consumption *decayed, const struct consumption *lifetime)
{
    for (struct branch *branch = leaf; branch; branch = branch->parent) {
        branch->running += running;
        branch->waiting += waiting;
        for (enum usage_kind kind = 0; decayed && kind < USAGE_KINDS; kind++) {
            branch->decayed.of[kind] += decayed->of[kind];
            branch->lifetime.of[kind] += lifetime->of[kind];
        }
        if (decayed)
            branch->usage = usage_combine(&tree->policy, &branch->decayed);
    }
}

/* `among_siblings` comes in as a weight. */
static void normalise(const struct branch *parent)
{
    double sum = 0;
    EACH (struct branch, child, &parent->children)
        sum += child->among_siblings;
    EACH (struct branch, child, &parent->children) {
        child->among_siblings = sum > 0 ? child->among_siblings / sum : 0;
        child->short_target = parent->short_target * child->among_siblings;
    }
}

/* The compensation factor softens a lead, and does not cap it. That is Grid Engine's formula, and sites rely on it. */
static void aim_children(const struct live_tree *tree, const struct branch *parent, bool with_waiting)
{
    double shares = 0;
    EACH (struct branch, child, &parent->children)
        shares += child->running || (with_waiting && child->waiting) ? child->shares : 0;
    EACH (struct branch, child, &parent->children) {
        double own = child->running || (with_waiting && child->waiting) ? child->shares : 0;
        child->long_target = shares > 0 ? parent->long_target * own / shares : 0;
        child->among_siblings = child->long_target > 0 ? own * own / MAX(child->usage, child->long_target) : 0;
    }
    normalise(parent);
    EACH (struct branch, child, &parent->children)
        if (tree->compensation > 0 && child->short_target > tree->compensation * child->long_target)
            child->among_siblings /= child->short_target / (tree->compensation * child->long_target);
    normalise(parent);
}

void live_tree_aim(struct live_tree *tree, bool with_waiting)
{
    EACH (struct branch, branch, &tree->branches) {
        if (!branch->parent)
            branch->long_target = branch->short_target = branch->among_siblings =
                branch->running || (with_waiting && branch->waiting);
        aim_children(tree, branch, with_waiting);
    }
}

struct description {
    double all_usage;
    uint64_t now_usec;
    struct vec *rows;
    bool weighs_wallclock;
};

static struct share_row *add_row(const struct description *description, const struct branch *branch,
                                 const struct share_row *above, double level)
{
    struct share_row *row = xmalloc(sizeof *row);
    *row = (struct share_row){
        .path = above ? xasprintf("%s/%s", above->depth ? above->path : "", branch->name) : xstrdup("/"),
        .user = branch->is_user && !branch->is_default ? xstrdup(branch->name) : NULL,
        .project = xstrdup(branch->project),
        .shares = branch->shares,
        .jobs = branch->running + branch->waiting,
        .depth = above ? above->depth + 1 : 0,
        .is_leaf = branch->children.count == 0,
        .weighs_wallclock = description->weighs_wallclock,
        .usage_usec = branch->usage > 0 ? description->now_usec : 0,
        .level = level,
        .total = above ? above->total * level : 1,
        .long_target = branch->long_target,
        .short_target = branch->short_target,
        .actual = description->all_usage > 0 ? branch->usage / description->all_usage : 0,
        .usage = branch->usage,
        .decayed = branch->decayed,
        .lifetime = branch->lifetime,
    };
    vec_push(description->rows, row);
    return row;
}

/* Its users compete as its siblings, but Grid Engine shows them below it; so it gets their sums. */
static void describe_default(const struct description *description, const struct branch *model,
                             const struct share_row *above, double level_of_one)
{
    struct branch sum = *model;
    sum.children = (struct vec){ 0 };
    EACH (struct branch, user, &model->parent->children) {
        if (user->model != model)
            continue;
        vec_push(&sum.children, user);
        sum.running += user->running;
        sum.waiting += user->waiting;
        sum.usage += user->usage;
        sum.long_target += user->long_target;
        sum.short_target += user->short_target;
        for (enum usage_kind kind = 0; kind < USAGE_KINDS; kind++) {
            sum.decayed.of[kind] += user->decayed.of[kind];
            sum.lifetime.of[kind] += user->lifetime.of[kind];
        }
    }
    const struct share_row *row = add_row(description, &sum, above, level_of_one * MAX(1, sum.children.count));
    EACH (struct branch, user, &sum.children)
        add_row(description, user, row, 1.0 / sum.children.count);
    vec_free(&sum.children);
}

static void describe(const struct description *description, const struct branch *branch, const struct share_row *above,
                     double level)
{
    const struct share_row *row = add_row(description, branch, above, level);
    const struct branch *in_use = NULL; /* a default leaf with users, whose shares stand for its own */
    double below = 0;
    EACH (struct branch, child, &branch->children) {
        below += child->shares;
        in_use = child->model ? child->model : in_use;
    }
    below -= in_use ? in_use->shares : 0;
    EACH (struct branch, child, &branch->children) {
        if (child->is_default)
            describe_default(description, child, row, below > 0 ? child->shares / below : 0);
        else if (!child->model)
            describe(description, child, row, below > 0 ? child->shares / below : 0);
    }
}

void live_tree_describe(struct live_tree *tree, uint64_t now_usec, struct vec *rows)
{
    const struct branch *root = tree->branches.items[0];
    live_tree_aim(tree, true);
    describe(&(struct description){ root->usage, now_usec, rows, tree->policy.weights[USAGE_WALLCLOCK] != 0 }, root,
             NULL, 1);
}
