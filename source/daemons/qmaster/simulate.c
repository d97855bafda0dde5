/* SIMULATE_EXECDS: a run is in transfer for three seconds, and then lasts as long as its first argument says. */
#include "base/number.h"
#include "run.h"

#define TRANSFER_USEC (3 * USEC_PER_SEC)
#define USUAL_SECONDS 3

static bool ends_earlier(const struct heap_node *a, const struct heap_node *b)
{
    return CONTAINER_OF(a, struct run, simulation)->simulated_end_usec <
           CONTAINER_OF(b, struct run, simulation)->simulated_end_usec;
}

void simulation_plan(struct run *run)
{
    AUTO(job_spec_clear) struct job_spec spec = { 0 };
    job_unpack(run->job, false, &spec);
    run->record.simulated = true;
    run->record.simulated_seconds =
        spec.arguments.count ? (uint32_t)MIN(strtoul(spec.arguments.items[0], NULL, 10), RANGE_MAX) : USUAL_SECONDS;
}

void simulation_update(struct master *master, struct run *run)
{
    master->simulations.before = ends_earlier;
    run->simulated_end_usec = run_wish(run) == WISH_TERMINATE ? 0
                                                              : run->record.start_usec + TRANSFER_USEC +
                                                                    run->record.simulated_seconds * USEC_PER_SEC;
    heap_update(&master->simulations, &run->simulation);
    master_wake(master);
}

bool simulation_is_in_transfer(const struct run *run)
{
    return run->record.simulated && now_usec() < run->record.start_usec + TRANSFER_USEC;
}

bool simulations_end_one(struct master *master, uint64_t now_usec)
{
    struct run *run = heap_first(&master->simulations)
                          ? CONTAINER_OF(heap_first(&master->simulations), struct run, simulation)
                          : NULL;
    if (!run || run->simulated_end_usec > now_usec)
        return false;
    bool killed = run->simulated_end_usec == 0;
    run_end(master, run,
            &(struct run_report){ .start_usec = MIN(now_usec, run->record.start_usec + TRANSFER_USEC),
                                  .end_usec = killed ? now_usec : run->simulated_end_usec,
                                  .failed = killed ? FAILED_AFTER_JOB : FAILED_NOT,
                                  .signal = killed ? SIGKILL : 0,
                                  .exit_status = killed ? 128 + SIGKILL : 0 });
    return true;
}
