#include "core/amend.h"

#include "base/pattern.h"
#include "core/check_values.h"
#include "core/granted.h"
#include "core/output.h"
#include "core/run.h"
#include "core/terms.h"
#include "model/complex.h"
#include "model/implicit.h"
#include "model/job_edit.h"

#define MOST_CHANGES 100 /* of one run, since its record keeps each */
#define RUNS_A_STEP 8
#define CONFIRMATION_USEC (10 * USEC_PER_SEC)
#define LEAST_MEMORY_BYTES (256 * KIB)

struct amendment {
    struct core *core;
    struct run *run;
    struct job_spec spec;
    struct resource_change change;
    struct strv names;      /* of the resources that change */
    const char *raised;     /* one of them */
    const char *keeps_vmem; /* a host where the processes do */
    bool has_limits;
};

static void amendment_free(struct amendment *amendment)
{
    job_spec_clear(&amendment->spec);
    resource_change_clear(&amendment->change);
    strv_free(&amendment->names);
}

/* 0 means no limit only for m_mem_free, and a size without a unit is bytes. */
static bool would_end_it(const struct core *core, const struct centry *centry, double value)
{
    if (centry->type != TYPE_MEMORY)
        return value <= 0;
    return value < LEAST_MEMORY_BYTES && !pattern_match("?_core|?_fsize", centry->name) &&
           (value > 0 || centry != core->memory_complex);
}

static int note_difference(struct amendment *own, size_t list, const char *name, const char *before, const char *after,
                           struct error *err)
{
    const struct centry *centry = catalog_find(&own->core->catalog, KIND_COMPLEX, name);
    if (streq(before, after) || (centry && before && after && centry_is_numeric(centry) &&
                                 request_measure(centry, before) == request_measure(centry, after)))
        return 0;
    bool is_limit = centry && terms_has_limit(own->core, centry);
    bool is_amount = centry && (streq(name, RUN_TIME_COMPLEX) || (centry->consumable && centry->type != TYPE_RSMAP &&
                                                                  centry->relation != RELATION_EXCL));
    if (!is_limit && !is_amount)
        return error_refuse(err, REPLY_AMENDMENT_IMPOSSIBLE, "%s%s", name,
                            task_name(own->run->job, own->run->record.task).text);
    if (is_limit && after && would_end_it(own->core, centry, request_measure(centry, after)))
        return error_refuse(err, REPLY_AMENDMENT_TOO_SMALL, "%s%s%s", name, after,
                            task_name(own->run->job, own->run->record.task).text);
    /* A scope's request takes the place of the general one, so to add or drop it may be a raise. */
    if (is_amount && (request_measure(centry, after) > request_measure(centry, before) || (list && !(before && after))))
        own->raised = centry->name;
    own->has_limits |= is_limit;
    strv_add(&own->names, name);
    if (before)
        strv_push_owned(&own->change.before, xasprintf("%s%s=%s", hard_list_prefixes[list], name, before));
    if (after)
        strv_push_owned(&own->change.after, xasprintf("%s%s=%s", hard_list_prefixes[list], name, after));
    return 0;
}

static int compare_list(struct amendment *own, size_t list, const struct strv *old, const struct strv *new,
                        struct error *err)
{
    AUTO(strv_free) struct strv all = { 0 };
    strv_extend(&all, old);
    strv_extend(&all, new);
    pairs_fold(&all);
    EACH (char, pair, &all) {
        AUTO(freep) char *name = pair_name(pair);
        if (note_difference(own, list, name, pairs_get(old, name), pairs_get(new, name), err) < 0)
            return -EINVAL;
    }
    return 0;
}

/* It starts from what the run has, so an earlier qalter for the next run does not come into force with it. */
static int compose(struct amendment *own, const struct action *action, struct error *err)
{
    const struct catalog *catalog = &own->core->catalog;
    AUTO(job_spec_clear) struct job_spec edited = { 0 };
    spec_unpack(own->run->terms->spec, NULL, &own->spec);
    spec_unpack(own->run->terms->spec, NULL, &edited);
    if (job_options_apply(catalog, &action->changes, &action->edits, &action->spec, &edited, err) < 0 ||
        core_check_all_resources(catalog, &edited.request, &edited, err) < 0)
        return -EINVAL;
    for (size_t i = 0; i < HARD_LISTS; i++) {
        if (compare_list(own, i, request_hard_list(&own->spec.request, i), request_hard_list(&edited.request, i), err) <
            0)
            return -EINVAL;
        strv_move(request_hard_list(&own->spec.request, i), request_hard_list(&edited.request, i));
    }
    return 0;
}

/* Of those with one of the names; with NULL, of all. */
static const char *find_raised_limit(const struct terms *old, const struct terms *new, const struct strv *names)
{
    for (uint32_t i = 0; i < new->hosts.count; i++) {
        EACH (struct run_limit, before, &((const struct host_terms *)old->hosts.items[i])->limits) {
            bool holds = names && !strv_contains(names, before->name);
            EACH (struct run_limit, after, &((const struct host_terms *)new->hosts.items[i])->limits)
                holds |= streq(before->name, after->name) && after->value <= before->value;
            if (!holds)
                return before->name;
        }
    }
    return NULL;
}

/* h_vmem also bounds the sum of a job's processes, so to raise it is of use even where each keeps its rlimit. */
static int check_rlimits(struct amendment *own, const struct terms *terms, const char *name, struct error *err)
{
    const struct run *run = own->run;
    EACH (struct grant, grant, run->state == RUN_ORDERED ? &(struct vec){ 0 } : &run->record.grants) {
        AUTO(strv_free) struct strv fixed = { 0 };
        strv_extend(&fixed, &core_host(own->core, grant->host)->fixed_limits);
        if (streq(find_raised_limit(run->terms, terms, &fixed), "h_vmem"))
            own->keeps_vmem = grant->host;
        strv_remove(&fixed, "h_vmem");
        const char *raised = find_raised_limit(run->terms, terms, &fixed);
        if (raised)
            return error_refuse(err, REPLY_RLIMIT_IS_FIXED, "%s%s%s", raised, name, grant->host);
    }
    return 0;
}

/* A host that is away would end the run at its old limit. */
static int check_hosts(const struct run *run, const char *name, struct error *err)
{
    const struct exec_host *host = run->host;
    const struct part *part;
    if (run->record.simulated || run->state == RUN_ORDERED)
        return 0;
    if (!run->record.amendable)
        return error_refuse(err, REPLY_AMENDMENT_TOO_OLD, "%s", name);
    LIST_FOREACH (part, &run->parts, of_run)
        host = part->host->link ? host : part->host;
    return host->link ? 0 : error_refuse(err, REPLY_ATTACH_HOST_AWAY, "%s%s", name, host->name);
}

static int book(struct amendment *own, const struct identity *who, const struct terms *terms, struct error *err)
{
    struct run *run = own->run;
    struct task_name name = task_name(run->job, run->record.task);
    const char *raised = text_or(own->raised, find_raised_limit(run->terms, terms, NULL));
    AUTO(reason_clear) struct reason lack = { 0 };
    if (raised && !core_is_operator(own->core, who))
        return error_refuse(err, REPLY_AMENDMENT_NEEDS_OPERATOR, "%s%s%s", who->user, raised, name.text);
    if (own->has_limits && (check_hosts(run, name.text, err) < 0 || check_rlimits(own, terms, name.text, err) < 0))
        return -EINVAL;
    if (run->record.changes.count >= MOST_CHANGES)
        lack = reason_make(WAIT_AMEND_TOO_OFTEN, "%u", MOST_CHANGES);
    else if (sched_amend(own->core->sched, run->allocation, &own->spec.request, terms->seconds, raised ? &lack : NULL))
        return 0;
    const char *figures[3] = { "", "", "" };
    for (uint32_t i = 0; i < MIN(lack.arguments.count, ARRAY_SIZE(figures)); i++)
        figures[i] = lack.arguments.items[i];
    error_encode(err, 1, lack.code, "%s%s%s", figures[0], figures[1], figures[2]);
    error_wrap(err, 1, REPLY_AMENDMENT_WITHOUT_ROOM, "%s", name.text);
    return -EINVAL;
}

static void note_in_history(const struct target *target, const struct amendment *own)
{
    AUTO(buf_free) struct buf old = { 0 }, new = { 0 };
    strv_join(&own->change.before, ",", &old);
    strv_join(&own->change.after, ",", &new);
    target_note(target, own->run->job,
                (struct audit_entry){ .action = "altered", .key = "running", .old = old.data, .new = new.data });
}

static int amend_run(const struct target *target, struct run *run, struct error *err)
{
    struct core *core = target->core;
    const struct identity *who = target_who(target);
    struct task_name name = task_name(run->job, run->record.task);
    AUTO(amendment_free) struct amendment own = { core, run };
    if (compose(&own, target->action, err) < 0)
        return -EINVAL;
    if (own.names.count == 0)
        return 0;
    if (run_is_ending(run))
        return error_refuse(err, REPLY_AMENDMENT_TOO_LATE, "%s", name.text);
    struct terms *old = run->terms, *new = terms_amend(core, run, &own.spec, &own.names);
    if (book(&own, who, new, err) < 0) {
        terms_release(core, new);
        return -EINVAL;
    }
    own.change.usec = core->now_usec;
    own.change.by = xasprintf("%s@%s", who->user, who->host);
    own.change.bytes_a_slot = old->bytes_a_slot;
    vec_push(&run->record.changes, object_copy(&resource_change_type, &own.change));
    if (own.has_limits && !run->record.simulated && run->state != RUN_ORDERED)
        run->changes_of_limits = run->record.changes.count;
    granted_note(core, run);
    run->terms = new;
    run->record.terms = new->id;
    terms_release(core, old);
    run_changed(core, run);
    note_in_history(target, &own);
    target_reply(target, 0, REPLY_RUN_AMENDED, "%s", name.text);
    if (own.keeps_vmem)
        target_reply(target, 0, REPLY_RLIMIT_STAYS, "%s%s%s", "h_vmem", name.text, own.keeps_vmem);
    return 0;
}

bool amend_some_runs(struct target *target)
{
    struct amending *own = &target->amending;
    struct error err;
    if (own->stage == AMENDING_NEW)
        target_select(target, true, &own->left);
    own->stage = AMENDING_RUNS;
    for (int count = 0; own->range < own->left.count; count++) {
        struct range *range = &own->left.items[own->range];
        if (count == RUNS_A_STEP)
            return false;
        struct run *run = run_of(target->core, target->job, range->first);
        own->range += (range->first += range->step) > range->last;
        if (run && amend_run(target, run, &err) < 0) {
            reply_error(target->core, target->operation->caller, &err);
            own->is_refused = true;
        }
    }
    return true;
}

enum progress amend_await_hosts(struct target *target)
{
    struct core *core = target->core;
    struct amending *own = &target->amending;
    const struct run *run;
    if (own->stage != AMENDING_AWAITS_HOSTS)
        own->since_usec = core->uptime_usec;
    own->stage = AMENDING_AWAITS_HOSTS;
    LIST_FOREACH (run, &target->job->runs, of_job) {
        if (run->changes_confirmed >= run->changes_of_limits || run_is_ending(run) ||
            !range_contains(target->tasks, run->record.task))
            continue;
        if (core->uptime_usec < own->since_usec + CONFIRMATION_USEC)
            return operation_await_news(core, target->operation);
        target_reply(target, 1, REPLY_AMENDMENT_UNCONFIRMED, "%s%s", task_name(run->job, run->record.task).text,
                     run->host->name);
    }
    return STEP_DONE;
}
