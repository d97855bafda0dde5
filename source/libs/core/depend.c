#include "core/depend.h"

#include "core/array_holds.h"
#include "core/job.h"
#include "core/links.h"
#include "core/names.h"
#include "core/output.h"
#include "core/setbacks.h"
#include "core/verdicts.h"

/* So few are named one by one. */
#define MOST_WITHOUT_BARRIER 4
#define SUCCESSORS_A_STEP 64

/* clang-format off */
DECLARE_OBJECT(links)
MESSAGE(links,
    MEMBER(1, struct links, predecessors, codec_ids),
    MEMBER(2, struct links, required,     codec_ids),
    MEMBER(3, struct links, failed,       codec_u32),
    MEMBER(4, struct links, arrays,       codec_ids))
/* clang-format on */

/* A failure is passed on long before its verdict is forgotten. A job that was lost with its record has not succeeded.
 */
static uint32_t failure_of(const struct core *core, uint32_t id)
{
    if (id & BARRIER_BIT)
        return barrier_find(core, id) ? barrier_find(core, id)->links.failed : 0;
    enum verdict verdict = job_find(core, id) ? VERDICT_SUCCESS : verdict_of(core, id);
    return verdict == VERDICT_FAILURE || verdict == VERDICT_UNKNOWN ? id : 0;
}

static void barrier_save(struct core *core, const struct barrier *barrier)
{
    record_save(core, TABLE_BARRIER, barrier->id & RANGE_MAX, &links_type, &barrier->links);
}

/* Only the last of a list is looked at, so each end costs the same however long the list is. */
static void trim(const struct core *core, struct links *links)
{
    while (links->predecessors.count && link_is_gone(core, links->predecessors.items[links->predecessors.count - 1]))
        links->predecessors.count--;
    for (; links->required.count; links->required.count--) {
        uint32_t last = links->required.items[links->required.count - 1];
        links->failed = links->failed ? links->failed : failure_of(core, last);
        if (!link_is_gone(core, last))
            break;
    }
    for (; links->fallible.count; links->fallible.count--) {
        uint32_t last = links->fallible.items[links->fallible.count - 1];
        links->awaits_failure &= !failure_of(core, last);
        if (!link_is_gone(core, last))
            break;
    }
}

/* Draws the consequences of a change to its links. */
static void review(struct core *core, uint32_t id, bool had_failed)
{
    struct links *links = links_of(core, id);
    struct barrier *barrier = barrier_find(core, id);
    bool awaited_failure = links->awaits_failure;
    trim(core, links);
    bool fails = links->failed && !had_failed;
    if (!barrier && (fails || awaited_failure != links->awaits_failure))
        job_touch(core, job_find(core, id));
    if (!barrier) {
        if (job_is_doomed(job_find(core, id)) && !had_failed)
            ids_push(&core->doomed_jobs, id);
        job_reconsider(core, job_find(core, id));
    } else if (!barrier->over && links->arrays.count == 0) {
        if (fails) {
            barrier_save(core, barrier);
            notice_post(core, id, links->failed, &links->successors, false);
        }
        if (links->predecessors.count + links->required.count == 0)
            barrier_end(core, barrier);
    }
}

static void tell(struct core *core, const struct notice *notice, uint32_t id)
{
    struct links *links = links_of(core, id);
    if (!links)
        return;
    bool had_failed = links->failed;
    if (!had_failed && ids_contain(&links->required, notice->cause))
        links->failed = notice->failed;
    if (notice->failed && links->awaits_failure && ids_contain(&links->fallible, notice->cause)) {
        links->awaits_failure = false;
        job_touch(core, job_find(core, id));
    }
    review(core, id, had_failed);
}

static void stop_waiting(struct core *core, struct links *links)
{
    for (enum dependency_kind kind = 0; kind < DEPENDENCY_KINDS; kind++)
        links_empty(core, links_list(links, kind));
}

bool depend_work(struct core *core)
{
    struct notice *notice = TAILQ_FIRST(&core->notices);
    if (!notice)
        return false;
    for (int count = 0; count < SUCCESSORS_A_STEP && notice->told < notice->successors.count; count++)
        tell(core, notice, notice->successors.items[notice->told++]);
    if (notice->told < notice->successors.count)
        return true;
    if (notice->drops_barrier) {
        struct barrier *barrier = barrier_find(core, notice->cause);
        stop_waiting(core, &barrier->links);
        record_drop(core, TABLE_BARRIER, barrier->id & RANGE_MAX);
        barrier_free(core, barrier);
    }
    notice_free(core, notice);
    return true;
}

void depend_job_ended(struct core *core, struct job *job)
{
    struct links *links = job->extras ? &job->extras->links : NULL;
    if (!links)
        return;
    stop_waiting(core, links);
    if (links->successors.count)
        notice_post(core, job_id(job), job->has_failed ? job_id(job) : 0, &links->successors, false);
}

/* Those that wait no more are dropped whenever the list has doubled. */
static void add_successor(struct core *core, uint32_t id, uint32_t successor)
{
    struct barrier *barrier = barrier_find(core, id);
    struct links *links = barrier ? &barrier->links : &job_extras(job_find(core, id))->links;
    struct ids *list = &links->successors;
    uint32_t kept = 0;
    if (barrier)
        barrier->waiters++;
    if (list->count >= SUCCESSORS_A_STEP + 2 * links->successors_checked) {
        ids_sort(list);
        for (uint32_t i = 0; i < list->count; i++)
            if (link_awaits_end(core, list->items[i], id))
                list->items[kept++] = list->items[i];
        list->count = links->successors_checked = kept;
    }
    ids_push(list, successor);
}

static void link_list(struct core *core, uint32_t id, struct links *links, enum dependency_kind kind)
{
    struct ids *list = links_list(links, kind);
    uint32_t kept = 0;
    ids_sort(list);
    for (uint32_t i = 0; i < list->count; i++) {
        if (kind == AFTER_SUCCESS && !links->failed)
            links->failed = failure_of(core, list->items[i]);
        if (kind == AFTER_FAILURE && failure_of(core, list->items[i]))
            links->awaits_failure = false;
        if (list->items[i] != id && !link_is_gone(core, list->items[i]))
            list->items[kept++] = list->items[i];
    }
    list->count = kept;
    for (uint32_t i = 0; i < kept; i++)
        add_successor(core, list->items[i], id);
}

struct gathering *gathering_open(struct core *core, struct dependencies *dependencies, enum dependency_kind kind,
                                 const struct job_spec *spec, const char *reference, uint32_t left_out)
{
    const char *owner = spec->request.owner.user;
    const char *tasks = kind == AFTER_TASKS ? text_or(spec->array, text_or(spec->tasks, ""))
                                            : ""; /* the base's were checked against them */
    const struct owner *known = owner_find(core, owner);
    struct gathering *gathering = xmalloc(sizeof *gathering);
    *gathering = (struct gathering){
        kind, xasprintf("%d/%u/%s/%zu/%s/%s", barrier_kind(kind), left_out, tasks, strlen(owner), owner, reference),
        left_out, .version = known ? known->version[dependency_has_batches(kind)] : 0
    };
    struct barrier *base = map_get(&core->chains, gathering->key);
    if (base && !base->over && base->version == gathering->version) {
        base->waiters++;
        gathering->base = base->id;
        gathering->last = base->last;
    }
    vec_push(&dependencies->gatherings, gathering);
    return gathering;
}

void dependencies_free(struct core *core, struct dependencies *dependencies)
{
    EACH (struct gathering, gathering, &dependencies->gatherings) {
        barrier_release(core, gathering->base);
        ids_free(&gathering->members);
        strv_free(&gathering->names);
        free(gathering->key);
        free(gathering);
    }
    vec_free(&dependencies->gatherings);
    for (enum dependency_kind kind = 0; kind < DEPENDENCY_KINDS; kind++)
        ids_free(&dependencies->jobs[kind]);
}

/* Adds what stands for it to the list. */
static void condense(struct core *core, const struct gathering *gathering, struct ids *list)
{
    enum dependency_kind kind = barrier_kind(gathering->kind);
    if (kind == AFTER_TASK_SUCCESS || gathering->members.count <= (gathering->base ? 0 : MOST_WITHOUT_BARRIER)) {
        ids_extend(list, &gathering->members);
        if (gathering->base)
            ids_push(list, gathering->base);
        return;
    }
    do
        core->last.barrier = core->last.barrier % RANGE_MAX + 1;
    while (idmap_get(&core->barriers, core->last.barrier));
    struct barrier *barrier = barrier_new(core, core->last.barrier);
    struct links *links = &barrier->links;
    struct ids *own = links_list(links, kind);
    ids_extend(own, &gathering->members);
    if (gathering->base)
        ids_push(own, gathering->base);
    if (kind == AFTER_TASKS)
        array_holds_link(core, barrier->id);
    else
        link_list(core, barrier->id, links, kind);
    barrier->key = xstrdup(gathering->key);
    barrier->last = gathering->last;
    barrier->version = gathering->version;
    map_put(&core->chains, barrier->key, barrier);
    barrier_save(core, barrier);
    review(core, barrier->id, links->failed);
    ids_push(list, barrier->id);
}

void depend_close_batches(struct core *core, const char *user, struct dependencies *dependencies)
{
    const struct owner *owner = dependencies->gatherings.count ? owner_find(core, user) : NULL;
    EACH (struct gathering, gathering, &dependencies->gatherings) {
        uint32_t *failed = &dependencies->failed[gathering->kind];
        EACH (char, text, &gathering->names) {
            struct job_name *name = name_find(owner, text);
            if (name) {
                *failed = *failed ? *failed : name->batch.failed_job;
                name_close_batch(core, name);
            }
        }
    }
}

void depend_attach(struct core *core, struct job *job, struct dependencies *dependencies)
{
    bool has_any = job->extras || dependencies->failed[AFTER_SUCCESS] || dependencies->names_fallible;
    EACH (struct gathering, gathering, &dependencies->gatherings)
        condense(core, gathering, &dependencies->jobs[gathering->kind]);
    for (enum dependency_kind kind = 0; kind < DEPENDENCY_KINDS; kind++)
        has_any |= dependencies->jobs[kind].count > 0;
    if (!has_any)
        return;
    struct links *links = &job_extras(job)->links;
    if (dependencies->changes[AFTER_SUCCESS])
        links->failed = dependencies->failed[AFTER_SUCCESS];
    if (dependencies->changes[AFTER_FAILURE])
        links->awaits_failure = dependencies->names_fallible && !dependencies->failed[AFTER_FAILURE];
    for (enum dependency_kind kind = AFTER_JOBS; kind <= AFTER_FAILURE; kind++) {
        struct ids *list = links_list(links, kind), old = *list;
        if (!dependencies->changes[kind])
            continue;
        *list = (struct ids){ 0 };
        ids_extend(list, &dependencies->jobs[kind]);
        link_list(core, job_id(job), links, kind);
        links_empty(core, &old);
    }
    for (enum dependency_kind kind = AFTER_TASKS; kind <= AFTER_TASK_SUCCESS; kind++)
        if (dependencies->changes[kind])
            array_holds_replace(core, job, kind, &dependencies->jobs[kind]);
    review(core, job_id(job), false);
}

int barrier_read(const struct spool_key *key, const void *data, size_t size, void *core, struct error *err)
{
    AUTO(links_clear) struct links links = { 0 };
    uint64_t number = spool_key_number(key, 1);
    if (number == 0 || number > RANGE_MAX || barrier_find(core, (uint32_t)number | BARRIER_BIT) ||
        object_unpack(&links_type, &links, data, size, err) < 0)
        return error_set(err, -EBADMSG, "a list of jobs that others wait for is damaged");
    barrier_new(core, (uint32_t)number)->links = links;
    links = (struct links){ 0 };
    return 0;
}

static void link_all(struct core *core, uint32_t id, struct links *links)
{
    array_holds_link(core, id);
    for (enum dependency_kind kind = AFTER_JOBS; kind <= AFTER_FAILURE; kind++)
        link_list(core, id, links, kind);
    if (links->failed_arrays.count)
        ids_push(&core->doomed_jobs, id);
}

void depend_loaded(struct core *core)
{
    struct barrier *barrier;
    struct job *job;
    for (uint32_t number = 0; (barrier = idmap_next(&core->barriers, &number));)
        link_all(core, barrier->id, &barrier->links);
    for (uint32_t id = 0; (job = idmap_next(&core->jobs, &id));) {
        if (job->extras) {
            link_all(core, id, &job->extras->links);
            review(core, id, false);
        }
    }
    for (uint32_t number = 0; (barrier = idmap_next(&core->barriers, &number));) {
        review(core, barrier->id, false);
        if (barrier->waiters == 0)
            barrier_end(core, barrier);
    }
}

void depend_free(struct core *core)
{
    struct barrier *barrier;
    for (uint32_t number = 0; (barrier = idmap_next(&core->barriers, &number));)
        barrier_free(core, barrier);
    while (!TAILQ_EMPTY(&core->notices))
        notice_free(core, TAILQ_FIRST(&core->notices));
    idmap_free(&core->barriers);
    ids_free(&core->doomed_jobs);
}
