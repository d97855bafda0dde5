#include "counts.h"

#include "sched/demand.h"

static void count_job(const struct core *core, const struct job *job, struct job_tally *tally)
{
    const struct run *run;
    SPANS_EACH(span, &job->tasks)
    {
        uint32_t filters = waiting_filters(job, span->state);
        enum phase phase = filters & SHOW_EQW ? PHASE_ERROR : filters & SHOW_HQW ? PHASE_HELD : PHASE_PENDING;
        int64_t tasks = span->state & TASK_RUNNING ? 0 : (span->last - span->first) / job->tasks.step + 1;
        tally->tasks[phase] += tasks;
        tally->slots[phase] += tasks * sched_job_least_slots(&job->sched);
    }
    LIST_FOREACH (run, &job->runs, of_job) {
        bool runs = core_run_filters(core, run) & SHOW_RUNNING && !run->allocation->suspension; /* t may hide an S */
        enum phase phase = runs ? PHASE_RUNNING : PHASE_SUSPENDED;
        tally->tasks[phase]++;
        tally->slots[phase] += run->allocation->slots;
    }
}

/* `user` is NULL for everybody. */
static void compare(const struct core *core, const char *user, const struct job_tally *kept)
{
    struct job_tally counted = { 0 };
    const struct job *job;
    for (uint32_t id = 0; (job = core_next_job(core, &id));)
        if (!user || streq(user, job_owner(job)))
            count_job(core, job, &counted);
    for (enum phase phase = 0; phase < PRESENT_PHASES; phase++)
        EXPECT(kept->tasks[phase] == counted.tasks[phase] && kept->slots[phase] == counted.slots[phase],
               "%s has %ld tasks with %ld slots %s, and not %ld with %ld", text_or(user, "the cluster"),
               counted.tasks[phase], counted.slots[phase], phase_names[phase], kept->tasks[phase], kept->slots[phase]);
}

static enum demand_cause judge_by_number(const struct job *job, UNUSED void *context)
{
    return DEMAND_FULL + job_id(job) % 3;
}

void counts_check(struct core *core)
{
    struct job_tally sums[2] = { 0 };
    int64_t waiting = 0;
    sched_instances(core_sched(core));
    compare(core, NULL, core_tally(core));
    MAP_EACH (const struct job_tally, tally, core_tallies(core, TALLY_USER))
        compare(core, tally->name, tally);
    for (enum tally_kind kind = TALLY_PROJECT; kind <= TALLY_QUEUE; kind++) {
        MAP_EACH (const struct job_tally, tally, core_tallies(core, kind)) {
            for (enum phase phase = 0; phase < PRESENT_PHASES; phase++) {
                sums[kind - TALLY_PROJECT].tasks[phase] += tally->tasks[phase];
                sums[kind - TALLY_PROJECT].slots[phase] += tally->slots[phase];
            }
        }
        compare(core, NULL, &sums[kind - TALLY_PROJECT]);
    }
    core_judge_cohort(core, judge_by_number, NULL);
    for (enum demand_cause cause = 0; cause < DEMAND_CAUSES; cause++) {
        EXPECT(core_demand(core)[cause].tasks >= 0, "fewer than no tasks wait for the cause %u", cause);
        waiting += core_demand(core)[cause].tasks;
    }
    const int64_t *tasks = core_tally(core)->tasks;
    EXPECT(waiting == tasks[PHASE_PENDING] + tasks[PHASE_HELD] + tasks[PHASE_ERROR], "%ld tasks have a cause", waiting);
}
