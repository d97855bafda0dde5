#include "clients.h"

#define ECHO_AFTER_USEC USEC_PER_SEC /* most commands have ended by then */
#define PATIENCE_USEC (11 * USEC_PER_SEC)
#define OUTAGE_PATIENCE_USEC (25 * USEC_PER_SEC) /* the client, and its relay, have to find qmaster again too */

static void on_due(UNUSED evutil_socket_t fd, UNUSED short what, void *context)
{
    struct task *task = context;
    if (task->echo) {
        task_tell(task, EXECD_NO_CLIENT); /* it does nothing if the client has come */
        event_free(TAKE(task->client_due));
    } else {
        task->echo = ++task->execd->echoes_asked;
        execd_send(task->execd, MSG_RESULT, &(struct run_report){ .id = RUN_ID_NONE });
    }
}

void client_expect(struct task *task)
{
    struct execd *execd = task->execd;
    if (task->client_due)
        return;
    if (!task->report.port) {
        task->report.port = task->port;
        execd_send(execd, MSG_LISTENING, &task->report);
    }
    task->client_due = timer_new(execd->loop, on_due, task);
    task->echo = 0;
    task->had_outage = !execd->registered || !task->launched_usec;
    if (execd->registered)
        timer_start(task->client_due, ECHO_AFTER_USEC);
}

void clients_hear_echo(struct execd *execd)
{
    execd->echoes_heard++;
    MAP_EACH (struct task, task, &execd->tasks)
        if (task->client_due && task->echo == execd->echoes_heard)
            timer_start(task->client_due, task->had_outage ? OUTAGE_PATIENCE_USEC : PATIENCE_USEC);
}

void clients_follow_link(struct execd *execd)
{
    execd->echoes_asked = execd->echoes_heard = 0;
    MAP_EACH (struct task, task, &execd->tasks) {
        if (!task->client_due)
            continue;
        task->echo = 0;
        task->had_outage = true;
        if (execd->registered)
            timer_start(task->client_due, 0);
        else
            event_del(task->client_due);
    }
}
