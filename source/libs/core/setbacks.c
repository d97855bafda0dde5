#include "core/setbacks.h"

#include "core/output.h"

/* clang-format off */
static const struct field setback_fields[] = {
    MEMBER(1, struct setback, error,       codec_string),
    MEMBER(2, struct setback, error_usec,  codec_u64),
    MEMBER(3, struct setback, tries,       codec_u32),
    MEMBER(4, struct setback, host,        codec_string),
    MEMBER(5, struct setback, resume_usec, codec_u64),
    MEMBER(6, struct setback, reruns,      codec_u32),
    MEMBER(7, struct setback, preempted_by,   codec_string),
    MEMBER(8, struct setback, preempted_usec, codec_u64),
    MEMBER(9, struct setback, preempts_after_usec, codec_u64),
};
/* clang-format on */
DECLARE_OBJECT(setback)
const struct object_type setback_type =
    OBJECT_TYPE("setback", struct setback, setback_fields, KEEPS_UNKNOWN(struct setback));

struct alarm {
    struct heap_node node;
    uint32_t job, task;
    uint64_t usec;
};

static struct spool_key key_of(const struct job *job, uint32_t task)
{
    struct spool_key key = number_key(TABLE_SETBACK, job_id(job));
    spool_key_add_number(&key, task);
    return key;
}

struct setback *setback_find(const struct job *job, uint32_t task)
{
    return job->extras ? map_get_bytes(&job->extras->setbacks, &task, sizeof task) : NULL;
}

struct setback *setback_get(struct job *job, uint32_t task)
{
    struct setback *setback = setback_find(job, task);
    if (!setback) {
        setback = object_new(&setback_type);
        setback->task = task;
        map_put_bytes(&job_extras(job)->setbacks, &task, sizeof task, setback);
    }
    return setback;
}

void setback_save(struct core *core, const struct job *job, const struct setback *setback)
{
    struct spool_key key = key_of(job, setback->task);
    record_put(core, &key, &setback_type, setback);
}

void setback_note_error(struct core *core, struct job *job, uint32_t task, const char *error, uint64_t usec)
{
    struct setback *setback = setback_get(job, task);
    text_replace(&setback->error, error);
    setback->error_usec = usec;
    setback_save(core, job, setback);
}

static void drop(struct core *core, struct job *job, uint32_t task)
{
    AUTO(setback_freep) struct setback *setback = map_remove_bytes(&job->extras->setbacks, &task, sizeof task);
    if (setback) {
        struct spool_key key = key_of(job, task);
        record_remove(core, &key);
    }
}

void setbacks_drop(struct core *core, struct job *job, struct range tasks)
{
    if (!job->extras)
        return;
    if (range_size(tasks) <= map_count(&job->extras->setbacks))
        for (uint32_t task = tasks.first; task <= tasks.last; task += tasks.step)
            drop(core, job, task);
    else
        MAP_EACH (const struct setback, setback, &job->extras->setbacks)
            if (range_contains(tasks, setback->task))
                drop(core, job, setback->task);
}

void refusals_free(struct job_extras *extras)
{
    EACH (struct refusal, refusal, &extras->refusals)
        object_free(&refusal_type, refusal);
    vec_free(&extras->refusals);
    extras->avoids_until_usec = 0;
}

void setbacks_free(struct job_extras *extras)
{
    MAP_EACH (struct setback, setback, &extras->setbacks)
        object_free(&setback_type, setback);
    map_free(&extras->setbacks);
    refusals_free(extras);
}

void setbacks_list_avoided(const struct core *core, const struct job *job, struct strv *out)
{
    const struct job_extras *extras = job->extras;
    if (!extras)
        return;
    if (core->now_usec < extras->avoids_until_usec)
        EACH (struct refusal, refusal, &extras->refusals)
            if (refusal->avoided)
                strv_push(out, refusal->host);
    const struct setback *next =
        map_count(&extras->setbacks) ? setback_find(job, taskset_first_ready(&job->tasks)) : NULL;
    if (next && next->host && core->now_usec < next->resume_usec + OTHER_HOST_FIRST_USEC)
        strv_add(out, next->host);
}

static bool rings_earlier(const struct heap_node *a, const struct heap_node *b)
{
    return CONTAINER_OF(a, struct alarm, node)->usec < CONTAINER_OF(b, struct alarm, node)->usec;
}

void alarm_set(struct core *core, const struct job *job, uint32_t task, uint64_t usec)
{
    struct alarm *alarm = xmalloc(sizeof *alarm);
    *alarm = (struct alarm){ .job = job_id(job), .task = task, .usec = usec };
    core->alarms.before = rings_earlier;
    heap_update(&core->alarms, &alarm->node);
}

bool alarm_take(struct core *core, uint32_t *ret_job, uint32_t *ret_task)
{
    struct heap_node *first = heap_first(&core->alarms);
    if (!first || CONTAINER_OF(first, struct alarm, node)->usec > core->now_usec)
        return false;
    AUTO(freep) struct alarm *alarm = CONTAINER_OF(first, struct alarm, node);
    heap_remove(&core->alarms, first);
    *ret_job = alarm->job;
    *ret_task = alarm->task;
    return true;
}

void alarms_free(struct core *core)
{
    EACH (struct heap_node, node, &core->alarms.nodes)
        free(CONTAINER_OF(node, struct alarm, node));
    heap_free(&core->alarms);
}

int setback_read(const struct spool_key *key, const void *data, size_t size, void *core, struct error *err)
{
    struct job *job = job_find(core, (uint32_t)spool_key_number(key, 1));
    uint32_t task = (uint32_t)spool_key_number(key, NUMBER_KEY_BYTES);
    if (!job || !taskset_find(&job->tasks, task))
        return error_set(err, -EBADMSG, "the error or pause of a task has lost its job");
    struct setback *setback = setback_get(job, task);
    if (object_unpack(&setback_type, setback, data, size, err) < 0)
        return -EBADMSG;
    if (setback->resume_usec) {
        alarm_set(core, job, task, setback->resume_usec);
        alarm_set(core, job, 0, setback->resume_usec + OTHER_HOST_FIRST_USEC);
    }
    return 0;
}
