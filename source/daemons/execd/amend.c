#include "amend.h"

#include "model/amendment.h"
#include "task.h"

#include <sys/resource.h>

void amendment_deliver(struct task *task)
{
    if (task->control && task->amendment.size && !task->has_amendment)
        task->has_amendment = send(event_get_fd(task->control), task->amendment.data, task->amendment.size,
                                   MSG_NOSIGNAL | MSG_DONTWAIT) > 0;
}

void amendment_take(struct execd *execd, const struct run_amendment *amendment)
{
    struct task *task = map_get_bytes(&execd->tasks, &amendment->id, sizeof amendment->id);
    if (!task || task->finished)
        return;
    buf_resize(&task->amendment, 0);
    buf_putc(&task->amendment, EXECD_AMENDS);
    object_pack(&run_amendment_type, amendment, &task->amendment);
    task->has_amendment = false;
    task->amendment_number = amendment->number;
    amendment_deliver(task);
    task_confirm(task);
}

/* It is tried on a limit that is finite by default, and means nothing to execd. */
static bool can_raise_rlimits(void)
{
    struct rlimit present;
    return getrlimit(RLIMIT_MSGQUEUE, &present) == 0 &&
           setrlimit(RLIMIT_MSGQUEUE, &(struct rlimit){ present.rlim_cur, RLIM_INFINITY }) == 0 &&
           setrlimit(RLIMIT_MSGQUEUE, &present) == 0;
}

void amendment_list_fixed_limits(const struct execd *execd, struct strv *out)
{
    const struct execd_params *params = &execd->config->execd;
    if (can_raise_rlimits())
        return;
    strv_split(out, "h_core h_cpu h_data h_fsize h_stack", " ");
    if (!execd->slice || !params->enable_systemd || params->vmem_rlimit)
        strv_push(out, "h_vmem");
}

void amendment_hear(const struct task *task, char news)
{
    if (news == NEWS_RLIMITS_STAY)
        log_warning("job %s: some of its processes keep an old rlimit%s", task->label,
                    can_raise_rlimits() ? "" : "; to raise a hard one takes CAP_SYS_RESOURCE");
    else if (news == NEWS_UNIT_STAYS)
        log_warning("job %s: systemd has refused its new memory limits", task->label);
}
