#include "report.h"

#include "base/text.h"

#include <sys/ioctl.h>

#define BAR_WIDTH 30
#define CLEAR_LINE "\r\033[K"

static bool bar_is_shown;

void bar_leave(bool erases)
{
    if (bar_is_shown)
        fputs(erases ? CLEAR_LINE : "\n", stderr);
    bar_is_shown = false;
}

void bar_draw(const struct tally *tally)
{
    AUTO(buf_free) struct buf line = { 0 };
    struct winsize window = { 0 };
    uint64_t all = MAX(tally->ended + tally->left, 1);
    buf_putc(&line, '[');
    for (uint64_t i = 0; i < BAR_WIDTH; i++)
        buf_putc(&line, i < tally->ended * BAR_WIDTH / all ? '#' : '.');
    buf_printf(&line, "] %" PRIu64 "/%" PRIu64 " ended, %" PRIu64 " failed, %" PRIu64 " running", tally->ended, all,
               tally->failed, tally->running);
    ioctl(STDERR_FILENO, TIOCGWINSZ, &window);
    fprintf(stderr, CLEAR_LINE "%.*s", window.ws_col > 1 ? window.ws_col - 1 : (int)line.size, line.data);
    bar_is_shown = true;
}

static void say(const struct job_progress *job, const char *tasks, const char *what, const char *reason)
{
    AUTO(buf_free) struct buf line = { 0 }, shown = { 0 };
    buf_printf(&line, "job %u", job->job);
    if (job->name)
        buf_printf(&line, " (%s)", job->name);
    if (tasks)
        buf_printf(&line, ", task%s %s", text_is_number(tasks) ? "" : "s", tasks);
    buf_printf(&line, ": %s%s%s", what, reason && *reason ? ": " : "", text_or(reason, ""));
    text_append_printable(&shown, line.data);
    bar_leave(true);
    fprintf(stderr, "%s\n", shown.data);
}

void report_error_state(const struct job_progress *job)
{
    say(job, NULL, "it is in the error state, and stays queued", job->error);
}

bool report_failures(const struct job_progress *job, bool forgives)
{
    bool has_any = false;
    EACH (struct end_group, group, &job->ends) {
        if (!end_group_failed(group) || (forgives && group->rerun_as))
            continue;
        AUTO(freep) char *what =
            group->exit_status == NO_EXIT_STATUS
                ? xstrdup(end_state_name(group->state))
                : xasprintf("%s, exit status %u", end_state_name(group->state), group->exit_status);
        say(job, group->tasks, what, group->reason);
        has_any = true;
    }
    return has_any;
}
