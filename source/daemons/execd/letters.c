#include "letters.h"

void letters_follow(struct task *task)
{
    struct execd *execd = task->execd;
    uint32_t sent = task->letters;
    if (!task->topic.spec)
        return;
    if (!(sent & LETTER_STARTED) && task->has_go) {
        mail_job_started(execd->mailbox, execd->config, &task->topic);
        sent |= LETTER_STARTED;
    }
    if (!(sent & LETTER_STARTED) && task->wish == WISH_TERMINATE)
        sent |= LETTERS_NONE;
    if (sent & LETTER_STARTED && task->wish == (sent & LETTER_SUSPENDED ? WISH_RUN : WISH_SUSPEND)) {
        mail_job_suspended(execd->mailbox, execd->config, &task->topic, task->wish == WISH_SUSPEND);
        sent ^= LETTER_SUSPENDED;
    }
    if (sent != task->letters && mark_write_letters(task->mark, sent) < 0)
        log_warning("cannot note the mail about job %s: %s", task->job, strerror(errno));
    task->letters = sent;
}

void letters_close(const struct task *task)
{
    if (task->topic.spec && !(task->letters & LETTERS_NONE))
        mail_job_ended(task->execd->mailbox, task->execd->config, &task->topic, &task->report);
}
