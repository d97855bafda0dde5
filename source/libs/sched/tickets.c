#include "sched/tickets.h"

#include "sched/entry.h"
#include "sched/line.h"
#include "sched/tickets_share.h"

#define SHARE_KINDS (HOLDER_KINDS + 1) /* and the job's own */
#define MOST_PLACED_BY_OVERRIDE 200
#define ENTRY_MASK ((1U << 30) - 1)
#define PREFETCHED_ENTRIES 16

static void read_holder(const struct catalog *catalog, enum holder_kind kind, struct holder *holder)
{
    const struct user *user = kind == HOLDER_USER ? catalog_find(catalog, KIND_USER, holder->name) : NULL;
    const struct project *project = kind == HOLDER_PROJECT ? catalog_find(catalog, KIND_PROJECT, holder->name) : NULL;
    const struct userset *department =
        kind == HOLDER_DEPARTMENT ? catalog_find(catalog, KIND_USERSET, holder->name) : NULL;
    holder->shares = user ? user->fshare : project ? project->fshare : department ? department->fshare : 0;
    holder->tickets = user ? user->oticket : project ? project->oticket : department ? department->oticket : 0;
    holder->running = holder->placed = 0;
}

/* Once there are override tickets they are looked for until the next restart, which costs little. */
void sched_invalidate_tickets(struct sched *sched, const struct user *changed)
{
    sched->has_override_tickets |= changed && changed->oticket;
    sched->ranking.due = true;
}

void tickets_notice_overrides(struct sched *sched)
{
    const struct map *objects = sched->catalog->objects;
    MAP_EACH (const struct user, user, &objects[KIND_USER])
        sched->has_override_tickets |= user->oticket > 0;
    MAP_EACH (const struct project, project, &objects[KIND_PROJECT])
        sched->has_override_tickets |= project->oticket > 0;
    MAP_EACH (const struct userset, userset, &objects[KIND_USERSET])
        sched->has_override_tickets |= userset->oticket > 0;
}

bool tickets_are_in_force(const struct sched *sched)
{
    return sched->has_override_tickets || sched->config->tickets_functional || sched->config->tickets_share;
}

const double *tickets_of(const struct sched *sched, const struct sched_job *job)
{
    return job->entry < sched->entry_count && sched->entries[job->entry].job == job ? sched->entries[job->entry].tickets
                                                                                    : job->category->last_tickets;
}

const double *tickets_of_run(const struct sched *sched, const struct allocation *run)
{
    return run->ranking == sched->rankings ? run->tickets : run->group->tickets;
}

void tickets_forget(struct sched *sched, const struct sched_job *job)
{
    if (job->entry < sched->entry_count && sched->entries[job->entry].job == job)
        sched->entries[job->entry].job = NULL;
}

bool tickets_pass_to_next_task(struct sched *sched, struct sched_job *job)
{
    if (job->entry >= sched->entry_count || sched->entries[job->entry].job != job)
        return false;
    struct entry *entry = &sched->entries[job->entry];
    if (job->entry + 1U == sched->entry_count || entry[1].job != job)
        return !entry->cut_short;
    entry->job = NULL;
    job->entry++;
    return true;
}

/* One more than the free slots, up to max_pending_tasks_per_job. */
static uint32_t tasks_to_count(const struct sched *sched)
{
    uint64_t count = 1, most = MAX(1, sched->config->max_pending_tasks);
    for (uint32_t i = 0; i < sched->open.count && count < most; i++) {
        const struct instance *instance = sched->open.items[i];
        count += instance->values->slots - instance->level.slots_used;
    }
    return (uint32_t)MIN(count, most);
}

bool tickets_lack_tasks(const struct sched *sched)
{
    return sched->tasks_counted && tasks_to_count(sched) > sched->tasks_counted;
}

/* What one job of the category has of each kind, with `more` jobs beside those that run or are placed. */
static void shares_of(const struct sched *sched, const struct category *category, uint32_t more,
                      double shares[SHARE_KINDS])
{
    for (enum holder_kind kind = 0; kind < HOLDER_KINDS; kind++) {
        const struct holder *holder = category->holders[kind];
        shares[kind] = !holder
                           ? 0
                           : holder->shares /
                                 (sched->config->share_functional_shares ? holder->running + holder->placed + more : 1);
    }
    shares[HOLDER_KINDS] = category->request.share;
}

/* With `more` for a waiting job. */
static double weigh(const struct sched *sched, const double shares[SHARE_KINDS], bool more,
                    const double sums[SHARE_KINDS])
{
    const struct sched_config *config = sched->config;
    const double weights[SHARE_KINDS] = { config->weight_user, config->weight_project, config->weight_department,
                                          config->weight_job };
    double part = 0, whole = 0;
    for (size_t kind = 0; kind < SHARE_KINDS; kind++) {
        part += sums[kind] > 0 ? weights[kind] * shares[kind] / sums[kind] : 0;
        whole += more || sums[kind] > 0 ? weights[kind] : 0; /* running jobs hold all the tickets between them */
    }
    return whole > 0 ? config->tickets_functional * part / whole : 0;
}

/* Waiting jobs that a policy cannot tell apart, in the order in which they are to be placed. */
struct group {
    const struct category *category;
    struct vec entries;
    uint32_t placed;
    double value; /* of its next job, when that was last worked out; it can only have fallen since */
    struct heap_node node;
};

/* One job at a time is placed: the one that would get most. */
struct placing {
    struct sched *sched;
    enum policy policy;
    double sums[SHARE_KINDS]; /* of functional shares */
    struct map groups;
};

static struct entry *next_of(const struct group *group)
{
    return group->entries.items[group->placed];
}

static bool before_by_override(const struct heap_node *a, const struct heap_node *b)
{
    const struct group *x = CONTAINER_OF(a, struct group, node), *y = CONTAINER_OF(b, struct group, node);
    const struct entry *first = next_of(x), *second = next_of(y);
    return x->value == y->value ? entries_compare(&first, &second) < 0 : x->value > y->value;
}

/* Here the tickets from the earlier policies count too. */
static bool before_by_function(const struct heap_node *a, const struct heap_node *b)
{
    const struct group *x = CONTAINER_OF(a, struct group, node), *y = CONTAINER_OF(b, struct group, node);
    const struct entry *first = next_of(x), *second = next_of(y);
    double mine = first->earlier + x->value, theirs = second->earlier + y->value;
    return mine == theirs ? entries_compare_ages(first, second) < 0 : mine > theirs;
}

static void form_groups(struct placing *placing, const struct vec *line)
{
    EACH (struct entry, entry, line) {
        const struct category *category = entry->category;
        uintptr_t key[] = { (uintptr_t)category->holders[0], (uintptr_t)category->holders[1],
                            (uintptr_t)category->holders[2],
                            placing->policy == POLICY_OVERRIDE ? category->request.override_tickets : entry->share };
        struct group *group = map_get_bytes(&placing->groups, key, sizeof key);
        if (!group) {
            group = xcalloc(1, sizeof *group);
            group->category = category;
            map_put_bytes(&placing->groups, key, sizeof key, group);
        }
        vec_push(&group->entries, entry);
    }
}

static void placing_clear(struct placing *placing)
{
    MAP_EACH (struct group, group, &placing->groups) {
        vec_free(&group->entries);
        free(group);
    }
    map_free(&placing->groups);
}

/* With `more` jobs beside those that run or are placed. */
static double override_of(const struct sched *sched, const struct category *category, uint32_t more)
{
    double tickets = category->request.override_tickets;
    for (enum holder_kind kind = 0; kind < HOLDER_KINDS; kind++) {
        const struct holder *holder = category->holders[kind];
        if (holder)
            tickets +=
                holder->tickets / (sched->config->share_override_tickets ? holder->running + holder->placed + more : 1);
    }
    return tickets;
}

/* What a job of the category would get next. Shares that each job adds anew are weighed against a sum with its own. */
static double prospect_of(const struct placing *placing, const struct category *category)
{
    static const double margin = 0.001; /* so that a first job has something to be weighed against */
    double shares[SHARE_KINDS], sums[SHARE_KINDS];
    if (placing->policy == POLICY_OVERRIDE)
        return override_of(placing->sched, category, 1);
    shares_of(placing->sched, category, 1, shares);
    for (size_t kind = 0; kind < SHARE_KINDS; kind++)
        sums[kind] = placing->sums[kind] + margin +
                     (kind < HOLDER_KINDS && placing->sched->config->share_functional_shares ? 0 : shares[kind]);
    return weigh(placing->sched, shares, true, sums);
}

static double add_function(struct placing *placing, const struct category *category)
{
    struct holder *const *holders = category->holders;
    double shares[SHARE_KINDS];
    for (enum holder_kind kind = 0; kind < HOLDER_KINDS; kind++)
        if (holders[kind] &&
            (!placing->sched->config->share_functional_shares || holders[kind]->running + holders[kind]->placed == 0))
            placing->sums[kind] += holders[kind]->shares;
    placing->sums[HOLDER_KINDS] += category->request.share;
    shares_of(placing->sched, category, 1, shares);
    return weigh(placing->sched, shares, true, placing->sums);
}

static void place_entry(struct placing *placing, struct entry *entry)
{
    const struct category *category = entry->category;
    entry->tickets[placing->policy] =
        placing->policy == POLICY_OVERRIDE ? override_of(placing->sched, category, 1) : add_function(placing, category);
    entry->placed = true;
    for (enum holder_kind kind = 0; kind < HOLDER_KINDS; kind++)
        if (category->holders[kind])
            category->holders[kind]->placed++;
}

/* Each group is left with the value that it had before the last of `most` jobs was placed. */
static void place_best(struct placing *placing, const struct vec *line, uint32_t most)
{
    AUTO(heap_free) struct heap best = { .before = placing->policy == POLICY_OVERRIDE ? before_by_override
                                                                                      : before_by_function };
    form_groups(placing, line);
    MAP_EACH (struct group, group, &placing->groups) {
        group->value = prospect_of(placing, group->category);
        heap_update(&best, &group->node);
    }
    while (most && heap_first(&best)) {
        struct group *group = CONTAINER_OF(heap_first(&best), struct group, node);
        double value = prospect_of(placing, group->category);
        heap_remove(&best, &group->node);
        if (value == group->value) {
            if (--most == 0)
                MAP_EACH (struct group, other, &placing->groups)
                    other->value = prospect_of(placing, other->category);
            place_entry(placing, next_of(group));
            group->placed++;
        }
        group->value = value;
        if (group->placed < group->entries.count)
            heap_update(&best, &group->node);
    }
}

/* Those far behind are placed as they stand in line. */
static void by_override(struct sched *sched, const struct vec *line)
{
    AUTO(placing_clear) struct placing placing = { sched, POLICY_OVERRIDE };
    EACH (struct run_group, runs, &sched->run_groups)
        runs->tickets[POLICY_OVERRIDE] = override_of(sched, runs->category, 0);
    place_best(&placing, line, MOST_PLACED_BY_OVERRIDE);
    EACH (struct entry, entry, line)
        if (!entry->placed)
            place_entry(&placing, entry);
}

static void by_function(struct sched *sched, const struct vec *line)
{
    AUTO(placing_clear) struct placing placing = { sched, POLICY_FUNCTIONAL };
    double shares[SHARE_KINDS];
    EACH (struct run_group, runs, &sched->run_groups) {
        shares_of(sched, runs->category, 0, shares);
        for (size_t kind = 0; kind < SHARE_KINDS; kind++)
            placing.sums[kind] += runs->count * shares[kind];
    }
    EACH (struct run_group, runs, &sched->run_groups) {
        shares_of(sched, runs->category, 0, shares);
        runs->tickets[POLICY_FUNCTIONAL] = weigh(sched, shares, false, placing.sums);
    }
    place_best(&placing, line, sched->config->max_functional_jobs);
    MAP_EACH (struct group, group, &placing.groups) {
        double last = group->placed
                          ? ((struct entry *)group->entries.items[group->placed - 1])->tickets[POLICY_FUNCTIONAL]
                          : (double)sched->config->tickets_functional;
        for (; sched->config->max_functional_jobs && group->placed < group->entries.count; group->placed++)
            next_of(group)->tickets[POLICY_FUNCTIONAL] = MIN(group->value, last);
    }
}

void tickets_make_room(struct sched *sched, uint32_t count)
{
    if (count < sched->entry_room)
        return;
    uint32_t room = count + count / 16 + 1;
    sched->entries = xreallocarray(sched->entries, room, sizeof *sched->entries);
    memset(sched->entries + sched->entry_room, 0, (room - sched->entry_room) * sizeof *sched->entries);
    sched->entry_room = room;
}

/* As in Grid Engine, an array counts as that many jobs. All arrays together add no more than MOST_ENTRIES. */
static void add_tasks(struct sched *sched, uint32_t most, uint32_t jobs)
{
    struct entry first = sched->entries[sched->entry_count - 1];
    uint32_t ready = sched->hooks.ready_tasks(first.job, sched->hooks.context);
    uint32_t wanted = MAX(1, MIN(ready, sched->config->max_pending_tasks));
    uint32_t more = MIN(MIN(wanted, most) - 1, MOST_ENTRIES - sched->more_tasks);
    if (wanted > most)
        sched->tasks_counted = most;
    sched->more_tasks += more;
    tickets_make_room(sched, jobs + sched->more_tasks);
    first.waiting = 0;
    for (uint32_t i = 0; i < more; i++)
        sched->entries[sched->entry_count++] = first;
    sched->entries[sched->entry_count - 1].cut_short = 1 + more < wanted;
}

static void list_entries(struct sched *sched, struct vec *line)
{
    uint32_t depth =
        sched->waiting <= MOST_ENTRIES ? MOST_ENTRIES : MAX(1, MOST_ENTRIES / map_count(&sched->categories));
    uint32_t jobs = (uint32_t)MIN(sched->waiting, (size_t)depth * map_count(&sched->categories));
    uint32_t tasks = tasks_to_count(sched);
    tickets_make_room(sched, jobs);
    CATEGORIES_EACH (category, sched) {
        struct sched_job *job = category->first;
        memset(category->last_tickets, 0, sizeof category->last_tickets);
        for (uint32_t i = 0; job && i < depth; i++, job = line_next(job)) {
            job->entry = sched->entry_count & ENTRY_MASK;
            sched->entries[sched->entry_count++] = (struct entry){ job,
                                                                   category,
                                                                   category->holders[HOLDER_USER],
                                                                   category->holders[HOLDER_PROJECT],
                                                                   job->since_usec,
                                                                   job->id,
                                                                   category->request.share,
                                                                   i == 0 ? category->waiting : 0 };
            if (job->is_array)
                add_tasks(sched, tasks, jobs);
        }
    }
    for (uint32_t i = 0; i < sched->entry_count; i++)
        vec_push(line, &sched->entries[i]);
}

/* A policy lines jobs up by the tickets of those before it in the hierarchy; one that is not in it, by age alone. */
static void apply(struct sched *sched, enum policy policy, struct vec *line)
{
    static const char letters[] = "OFS";
    const char *hierarchy = text_or(sched->config->policy_hierarchy, ""), *place = strchr(hierarchy, letters[policy]);
    const bool in_force[POLICY_COUNT] = { sched->has_override_tickets, sched->config->tickets_functional,
                                          sched->config->tickets_share };
    if (!in_force[policy])
        return;
    EACH (struct entry, entry, line) {
        entry->earlier = 0;
        entry->placed = false;
        for (const char *at = hierarchy; place && at < place; at++)
            entry->earlier += entry->tickets[strchr(letters, *at) - letters];
    }
    vec_sort(line, entries_compare);
    for (enum holder_kind kind = 0; kind < HOLDER_KINDS; kind++)
        MAP_EACH (struct holder, holder, &sched->holders[kind])
            holder->placed = 0;
    (policy == POLICY_OVERRIDE     ? by_override
     : policy == POLICY_FUNCTIONAL ? by_function
                                   : tickets_by_shares)(sched, line);
}

static double sum_of(const double tickets[POLICY_COUNT])
{
    return tickets[POLICY_OVERRIDE] + tickets[POLICY_FUNCTIONAL] + tickets[POLICY_SHARE];
}

static void start_over(struct sched *sched)
{
    sched->rankings++;
    sched->entry_count = sched->more_tasks = sched->tasks_counted = 0;
    sched->most_tickets = sched->running_tickets = sched->waiting_tickets = 0;
    for (enum holder_kind kind = 0; kind < HOLDER_KINDS; kind++)
        MAP_EACH (struct holder, holder, &sched->holders[kind])
            read_holder(sched->catalog, kind, holder);
    EACH (struct run_group, runs, &sched->run_groups) {
        memset(runs->tickets, 0, sizeof runs->tickets);
        for (enum holder_kind kind = 0; kind < HOLDER_KINDS; kind++)
            if (runs->category->holders[kind])
                runs->category->holders[kind]->running += runs->count;
    }
}

void tickets_calculate(struct sched *sched)
{
    AUTO(vec_free) struct vec line = { 0 };
    const char *hierarchy = text_or(sched->config->policy_hierarchy, "");
    if (sched->most_tickets == 0 && !tickets_are_in_force(sched))
        return;
    start_over(sched);
    list_entries(sched, &line);
    for (const char *at = hierarchy; *at; at++)
        apply(sched, *at == 'O' ? POLICY_OVERRIDE : *at == 'F' ? POLICY_FUNCTIONAL : POLICY_SHARE, &line);
    for (enum policy policy = 0; policy < POLICY_COUNT; policy++)
        if (!strchr(hierarchy, "OFS"[policy]))
            apply(sched, policy, &line);

    for (const struct entry *entry = sched->entries; entry < sched->entries + sched->entry_count; entry++) {
        if (entry + PREFETCHED_ENTRIES < sched->entries + sched->entry_count)
            __builtin_prefetch(entry[PREFETCHED_ENTRIES].category->last_tickets, 1);
        memcpy(entry->category->last_tickets, entry->tickets, sizeof entry->tickets);
        sched->most_tickets = MAX(sched->most_tickets, sum_of(entry->tickets));
        sched->waiting_tickets += sum_of(entry->tickets);
    }
    EACH (struct run_group, runs, &sched->run_groups) {
        sched->running_tickets += runs->count * sum_of(runs->tickets);
        sched->most_tickets = MAX(sched->most_tickets, sum_of(runs->tickets));
    }
}
