#include "sched/tickets_share.h"

#include "sched/charges.h"
#include "sched/entry.h"
#include "sched/line.h"

/* What one calculation keeps for each branch. */
struct branch_work {
    struct vec line;
    double job_shares; /* the sum of -js of its running jobs */
};

static struct branch *leaf_for(struct live_tree *tree, struct holder *user, const struct holder *project)
{
    if (!user->leaf_known || user->leaf_project != project)
        user->leaf = live_tree_leaf(tree, user->name, project ? project->name : NULL);
    user->leaf_known = true;
    user->leaf_project = project;
    return user->leaf;
}

static struct branch *leaf_of(struct live_tree *tree, const struct category *category)
{
    return leaf_for(tree, category->holders[HOLDER_USER], category->holders[HOLDER_PROJECT]);
}

/* With past usage, what running jobs have used so far, and those jobs. The caller adds the waiting ones. */
static bool build_tree(struct sched *sched, uint64_t now_usec, struct live_tree *tree)
{
    const struct share_tree *configured = catalog_find(sched->catalog, KIND_SHARE_TREE, SHARE_TREE_NAME);
    if (!configured)
        return false;
    live_tree_build(tree, configured, sched->config, &sched->catalog->objects[KIND_PROJECT], sched->accounts, now_usec);
    MAP_EACH (struct holder, user, &sched->holders[HOLDER_USER])
        user->leaf_known = false;
    charges_update(sched, now_usec);
    EACH (struct run_group, runs, &sched->run_groups)
        branch_add(tree, leaf_of(tree, runs->category), runs->count, 0, &runs->charges.left, &runs->charges.used);
    return true;
}

bool shares_describe(struct sched *sched, uint64_t now_usec, struct vec *rows)
{
    AUTO(live_tree_free) struct live_tree tree = { 0 };
    if (!build_tree(sched, now_usec, &tree))
        return false;
    CATEGORIES_EACH (category, sched)
        if (category->waiting)
            branch_add(&tree, leaf_of(&tree, category), 0, category->waiting, NULL, NULL);
    live_tree_describe(&tree, now_usec, rows);
    return true;
}

static void share_among_running(struct sched *sched, struct live_tree *tree, struct branch_work *work)
{
    live_tree_aim(tree, false);
    EACH (struct run_group, runs, &sched->run_groups)
        if (runs->category->request.share && leaf_of(tree, runs->category))
            work[leaf_of(tree, runs->category)->index].job_shares +=
                (double)runs->count * runs->category->request.share;
    EACH (struct run_group, runs, &sched->run_groups) {
        const struct branch *leaf = leaf_of(tree, runs->category);
        double shares = leaf ? work[leaf->index].job_shares : 0;
        if (leaf)
            runs->tickets[POLICY_SHARE] = sched->config->tickets_share * leaf->short_target *
                                          (shares > 0 ? runs->category->request.share / shares : 1.0 / leaf->running);
    }
}

static int compare_in_leaf(const void *a, const void *b)
{
    const struct entry *x = *(struct entry *const *)a, *y = *(struct entry *const *)b;
    return x->earlier != y->earlier || x->share == y->share ? entries_compare(a, b) : x->share > y->share ? -1 : 1;
}

static int compare_by_value(const void *a, const void *b)
{
    const struct entry *x = *(struct entry *const *)a, *y = *(struct entry *const *)b;
    double first = x->earlier + x->value, second = y->earlier + y->value;
    return first == second ? entries_compare_ages(x, y) : first > second ? -1 : 1;
}

/* Where all jobs are below one inner node, that node acts as the root. */
static const struct branch *acting_root(const struct branch *root)
{
    const struct branch *only = NULL;
    EACH (struct branch, child, &root->children) {
        if (child->waiting + child->running == 0)
            continue;
        if (only)
            return root;
        only = child;
    }
    return only && only->children.count ? acting_root(only) : root;
}

/* The k-th job below a node gets the node's part, divided by k and its running jobs. The levels below set the order. */
static void line_up(const struct sched *sched, const struct branch *branch, struct branch_work *work)
{
    struct vec *line = &work[branch->index].line;
    EACH (struct branch, child, &branch->children) {
        line_up(sched, child, work);
        EACH (struct entry, entry, &work[child->index].line)
            vec_push(line, entry);
    }
    vec_sort(line, branch->children.count ? compare_by_value : compare_in_leaf);
    for (uint32_t i = 0; i < line->count; i++) {
        struct entry *entry = line->items[i];
        entry->tickets[POLICY_SHARE] = entry->value =
            sched->config->tickets_share * (branch->among_siblings / (branch->running + i + 1));
    }
}

void tickets_by_shares(struct sched *sched, const struct vec *line)
{
    AUTO(live_tree_free) struct live_tree tree = { 0 };
    if (!build_tree(sched, sched->now_usec, &tree))
        return;
    for (const struct entry *entry = sched->entries; entry < sched->entries + sched->entry_count; entry++)
        if (entry->waiting)
            branch_add(&tree, leaf_for(&tree, entry->user, entry->project), 0, entry->waiting, NULL, NULL);
    AUTO(freep) struct branch_work *work = xcalloc(tree.branches.count, sizeof *work);
    share_among_running(sched, &tree, work);
    live_tree_aim(&tree, true);
    EACH (struct entry, entry, line) {
        const struct branch *leaf = leaf_for(&tree, entry->user, entry->project);
        if (leaf)
            vec_push(&work[leaf->index].line, entry);
    }
    EACH (struct branch, child, &acting_root(tree.branches.items[0])->children)
        line_up(sched, child, work);
    for (uint32_t i = 0; i < tree.branches.count; i++)
        vec_free(&work[i].line);
}
