/* What a name stands for in qwait and qresub -failed. */
#include "base/pattern.h"
#include "core/names.h"

#define MOST_TRIES_A_CALL 256

void roundup_begin(struct roundup *roundup, const char *user, const char *name)
{
    *roundup = (struct roundup){ .selector = { &roundup->users, name } };
    strv_push(&roundup->users, user);
}

static uint32_t next_finished(const struct core *core, struct roundup *roundup)
{
    const char *user = roundup->users.items[0], *wanted = roundup->selector.name;
    const struct owner *owner = owner_find(core, user);
    const struct job_name *only = wildcard_is_literal(wanted) ? name_find(owner, wanted) : NULL;
    if (only && only->batch.first_unwaited > roundup->last)
        roundup->last = only->batch.first_unwaited - 1;
    for (int tries = 0; tries < MOST_TRIES_A_CALL; tries++) {
        const struct finished_job *job = core_next_finished(core, &roundup->last);
        if ((roundup->done = !job))
            break;
        if (!streq(job->owner, user) ||
            !(only ? streq(only->text, finished_name(job)) : wildcard_match(wanted, finished_name(job))))
            continue;
        const struct job_name *name = name_find(owner, finished_name(job));
        if (!name || job->id >= name->batch.first_unwaited)
            return job->id;
    }
    return 0;
}

/* The present ones come first, so that a job that ends meanwhile is not missed. */
uint32_t roundup_next(const struct core *core, struct roundup *roundup)
{
    if (roundup->selector.done)
        return next_finished(core, roundup);
    const struct job *job = selector_next(core, &roundup->selector);
    return job && streq(job_owner(job), roundup->users.items[0]) ? job_id(job) : 0;
}

void roundup_clear(struct roundup *roundup)
{
    selector_clear(&roundup->selector);
    strv_free(&roundup->users);
    *roundup = (struct roundup){ 0 };
}
