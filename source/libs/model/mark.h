/* A run's mark: a file outside the spool, named by the run's id, which says that the run exists, how far it has come,
 * and how it ended. Its shepherd has it open, and listens on a socket beside it. All its room is taken when it is made.
 *
 * It is a struct mark, and then the packed launch without the job's variables. Later releases must read this layout. */
#pragma once

#include "model/run.h"

#define MARK_SOCKET_SUFFIX ".control"

/* The shepherd writes this, each time before it takes the step. */
struct progress {
    uint64_t start_usec; /* 0 while the job itself cannot have started */
    uint32_t job_pid;
    uint8_t begun; /* a hook may have run, or qmaster may count on a leader: nobody may begin the run again */
    uint8_t listening;
    uint8_t unused[2];
};

struct mark {
    struct progress progress;
    uint32_t letters; /* execd's note of what it has mailed */
    uint32_t result_size;
    char result[4072]; /* a packed run_report */
};

/* These fail with a negative errno. The first two return a descriptor. */
int mark_create(int directory, const struct launch *launch, const struct mark *mark);
int mark_open(int directory, const char *name);
int mark_read(int fd, struct mark *ret);
int mark_read_launch(int fd, struct launch *ret, struct error *err);
int mark_write_progress(int fd, const struct progress *progress);
int mark_write_letters(int fd, uint32_t letters);
/* If it is too large, it goes without the owner. */
int mark_write_result(int fd, const struct run_report *report);
/* With its socket. */
int mark_remove(int directory, uint64_t id);

struct sockaddr_un mark_address(int directory, uint64_t id);
/* `flags` are those of socket(). */
int mark_dial(int directory, uint64_t id, int flags);

/* For a run that has no mark: what its directory shows. Nothing there is synced, so after a reboot it shows too
 * little. */
struct progress progress_of_directory(int parent, const char *directory, bool rebooted);
