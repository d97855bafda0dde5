#include "tasks.h"

#include "amend.h"
#include "clients.h"
#include "letters.h"
#include "orders.h"

#include <poll.h>

static void let_go(struct task *task)
{
    if (task->finished || task->has_go || !task->handshake || task->role != ROLE_MASTER || task->wish == WISH_TERMINATE)
        return;
    task->has_go = true;
    letters_follow(task);
    task_tell(task, WISH_GO);
}

static void change_wish(struct task *task, enum run_wish wish)
{
    if (task->wish == WISH_TERMINATE || (task->finished && wish != WISH_TERMINATE))
        return;
    task->wish = wish;
    letters_follow(task);
    task_tell(task, (char)wish);
    task_confirm(task);
    if (!task->name && !task->finished)
        orders_review(task->execd);
}

void task_control(struct execd *execd, const struct run_control *control)
{
    struct task *task = map_get_bytes(&execd->tasks, &control->id, sizeof control->id);
    if (control->id == RUN_ID_NONE && control->wish == WISH_FORGET)
        clients_hear_echo(execd);
    if (!task || control->wish > WISH_GO)
        return;
    if (control->wish == WISH_GO) {
        let_go(task);
    } else if (control->wish != WISH_FORGET) {
        change_wish(task, control->wish);
    } else if (task->finished) {
        letters_close(task);
        task_forget(task);
    }
}

void tasks_terminate_all(struct execd *execd)
{
    MAP_EACH (struct task, task, &execd->tasks) {
        if (task->finished)
            continue;
        if (!task->moves_at_shutdown)
            task_tell(task, EXECD_STOPS);
        task_control(execd,
                     &(struct run_control){ task->report.id, task->moves_at_shutdown ? WISH_MIGRATE : WISH_TERMINATE });
    }
}

void tasks_migrate(struct execd *execd)
{
    MAP_EACH (struct task, task, &execd->tasks)
        if (task->moves_at_shutdown)
            task_control(execd, &(struct run_control){ task->report.id, WISH_MIGRATE });
}

void tasks_await_terminated(struct execd *execd)
{
    uint64_t end = monotonic_usec() + 10 * USEC_PER_SEC;
    MAP_EACH (struct task, task, &execd->tasks) {
        uint64_t now = monotonic_usec();
        if (task->control && task->wish == WISH_TERMINATE && now < end) /* without events, this waits for the hang-up */
            poll(&(struct pollfd){ .fd = event_get_fd(task->control) }, 1, (int)((end - now) / 1000));
    }
}

void tasks_report(const struct execd *execd, bool registering, struct vec *out)
{
    MAP_EACH (struct task, task, &execd->tasks) {
        amendment_deliver(task); /* in case its shepherd was too far behind to take it */
        struct run_report *report = xmalloc(sizeof *report);
        *report = (struct run_report){ .id = task->report.id, .usage = task->report.usage, .port = task->report.port };
        report->unbound = task->report.unbound;
        report->has_stopped = task->has_stopped && task->wish == WISH_SUSPEND;
        report->changes = task->has_amendment || !task->control ? task->amendment_number : 0;
        if (task->cpus.count)
            report->binding = topology_describe(&execd->topology, &task->cpus);
        report->name = registering ? xstrdup(text_or(task->name, task->label)) : NULL;
        EACH (struct map_grant, grant, registering ? &task->map_grants : &(struct vec){ 0 })
            vec_push(&report->map_grants, object_copy(&map_grant_type, grant));
        vec_push(out, report);
    }
}

void tasks_repeat(struct execd *execd)
{
    MAP_EACH (struct task, task, &execd->tasks) {
        task_say_ready(task);
        if (task->finished)
            execd_send(execd, MSG_RESULT, &task->report);
    }
    clients_follow_link(execd);
}
