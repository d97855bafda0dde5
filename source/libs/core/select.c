/* Finding jobs by owner and name. */
#include "base/pattern.h"
#include "core/names.h"

#define MOST_TRIES_A_CALL 256
/* With more owners than this, or this part of all jobs, a look at every job is cheaper than the indexes. */
#define MOST_OWNERS 8
#define SCAN_DIVISOR 4

static bool is_literal(const struct selector *selector)
{
    return (selector->has_operators ? pattern_is_literal : wildcard_is_literal)(selector->name);
}

/* NULL for a pattern. */
static const struct job_name *named(const struct selector *selector, const struct owner *owner)
{
    return is_literal(selector) ? name_find(owner, selector->name) : NULL;
}

static uint32_t consider(struct selector *selector, const struct owner *owner)
{
    const struct job_name *name = named(selector, owner);
    uint32_t count = name ? name->jobs.count : owner && !is_literal(selector) ? owner->jobs.count : 0;
    if (count && selector->owners.count <= MOST_OWNERS)
        strv_push(&selector->owners, owner->name);
    return count;
}

/* The length of the plain text with which every match begins. */
static size_t prefix_length(const char *pattern)
{
    return strpbrk(pattern, "()|&! ") ? 0 : strcspn(pattern, "*?[\\");
}

static bool has_name(const struct selector *selector, const struct job *job)
{
    return strncmp(selector->name, job->name, selector->prefix) == 0 &&
           (selector->has_operators ? pattern_match_name(selector->name, job->name)
                                    : wildcard_match(selector->name, job->name));
}

static void begin(const struct core *core, struct selector *selector)
{
    const struct strv *users = selector->users;
    uint64_t count = 0;
    if (users->count == 1 && pattern_is_literal(users->items[0]))
        count = consider(selector, owner_find(core, users->items[0]));
    else
        MAP_EACH (const struct owner, owner, &core->owners)
            count += users->count == 0 || strv_contains(users, owner->name) || pattern_match_any(users, owner->name)
                         ? consider(selector, owner)
                         : 0;
    selector->scans = selector->owners.count > MOST_OWNERS || count * SCAN_DIVISOR > core->jobs.count;
    selector->prefix = prefix_length(selector->name);
    selector->begun = true;
}

static const struct job *next_of_owners(const struct core *core, struct selector *selector)
{
    const struct job *next = NULL;
    EACH (char, user, &selector->owners) {
        const struct owner *owner = owner_find(core, user);
        const struct job_name *name = named(selector, owner);
        const struct job *job =
            name || (owner && !is_literal(selector)) ? members_next(core, owner, name, selector->last) : NULL;
        if (job && (!next || job_id(job) < job_id(next)))
            next = job;
    }
    if (next)
        selector->last = job_id(next);
    return next;
}

const struct job *selector_next(const struct core *core, struct selector *selector)
{
    const struct strv *users = selector->users;
    const char *missed = NULL; /* the jobs of one owner and name share the text, and mostly come in a row */
    if (!selector->begun)
        begin(core, selector);
    for (int tries = 0; tries < MOST_TRIES_A_CALL; tries++) {
        const struct job *job =
            selector->scans ? idmap_next(&core->jobs, &selector->last) : next_of_owners(core, selector);
        selector->done = !job;
        if (!job)
            break;
        if (job->name != missed && has_name(selector, job) &&
            (users->count == 0 || strv_contains(&selector->owners, job_owner(job)) ||
             pattern_match_any(users, job_owner(job))))
            return job;
        missed = job->name;
    }
    return NULL;
}

void selector_clear(struct selector *selector)
{
    strv_free(&selector->owners);
    *selector = (struct selector){ 0 };
}
