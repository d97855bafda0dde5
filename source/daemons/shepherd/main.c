/* sge_shepherd: runs a run, or cleans up after a shepherd that died; and leaves the result. */
#include "base/file.h"
#include "base/process.h"
#include "containment.h"
#include "course.h"
#include "handover.h"
#include "nursery.h"
#include "person.h"
#include "reader.h"
#include "records.h"
#include "wrapper.h"

#include <signal.h>
#include <sys/signalfd.h>

/* The orphans of a shepherd that died are known by their group, or else by their session. */
static void clean_up(struct shepherd *shepherd, bool rebooted)
{
    const struct progress *progress = &shepherd->progress;
    bool owner_known = person_find(shepherd->spec.request.owner.user, &shepherd->owner, &(struct error){ 0 }) == 0;
    gid_t gid = shepherd->config.execd.enable_addgrp_kill ? shepherd->launch.tracking_gid : 0;
    shepherd->report.start_usec = progress->start_usec;
    shepherd->report.end_usec = progress->start_usec ? now_usec() : 0;
    if (!rebooted) {
        containment_clean_up(shepherd);
        orphans_kill(gid, owner_known && !gid ? (pid_t)progress->job_pid : 0, shepherd->owner.uid);
    }
    if (progress->begun) /* else the spool was removed, and execd makes it again */
        fault_record(shepherd, FAULT_AT(FAILED_NO_EXIT_STATUS),
                     rebooted ? "its host was restarted" : "its shepherd died");
    else
        fault_record(shepherd, FAULT_OF_JOB_ON_HOST(FAILED_BEFORE_JOB), "its directory was removed before it began");
}

static int listen_to_children(struct shepherd *shepherd)
{
    sigset_t set;
    shepherd->listeners[0] = descriptor_inherit(SHEPHERD_MARK_LISTENER_FD);
    shepherd->listeners[1] = descriptor_inherit(SHEPHERD_LISTENER_FD);
    shepherd->mark = descriptor_inherit(SHEPHERD_MARK_FD);
    shepherd->has_listener = descriptor_inherit(SHEPHERD_STREAM_FD) >= 0;
    sigfillset(&set); /* a stray signal must not orphan the job */
    if ((shepherd->listeners[0] < 0 && shepherd->listeners[1] < 0) || sigprocmask(SIG_BLOCK, &set, NULL) < 0)
        return -errno;
    sigemptyset(&set);
    sigaddset(&set, SIGCHLD);
    shepherd->signals = signalfd(-1, &set, SFD_CLOEXEC | SFD_NONBLOCK);
    return shepherd->signals < 0 ? -errno : 0;
}

int main(int argc, char **argv)
{
    static struct shepherd shepherd = {
        .control = -1, .outer = -1, .holder = -1, .client = -1, .door = -1, .streams = { -1, -1, -1 }
    };
    struct error err = { 1, "it is started by sge_execd, not by hand" };
    bool rebooted = argc == 2 && streq(argv[1], SHEPHERD_AFTER_REBOOT);
    bool wrapped = argc == 2 && streq(argv[1], WRAPPED_ARGUMENT),
         nursed = argc == 2 && streq(argv[1], NURSERY_ARGUMENT);
    if (!wrapped)
        process_close_from(SHEPHERD_MARK_FD + 1);
    if (argc == 2 && streq(argv[1], READER_ARGUMENT))
        return reader_run();
    if (nursed && !nursery_serve(argv))
        return 0;
    if (!nursed && !wrapped)
        wrapper_seek_outer();
    if (listen_to_children(&shepherd) < 0 || records_read(&shepherd, rebooted, &err) < 0) {
        fprintf(stderr, "sge_shepherd: %s\n", err.text);
        return 1;
    }
    if (wrapped)
        wrapper_take_over(&shepherd);
    if (shepherd.progress.begun || !shepherd.has_directory)
        clean_up(&shepherd, rebooted);
    else if (!course_run(&shepherd))
        return 0;
    if (!shepherd.launch.holder && handover_remove_tmpdir(&shepherd) < 0 && !shepherd.report.reason)
        shepherd.report.reason = xasprintf("%s could not be removed afterwards", shepherd.tmpdir);
    int rc = records_write_result(&shepherd);
    wrapper_hand_back(&shepherd);
    return rc < 0;
}
