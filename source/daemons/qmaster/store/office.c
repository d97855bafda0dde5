#include "store/office.h"

#include "base/file.h"
#include "daemon/mail.h"
#include "daemon/worker.h"
#include "store/store.h"

#include <sys/statvfs.h>

/* What running jobs need to end, and users to delete theirs: a few log files, and the pages that they touch. */
#define SPARE_BYTES (32 * MIB)
/* A record is in the log, in the database, and in the log again when it is removed. */
#define COPIES_OF_A_RECORD 3
#define MOST_BEATS 99999

struct office {
    struct master *master;
    struct worker *worker;
    _Atomic bool preparing;
    _Atomic unsigned beats;
    bool failing, short_of_room;
    uint64_t room_bytes;
    struct spool_room room;
    char *predecessor; /* what act_qmaster named at the start, if not this host */

    /* The worker's. */
    uint64_t free_bytes, used_bytes;
    struct error err;
    int rc;
};

static char *path_of(const struct office *office, const char *file)
{
    return xasprintf("%s/%s", office->master->cell.qmaster_dir, file);
}

/* In place, so that it needs no room on a full disk. */
static int beat(struct office *office, struct error *err)
{
    AUTO(freep) char *path = path_of(office, CELL_HEARTBEAT),
                     *line = xasprintf("%05u\n", office->beats++ % MOST_BEATS + 1);
    AUTO(closep) int fd = open(path, O_WRONLY | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0644);
    if (fd < 0 || fd_write_all(fd, line, strlen(line)) < 0 || close(take_fd(&fd)) < 0)
        return error_errno(err, "cannot write %s", path);
    return 0;
}

static void beat_while_preparing(void *chore)
{
    struct office *office = chore;
    for (unsigned turn = 1; office->preparing; turn++) {
        usleep(50000);
        if (turn % 20 == 0)
            beat(office, &(struct error){ 0 }); /* office_tick() will say if it fails */
    }
}

void office_prepare(struct master *master)
{
    struct office *office = master->office = xmalloc(sizeof *office);
    *office = (struct office){ .master = master, .worker = worker_new(master->loop), .preparing = true };
    worker_post(office->worker, beat_while_preparing, NULL, office);
}

/* It is done again and again, since a master that was stopped while it started may write its own name late. */
static int announce(const struct cell *cell, struct error *err)
{
    AUTO(freep) char *path = cell_path(cell, "act_qmaster"), *line = xasprintf("%s\n", cell->full_host);
    if (!cell_is_master_host(cell) && file_replace(AT_FDCWD, path, 0644, line, strlen(line)) < 0)
        return error_errno(err, "cannot write %s", path);
    return 0;
}

static uint64_t measure_room(const struct cell *cell)
{
    struct statvfs disk;
    if (statvfs(cell->database_dir, &disk) < 0 || disk.f_blocks == 0)
        return UINT64_MAX;
    return (uint64_t)disk.f_bavail * disk.f_frsize;
}

int office_take(struct master *master, struct error *err)
{
    struct office *office = master->office;
    AUTO(freep) char *pid_path = path_of(office, "qmaster.pid"), *pid = xasprintf("%d\n", getpid()),
                     *stopped = path_of(office, CELL_STOPPED);
    office->preparing = false;
    office->room_bytes = measure_room(&master->cell);
    if (store_check_epoch(master, err) < 0)
        return -ESTALE;
    if (file_write(AT_FDCWD, pid_path, 0644, pid, strlen(pid)) < 0)
        return error_errno(err, "cannot write %s", pid_path);
    if (unlink(stopped) < 0 && errno != ENOENT)
        return error_errno(err, "cannot remove %s", stopped);
    if (!cell_is_master_host(&master->cell))
        cell_master_host(&master->cell, &office->predecessor, &(struct error){ 0 }); /* it is only for the report */
    return announce(&master->cell, err);
}

void office_report_takeover(struct master *master, bool told)
{
    const char *host = master->cell.host, *predecessor = master->office->predecessor;
    if (!told && !predecessor)
        return;
    AUTO(freep) char *subject = xasprintf("Takeover: qmaster now runs on %s", host),
                     *text =
                         xasprintf("takeover: the qmaster on %s has taken over from the one on %s, in epoch %" PRIu64,
                                   host, text_or(predecessor, "the same host"), store_epoch(master));
    log_warning("%s", text);
    mail_administrator(master->mailbox, master_config(master), subject, text);
}

static void attend(void *chore)
{
    struct office *office = chore;
    const struct cell *cell = &office->master->cell;
    office->free_bytes = measure_room(cell);
    office->used_bytes = store_measure(office->master);
    if ((office->rc = store_check_epoch(office->master, &office->err)) == 0 &&
        (office->rc = beat(office, &office->err)) == 0)
        office->rc = announce(cell, &office->err);
}

static void attended(void *chore)
{
    struct office *office = chore;
    bool short_of_room = office->free_bytes < SPARE_BYTES;
    if (office->rc < 0 && !office->failing)
        log_error("%s", office->err.text);
    if (short_of_room && !office->short_of_room)
        log_error("the disk of %s is nearly full; new jobs are refused", office->master->cell.database_dir);
    office->failing = office->rc < 0;
    office->short_of_room = short_of_room;
    office->room_bytes = office->free_bytes;
    office->room = (struct spool_room){ office->used_bytes, office->free_bytes };
}

struct spool_room office_room(const struct master *master)
{
    return master->office->room;
}

void office_tick(struct master *master)
{
    if (worker_backlog(master->office->worker) == 0)
        worker_post(master->office->worker, attend, attended, master->office);
}

int office_leave(struct master *master, struct error *err)
{
    AUTO(freep) char *path = path_of(master->office, CELL_STOPPED);
    return file_write(AT_FDCWD, path, 0644, "", 0) < 0 ? error_errno(err, "cannot write %s", path) : 0;
}

int office_reserve_room(struct master *master, size_t bytes, struct error *err)
{
    struct office *office = master->office;
    size_t needed = COPIES_OF_A_RECORD * bytes;
    if (office->room_bytes < SPARE_BYTES + needed)
        return error_refuse(err, REPLY_SPOOL_DISK_FULL, "%lu%lu", office->room_bytes / MIB,
                            (SPARE_BYTES + needed) / MIB + 1);
    office->room_bytes -= needed;
    return 0;
}
