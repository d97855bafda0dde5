#include "streams.h"

#include "descriptors.h"
#include "person.h"

#include <pty.h>
#include <sys/prctl.h>
#include <sys/socket.h>

static int open_terminal(struct streamer_ends *ends, int *command)
{
    return openpty(&ends->output, &command[0], NULL, NULL, NULL) < 0 || (ends->input = dup(ends->output)) < 0 ||
                   (command[1] = dup(command[0])) < 0 || (command[2] = dup(command[0])) < 0
               ? -errno
               : 0;
}

static int open_pipes(struct streamer_ends *ends, int *command)
{
    int *const ours[] = { &ends->input, &ends->output, &ends->errors };
    int rc = 0;
    for (int i = 0, pair[2]; i < 3 && (rc = pipe(pair)) == 0; i++) {
        command[i] = pair[i != STDIN_FILENO];
        *ours[i] = pair[i == STDIN_FILENO];
    }
    return rc;
}

static void be_streamer(struct shepherd *shepherd, struct streamer_ends ends, const struct buf *key)
{
    const int kept[] = { ends.listener, ends.shepherd, ends.input, ends.output, ends.errors, ends.door };
    for (size_t i = 0; i < ARRAY_SIZE(kept); i++)
        if (kept[i] >= 0 && fcntl(kept[i], F_SETFL, O_NONBLOCK) < 0)
            return;
    descriptors_keep_only(kept, ARRAY_SIZE(kept));
    prctl(PR_SET_NAME, "sge_streamer");
    if (person_become(shepherd, &shepherd->owner, true, &(struct error){ 0 }) == 0)
        streamer_run(ends, key);
}

struct fault streams_start(struct shepherd *shepherd, struct streamer_ends ends, const struct buf *key,
                           struct streams *ret, struct error *err)
{
    int line[2] = { -1, -1 };
    *ret = (struct streams){ -1, -1, { -1, -1, -1 } };
    ends.input = ends.output = ends.errors = -1;
    ends.tmpdir = shepherd->tmpdir;
    act_as_owner(shepherd); /* they belong to whoever opens them, and the command may open /dev/stdout */
    bool has_ends = (ends.terminal ? open_terminal : open_pipes)(&ends, ret->command) == 0;
    act_as_self();
    if (!has_ends || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, line) < 0 || (ret->streamer = fork()) < 0)
        error_from_errno(err, "can't set up its streams");
    ends.shepherd = line[1];
    if (ret->streamer == 0) {
        be_streamer(shepherd, ends, key);
        _exit(0);
    }
    ret->line = line[0];
    const int theirs[] = { ends.shepherd, ends.input, ends.output, ends.errors };
    for (size_t i = 0; i < ARRAY_SIZE(theirs); i++)
        closep(&theirs[i]);
    if (ret->streamer < 0) /* any user can use up terminals */
        return has_ends ? FAULT_OF_HOST : FAULT_OF_JOB_ON_HOST(FAILED_BEFORE_JOB);
    ids_add(&shepherd->tree.spared, (uint32_t)ret->streamer);
    return NO_FAULT;
}

bool streams_hear_arrival(struct shepherd *shepherd, int line)
{
    return read(line, &shepherd->display, sizeof shepherd->display) == sizeof shepherd->display;
}
