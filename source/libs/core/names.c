#include "core/names.h"

#include "core/output.h"

/* The names that no job has. Successes are harmless to forget, and cannot push failures out; nor can other users. */
#define KEEP_USEC (30 * (86400 * USEC_PER_SEC))
#define MOST_SUCCESSFUL_NAMES 100000
#define MOST_FAILED_NAMES_AN_OWNER 10000
#define HOUR_USEC (3600 * USEC_PER_SEC)

/* clang-format off */
DECLARE_OBJECT(batch)
MESSAGE(batch,
    MEMBER(1, struct batch, first_job,  codec_u32),
    MEMBER(2, struct batch, failed_job, codec_u32),
    MEMBER(3, struct batch, closed,     codec_bool),
    MEMBER(4, struct batch, used_usec,  codec_u64),
    MEMBER(5, struct batch, first_unwaited, codec_u32),
    MEMBER(6, struct batch, waited,     codec_bool))
/* clang-format on */

static struct job_name *name_of(const struct job *job)
{
    return CONTAINER_OF(job->name, struct job_name, text);
}

struct owner *owner_find(const struct core *core, const char *name)
{
    return map_get(&core->owners, name);
}

struct job_name *name_find(const struct owner *owner, const char *text)
{
    return owner ? map_get(&owner->names, text) : NULL;
}

uint32_t owner_job_count(const struct core *core, const char *name)
{
    const struct owner *owner = owner_find(core, name);
    return owner ? owner->jobs.count : 0;
}

static void outdate(struct core *core, struct owner *owner)
{
    owner->version[0] = owner->version[1] = ++core->last_version;
}

static struct job_name *name_new(struct core *core, const char *user, const char *text)
{
    struct owner *owner = owner_find(core, user);
    if (!owner) {
        map_put(&core->owners, user, owner = xcalloc(1, sizeof *owner));
        owner->name = xstrdup(user);
        TAILQ_INIT(&owner->failed_names);
        outdate(core, owner);
    }
    struct job_name *name = xcalloc(1, sizeof *name + strlen(text) + 1);
    memcpy(name->text, text, strlen(text) + 1);
    name->owner = owner;
    name->place = owner->gaps.count ? owner->gaps.items[--owner->gaps.count] : owner->place_count++;
    if (name->place + 1 == owner->place_count && (name->place & (name->place - 1)) == 0)
        owner->places = xreallocarray(owner->places, 2 * (size_t)owner->place_count, sizeof(void *));
    owner->places[name->place] = name;
    map_put(&owner->names, text, name);
    return name;
}

static struct spool_key key_of(const struct job_name *name)
{
    struct spool_key key;
    spool_key_init(&key, TABLE_BATCH);
    spool_key_add(&key, name->owner->name, strlen(name->owner->name) + 1);
    spool_key_add(&key, name->text, strlen(name->text));
    return key;
}

static void touch(struct core *core, struct job_name *name)
{
    if (!name->changed)
        vec_push(&core->changed_names, name);
    name->changed = true;
}

static void owner_free(struct owner *owner)
{
    ids_free(&owner->jobs.ids);
    ids_free(&owner->gaps);
    map_free(&owner->names);
    free(owner->places);
    free(owner->name);
    free(owner);
}

/* It is in no list of idle names. */
static void forget(struct core *core, struct job_name *name)
{
    struct owner *owner = name->owner;
    if (name->spooled) {
        struct spool_key key = key_of(name);
        record_remove(core, &key);
    }
    map_remove(&owner->names, name->text);
    owner->places[name->place] = NULL;
    ids_push(&owner->gaps, name->place);
    name->forgotten = true;
    touch(core, name); /* the flush frees it */
}

static void set_idle(struct core *core, struct job_name *name, bool idle)
{
    bool failed = name->batch.failed_job != 0;
    struct idle_names *list = failed ? &name->owner->failed_names : &core->successful_names;
    uint32_t *count = failed ? &name->owner->failed_name_count : &core->successful_name_count;
    if (idle)
        TAILQ_INSERT_TAIL(list, name, idle);
    else
        TAILQ_REMOVE(list, name, idle);
    *count += idle ? 1 : -1U;
}

static void expire(struct core *core, struct idle_names *list, const uint32_t *count, uint32_t most)
{
    for (struct job_name *oldest;
         (oldest = TAILQ_FIRST(list)) && (*count > most || oldest->batch.used_usec + KEEP_USEC < core->now_usec);) {
        set_idle(core, oldest, false);
        forget(core, oldest);
    }
}

static void expire_idle(struct core *core, struct owner *owner)
{
    expire(core, &core->successful_names, &core->successful_name_count, MOST_SUCCESSFUL_NAMES);
    expire(core, &owner->failed_names, &owner->failed_name_count, MOST_FAILED_NAMES_AN_OWNER);
}

static bool is_member(const struct job *job, const struct owner *owner, const struct job_name *name)
{
    return job && job->name && (name ? job->name == name->text : name_of(job)->owner == owner);
}

/* The job is no member any more. Its id stays until half are like it, or a long list would be moved for each. */
static void members_drop(const struct core *core, struct members *members, const struct owner *owner,
                         const struct job_name *name)
{
    uint32_t kept = 0;
    if (--members->count > members->ids.count / 2)
        return;
    for (uint32_t i = 0; members->count && i < members->ids.count; i++)
        if (is_member(job_find(core, members->ids.items[i]), owner, name))
            members->ids.items[kept++] = members->ids.items[i];
    members->ids.count = kept;
    if (kept == 0)
        ids_free(&members->ids);
}

static void members_add(struct members *members, uint32_t id)
{
    ids_add(&members->ids, id);
    members->count++;
}

struct job *members_next(const struct core *core, const struct owner *owner, const struct job_name *name, uint32_t last)
{
    const struct ids *ids = name ? &name->jobs.ids : &owner->jobs.ids;
    for (uint32_t i = ids_lower_bound(ids, last + 1); i < ids->count; i++) {
        struct job *job = job_find(core, ids->items[i]);
        if (is_member(job, owner, name))
            return job;
    }
    return NULL;
}

static struct job_name *take_name(struct core *core, struct job *job, const char *text, bool is_loaded)
{
    struct job_name *name = name_find(owner_find(core, job_owner(job)), text);
    if (!name)
        name = name_new(core, job_owner(job), text);
    else if (name->jobs.count == 0 && !is_loaded)
        set_idle(core, name, false);
    struct batch *batch = &name->batch;
    if (is_loaded ? !name->spooled && !batch->first_job
                  : batch->closed || !batch->first_job || job_id(job) < batch->first_job) {
        batch->failed_job = batch->closed ? 0 : batch->failed_job;
        batch->closed = false;
        batch->first_job = job_id(job);
        if (name->spooled)
            touch(core, name);
    }
    if (!is_loaded && (batch->waited || job_id(job) < batch->first_unwaited)) {
        batch->first_unwaited = job_id(job);
        batch->waited = false;
        touch(core, name);
    }
    members_add(&name->jobs, job_id(job));
    job->name = name->text;
    return name;
}

void name_join(struct core *core, struct job *job, const char *text, bool is_loaded)
{
    struct owner *owner = take_name(core, job, text, is_loaded)->owner;
    const struct ids *ids = &owner->jobs.ids;
    if (job_id(job) <= owner->highest_job)
        outdate(core, owner);
    owner->highest_job = MAX(job_id(job), ids->count ? ids->items[ids->count - 1] : 0);
    members_add(&owner->jobs, job_id(job));
}

static void give_up_name(struct core *core, struct job_name *name)
{
    struct owner *owner = name->owner;
    members_drop(core, &name->jobs, owner, name);
    if (name->jobs.count)
        return;
    if (!name->batch.used_usec) { /* its jobs were all renamed */
        forget(core, name);
        return;
    }
    set_idle(core, name, true);
    expire_idle(core, owner);
}

void name_change(struct core *core, struct job *job, const char *text)
{
    struct job_name *old = name_of(job);
    if (streq(text, old->text))
        return;
    outdate(core, take_name(core, job, text, false)->owner);
    give_up_name(core, old);
}

void name_leave(struct core *core, struct job *job)
{
    struct job_name *name = name_of(job);
    struct owner *owner = name->owner;
    struct batch *batch = &name->batch;
    bool spoils = job->has_failed && !batch->failed_job && job_id(job) >= batch->first_job;
    if (spoils)
        batch->failed_job = job_id(job);
    if (spoils || batch->used_usec + HOUR_USEC < core->now_usec) {
        batch->used_usec = core->now_usec;
        touch(core, name);
    }
    if (job->has_failed && job->extras)
        owner->version[1] = ++core->last_version;
    job->name = NULL;
    members_drop(core, &owner->jobs, owner, NULL);
    give_up_name(core, name);
}

void name_close_batch(struct core *core, struct job_name *name)
{
    if (!name->batch.closed)
        touch(core, name);
    name->batch.closed = true;
}

static void set_waited(struct core *core, const char *user, const char *text, bool waited)
{
    struct job_name *name = name_find(owner_find(core, user), text);
    if (!name || name->batch.waited == waited)
        return;
    name->batch.waited = waited;
    touch(core, name);
}

void core_note_waited(struct core *core, const char *user, const char *name)
{
    set_waited(core, user, name, true);
}

void name_stay_unwaited(struct core *core, const char *user, const char *text)
{
    set_waited(core, user, text, false);
}

/* A batch knows the first of its jobs to fail, so any other has ended later, and is kept too. */
void name_forgive(struct core *core, const struct finished_job *job)
{
    struct job_name *name = job && job->rerun_as ? name_find(owner_find(core, job->owner), finished_name(job)) : NULL;
    if (!name || name->batch.failed_job != job->id)
        return;
    const struct finished_job *next = STAILQ_NEXT(job, link);
    while (next && !(next->has_failed && !next->rerun_as && next->id >= name->batch.first_job &&
                     streq(next->owner, job->owner) && streq(finished_name(next), name->text)))
        next = STAILQ_NEXT(next, link);
    if (name->jobs.count == 0)
        set_idle(core, name, false);
    name->batch.failed_job = next ? next->id : 0;
    if (name->jobs.count == 0)
        set_idle(core, name, true);
    outdate(core, name->owner);
    touch(core, name);
}

void names_flush(struct core *core)
{
    EACH (struct job_name, name, &core->changed_names) {
        if (name->forgotten) {
            free(name);
            continue;
        }
        struct spool_key key = key_of(name);
        record_put(core, &key, &batch_type, &name->batch);
        name->spooled = true;
        name->changed = false;
    }
    vec_free(&core->changed_names);
}

int batch_read(const struct spool_key *key, const void *data, size_t size, void *core, struct error *err)
{
    const char *user = (const char *)key->bytes + 1;
    size_t length = strnlen(user, key->size - 1);
    struct batch batch = { 0 };
    if (length + 2 >= key->size || memchr(user + length + 1, '\0', key->size - length - 2) ||
        object_unpack(&batch_type, &batch, data, size, err) < 0)
        return error_set(err, -EBADMSG, "the record of a job name is damaged");
    AUTO(freep) char *text = xstrndup(user + length + 1, key->size - length - 2);
    struct job_name *name = name_new(core, user, text);
    name->batch = batch;
    name->spooled = true;
    return 0;
}

static int compare_ages(const void *a, const void *b)
{
    uint64_t x = (*(struct job_name *const *)a)->batch.used_usec, y = (*(struct job_name *const *)b)->batch.used_usec;
    return (x > y) - (x < y);
}

void names_loaded(struct core *core)
{
    AUTO(vec_free) struct vec idle = { 0 };
    MAP_EACH (struct owner, owner, &core->owners)
        MAP_EACH (struct job_name, name, &owner->names)
            if (name->jobs.count == 0)
                vec_push(&idle, name);
    vec_sort(&idle, compare_ages);
    EACH (struct job_name, name, &idle)
        set_idle(core, name, true);
}

void names_expire(struct core *core)
{
    MAP_EACH (struct owner, owner, &core->owners) {
        expire_idle(core, owner);
        if (map_count(&owner->names) == 0)
            owner_free(map_remove(&core->owners, owner->name));
    }
}

void names_free(struct core *core)
{
    names_flush(core);
    MAP_EACH (struct owner, owner, &core->owners) {
        MAP_EACH (struct job_name, name, &owner->names) {
            ids_free(&name->jobs.ids);
            free(name);
        }
        owner_free(owner);
    }
    map_free(&core->owners);
}
