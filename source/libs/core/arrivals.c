#include "core/arrivals.h"

#include "core/output.h"

#define KIND_SHIFT 32

/* Either tells it from another of its number. Grid Engine gives a job a new submit time when it reschedules a task, and
 * qalter may give it a new name. */
struct trace {
    uint32_t seconds, names;
};
DECLARE_OBJECT(trace)
MESSAGE(trace, MEMBER(1, struct trace, seconds, codec_u32), MEMBER(2, struct trace, names, codec_u32))

static uint32_t seconds_of(uint64_t usec)
{
    return (uint32_t)(usec / USEC_PER_SEC);
}

/* The sum is FNV-1a, and reaches the disk. */
static struct trace trace_of(struct arrival arrival)
{
    AUTO(freep) char *names = xasprintf("%s/%s", text_or(arrival.owner, ""), text_or(arrival.name, ""));
    struct trace trace = { seconds_of(arrival.submitted_usec), 2166136261U };
    for (const char *at = names; *at; at++)
        trace.names = (trace.names ^ (unsigned char)*at) * 16777619U;
    return trace;
}

static void remember(struct core *core, enum arrival_kind kind, uint32_t id, struct trace trace)
{
    free(idmap_get(&core->arrivals[kind], id));
    idmap_set(&core->arrivals[kind], id, memcpy(xmalloc(sizeof trace), &trace, sizeof trace));
}

void arrival_note(struct core *core, struct arrival arrival)
{
    struct trace trace = trace_of(arrival);
    remember(core, arrival.kind, arrival.id, trace);
    record_save(core, TABLE_ARRIVAL, (uint64_t)arrival.kind << KIND_SHIFT | arrival.id, &trace_type, &trace);
}

bool arrival_is_known(const struct core *core, struct arrival arrival)
{
    const struct trace *known = idmap_get(&core->arrivals[arrival.kind], arrival.id);
    return known && (known->seconds == seconds_of(arrival.submitted_usec) ||
                     (arrival.kind == ARRIVAL_JOB && known->names == trace_of(arrival).names));
}

struct job *arrived_job(const struct core *core, uint32_t id)
{
    const struct trace *known = idmap_get(&core->arrivals[ARRIVAL_JOB], id);
    struct job *job = known ? job_find(core, id) : NULL;
    return job && seconds_of(job->submitted_usec) == known->seconds ? job : NULL;
}

bool advance_has_arrived(const struct core *core, const struct reservation *reservation)
{
    return arrival_is_known(core, (struct arrival){ ARRIVAL_ADVANCE, reservation->id, reservation->submitted_usec });
}

int arrival_read(const struct spool_key *key, const void *data, size_t size, void *core, struct error *err)
{
    uint64_t number = spool_key_number(key, 1), kind = number >> KIND_SHIFT;
    uint32_t id = (uint32_t)number;
    struct trace trace = { 0 };
    if (kind > ARRIVAL_ADVANCE || id == 0 || id > RANGE_MAX || object_unpack(&trace_type, &trace, data, size, err) < 0)
        return error_set(err, -EBADMSG, "the note of a job that came from another cluster is damaged");
    remember(core, (enum arrival_kind)kind, id, trace);
    return 0;
}

void arrivals_free(struct core *core)
{
    for (struct idmap *map = core->arrivals; map < core->arrivals + ARRAY_SIZE(core->arrivals); map++) {
        void *trace;
        for (uint32_t id = 0; (trace = idmap_next(map, &id));)
            free(trace);
        idmap_free(map);
    }
}
