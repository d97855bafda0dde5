/* Containment by the process tree alone: rlimits, and polling of /proc. */
#include "../containment.h"

#include <signal.h>

void containment_settle(UNUSED const char *slice, UNUSED uint32_t lacks)
{
}

int containment_open(UNUSED struct shepherd *shepherd, UNUSED struct error *err)
{
    return 0;
}

bool containment_limits_addresses(UNUSED const struct shepherd *shepherd)
{
    return true;
}

int containment_fork(UNUSED struct shepherd *shepherd, pid_t *ret_pid, struct error *err)
{
    *ret_pid = fork();
    return *ret_pid < 0 ? error_errno(err, "can't start the job") : 0;
}

/* The tree takes it in by itself. */
int containment_adopt(UNUSED struct shepherd *shepherd, UNUSED pid_t pid, UNUSED struct error *err)
{
    return 0;
}

/* The samples go by the order. */
int containment_amend(UNUSED struct shepherd *shepherd, UNUSED const struct run_order *before)
{
    return 0;
}

void containment_warn(struct shepherd *shepherd, int number)
{
    if (shepherd->job)
        kill(-shepherd->job, number);
}

void containment_freeze(struct shepherd *shepherd, bool frozen)
{
    tree_signal(&shepherd->tree, frozen ? SIGSTOP : SIGCONT);
}

bool containment_owes_thaw(UNUSED struct shepherd *shepherd)
{
    return false;
}

struct charge containment_sample(struct shepherd *shepherd)
{
    struct usage *usage = &shepherd->report.usage;
    tree_sample(&shepherd->tree, usage);
    return (struct charge){ usage->cpu, usage->vmem, usage->rss, .lacks_others = true };
}

bool containment_finish(struct shepherd *shepherd)
{
    tree_end_job(&shepherd->tree, &shepherd->report.usage);
    return false;
}

bool containment_is_stopping(UNUSED const struct shepherd *shepherd)
{
    return false;
}

void containment_close(UNUSED struct shepherd *shepherd)
{
}

/* The orphans are killed in either containment, and there is nothing else. */
void containment_clean_up(UNUSED struct shepherd *shepherd)
{
}
