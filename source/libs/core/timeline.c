#include "core/timeline.h"

#include "core/output.h"
#include "sched/describe.h"

#define KEPT_SECONDS 86400

DECLARE_OBJECT(use_sample)
/* clang-format off */
MESSAGE(use_sample,
    MEMBER(1, struct use_sample, time,    codec_u32),
    MEMBER(2, struct use_sample, used,    codec_double),
    MEMBER(3, struct use_sample, total,   codec_double),
    MEMBER(4, struct use_sample, waiting, codec_double))
/* clang-format on */

static double count_slots(struct core *core)
{
    double total = 0;
    EACH (struct node, node, sched_nodes(core->sched)) {
        uint32_t used = 0;
        EACH (struct instance, instance, node_instances(node))
            used += instance_slot_use(instance).busy;
        total += MAX(sched_node_slots(core->sched, node), used);
    }
    return total;
}

static void drop_sample(struct core *core, size_t place)
{
    struct buf *samples = &core->timeline.samples;
    struct use_sample *sample = (struct use_sample *)samples->data + place;
    record_drop(core, TABLE_TIMELINE, sample->time);
    memmove(sample, sample + 1, samples->size - (place + 1) * sizeof *sample);
    buf_resize(samples, samples->size - sizeof *sample);
}

static void close_minute(struct core *core)
{
    struct timeline_state *line = &core->timeline;
    struct use_sample sample = { line->sum.time, line->sum.used / line->ticks, count_slots(core),
                                 line->sum.waiting / line->ticks };
    const struct use_sample *kept = (struct use_sample *)line->samples.data;
    size_t count = line->samples.size / sizeof sample;
    while (count && kept[count - 1].time >= sample.time) /* after a restart, or the clock was set back */
        drop_sample(core, --count);
    for (; count > 1 && kept[1].time + KEPT_SECONDS <= sample.time; count--)
        drop_sample(core, 0);
    const struct use_sample *last = count ? &kept[count - 1] : NULL;
    if (last && last->used == sample.used && last->total == sample.total && last->waiting == sample.waiting)
        return;
    buf_append(&line->samples, &sample, sizeof sample);
    record_save(core, TABLE_TIMELINE, sample.time, &use_sample_type, &sample);
}

void timeline_tick(struct core *core)
{
    struct timeline_state *line = &core->timeline;
    uint32_t minute = (uint32_t)(core->now_usec / USEC_PER_SEC / 60 * 60);
    if (line->sum.time != minute) {
        if (line->ticks)
            close_minute(core);
        line->sum = (struct use_sample){ minute };
        line->ticks = 0;
    }
    line->sum.used += (double)(core_tally(core)->slots[PHASE_RUNNING] + core_tally(core)->slots[PHASE_SUSPENDED]);
    line->sum.waiting += (double)core_tally(core)->slots[PHASE_PENDING];
    line->ticks++;
}

int timeline_read(UNUSED const struct spool_key *key, const void *data, size_t size, void *core, struct error *err)
{
    struct use_sample sample = { 0 };
    if (object_unpack(&use_sample_type, &sample, data, size, err) < 0)
        return -EBADMSG;
    buf_append(&((struct core *)core)->timeline.samples, &sample, sizeof sample);
    return 0;
}

void core_list_use(struct core *core, struct buf *out)
{
    const struct job_tally *all = core_tally(core);
    struct use_sample present = { (uint32_t)(core->now_usec / USEC_PER_SEC), (double)all->slots[PHASE_RUNNING],
                                  count_slots(core), (double)all->slots[PHASE_PENDING] };
    buf_append(out, core->timeline.samples.data, core->timeline.samples.size);
    buf_append(out, &present, sizeof present);
}
