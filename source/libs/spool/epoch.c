#include "spool/epoch.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/log.h"
#include "base/text.h"
#include "spool/database.h"

#include <sys/statvfs.h>

#define COPY_TRIES 20
#define CHUNK_BYTES (256 * KIB)
#define SPARE_BYTES MIB
#define NO_EPOCH UINT64_MAX

static char *directory_of(const char *base, uint64_t number)
{
    return number ? xasprintf("%s/epoch.%" PRIu64, base, number) : xstrdup(base);
}

static int open_in(const char *directory, const char *name, int flags)
{
    AUTO(freep) char *path = xasprintf("%s/%s", directory, name);
    return open(path, flags | O_CLOEXEC, 0600);
}

static int sync_directory(const char *directory)
{
    AUTO(closep) int fd = open_in(directory, ".", O_RDONLY);
    return fd < 0 || fsync(fd) < 0 ? -errno : 0;
}

/* Only a sure "no" counts: passing over a database would lose what it holds. */
static bool has_file(const char *directory, const char *name)
{
    AUTO(closep) int fd = open_in(directory, name, O_RDONLY);
    return fd >= 0 || errno != ENOENT;
}

/* The latest epoch below a bound, or NO_EPOCH. Only the bound 0 has none. */
static int find_below(const char *base, uint64_t bound, uint64_t *ret, struct error *err)
{
    AUTO(strv_free) struct strv names = { 0 };
    if (directory_list(AT_FDCWD, base, &names) < 0)
        return error_errno(err, "no spool in %s", base);
    *ret = bound ? 0 : NO_EPOCH;
    EACH (char, name, &names) {
        const char *digits = text_after(name, "epoch.");
        uint64_t number = digits && text_is_number(digits) ? strtoull(digits, NULL, 10) : NO_EPOCH;
        if (number < bound)
            *ret = MAX(*ret, number);
    }
    return 0;
}

int epoch_latest(const char *base, uint64_t *ret, struct error *err)
{
    return find_below(base, NO_EPOCH, ret, err);
}

/* The directories of the epochs below a bound, the latest first. */
static int list_below(const char *base, uint64_t bound, struct strv *out, struct error *err)
{
    while (bound) {
        if (find_below(base, bound, &bound, err) < 0)
            return -EIO;
        strv_push_owned(out, directory_of(base, bound));
    }
    return 0;
}

static int remove_database(const char *directory)
{
    AUTO(strv_free) struct strv names = { 0 };
    strv_push(&names, SPOOL_FILE);
    strv_push(&names, SPOOL_NEW_FILE);
    strv_push(&names, PROGRESS_FILE);
    int rc = database_list_logs(directory, &names);
    EACH (char, name, &names) {
        AUTO(freep) char *path = xasprintf("%s/%s", directory, name);
        if (rc == 0 && unlink(path) < 0 && errno != ENOENT)
            rc = -errno;
    }
    return rc;
}

typedef int file_pass(const char *from, const char *name, const char *to, const char *new_name);

static int copy_file(const char *from, const char *name, const char *to, const char *new_name)
{
    AUTO(freep) char *chunk = xmalloc(CHUNK_BYTES);
    AUTO(closep) int in = open_in(from, name, O_RDONLY);
    if (in < 0)
        return errno == ENOENT ? -EAGAIN : -errno;
    AUTO(closep) int out = open_in(to, new_name, O_WRONLY | O_CREAT | O_TRUNC);
    ssize_t size = -1;
    while (out >= 0 && (size = read(in, chunk, CHUNK_BYTES)) > 0)
        if (fd_write_all(out, chunk, (size_t)size) < 0)
            return -errno;
    return size < 0 || fsync(out) < 0 ? -errno : 0;
}

static int compare_file(const char *from, const char *name, const char *to, const char *new_name)
{
    AUTO(freep) char *left = xmalloc(CHUNK_BYTES), *right = xmalloc(CHUNK_BYTES);
    AUTO(closep) int original = open_in(from, name, O_RDONLY),
                     copy = original < 0 ? -1 : open_in(to, new_name, O_RDONLY);
    if (copy < 0)
        return errno == ENOENT ? -EAGAIN : -errno;
    for (;;) {
        ssize_t size = read(original, left, CHUNK_BYTES), other = size < 0 ? -1 : read(copy, right, CHUNK_BYTES);
        if (other < 0)
            return -errno;
        if (size != other || memcmp(left, right, (size_t)size) != 0)
            return -EAGAIN;
        if (size == 0)
            return 0;
    }
}

/* The progress comes first, which format 1 lacks, and the logs last, so that they cover it and every page.
 * -EAGAIN means that the original has changed. */
static int for_each_file(file_pass *pass, const char *from, const char *to)
{
    AUTO(strv_free) struct strv logs = { 0 };
    int rc = has_file(from, PROGRESS_FILE) ? pass(from, PROGRESS_FILE, to, PROGRESS_FILE) : 0;
    if (rc == 0)
        rc = pass(from, SPOOL_FILE, to, SPOOL_NEW_FILE);
    if (rc == 0)
        rc = database_list_logs(from, &logs);
    EACH (char, name, &logs)
        if (rc == 0)
            rc = pass(from, name, to, name);
    return rc;
}

/* A fenced master may yet finish one commit and one checkpoint. Files that read the same twice are as a crash would
 * have left them, and recovery knows what to do with that. */
static int copy_database(const char *from, const char *to, bool may_change, struct error *err)
{
    AUTO(freep) char *partial = xasprintf("%s/" SPOOL_NEW_FILE, to), *whole = xasprintf("%s/" SPOOL_FILE, to);
    int rc = -EAGAIN;
    for (int tries = 0; rc == -EAGAIN && tries < COPY_TRIES; tries++)
        if ((rc = remove_database(to)) == 0 && (rc = for_each_file(copy_file, from, to)) == 0 && may_change)
            rc = for_each_file(compare_file, from, to);
    if (rc == 0 && (sync_directory(to) < 0 || rename(partial, whole) < 0 || sync_directory(to) < 0))
        rc = -errno;
    if (rc == 0)
        return 0;
    remove_database(to); /* only to free the space */
    return error_set(err, rc, "cannot copy the spool from %s to %s: %s", from, to,
                     rc == -EAGAIN ? "its files keep changing" : strerror(-rc));
}

/* The directory of the latest database below a bound. */
static int find_database(const char *base, uint64_t bound, char **ret, struct error *err)
{
    AUTO(strv_free) struct strv older = { 0 };
    if (list_below(base, bound, &older, err) < 0)
        return -EIO;
    EACH (char, directory, &older) {
        if (has_file(directory, SPOOL_FILE)) {
            *ret = xstrdup(directory);
            return 0;
        }
    }
    return error_set(err, -ENOENT, SPOOL_MISSING, base);
}

int epoch_find_database(const char *base, char **ret, struct error *err)
{
    return find_database(base, NO_EPOCH, ret, err);
}

static int copy_latest(const char *base, uint64_t bound, const char *to, struct error *err)
{
    AUTO(freep) char *from = NULL;
    return find_database(base, bound, &from, err) < 0 ? -ENOENT : copy_database(from, to, true, err);
}

/* A fence cannot be taken back, so a copy that is sure to fail must be known before. Other faults show in the copy. */
static int check_room(const char *base, const char *replacement, struct error *err)
{
    AUTO(freep) char *from = xstrdup(replacement);
    AUTO(strv_free) struct strv names = { 0 };
    struct statvfs disk;
    struct stat file;
    uint64_t needed = SPARE_BYTES;
    strv_push(&names, SPOOL_FILE);
    if ((!from && find_database(base, NO_EPOCH, &from, err) < 0) || database_list_logs(from, &names) < 0 ||
        statvfs(base, &disk) < 0 || disk.f_blocks == 0)
        return 0;
    EACH (char, name, &names) {
        AUTO(freep) char *path = xasprintf("%s/%s", from, name);
        needed += stat(path, &file) == 0 ? (uint64_t)file.st_size : 0;
    }
    uint64_t room = (uint64_t)disk.f_bavail * disk.f_frsize;
    if (room < needed)
        return error_set(err, -ENOSPC,
                         "a copy of the spool needs %" PRIu64 " MiB, and the disk of %s has %" PRIu64 " free",
                         needed / MIB + 1, base, room / MIB);
    return 0;
}

/* The fence is read by its size, through a fresh open(): that is what NFS does not answer from a cache. */
int epoch_check(const struct epoch *epoch, struct error *err)
{
    AUTO(closep) int fd = open_in(epoch->directory, "fence", O_RDONLY);
    struct stat status = { .st_size = 1 };
    if ((fd < 0 || fstat(fd, &status) < 0) && errno != ENOENT && errno != ESTALE)
        return error_errno(err, "cannot read %s/fence", epoch->directory);
    return status.st_size ? error_set(err, -ESTALE, "another sge_qmaster has taken the spool over") : 0;
}

static int fence_older(const char *base, uint64_t number, struct error *err)
{
    AUTO(strv_free) struct strv older = { 0 };
    if (list_below(base, number, &older, err) < 0)
        return -EIO;
    EACH (char, directory, &older) {
        AUTO(closep) int fd = open_in(directory, "fence", O_WRONLY | O_CREAT);
        if (fd < 0 ? errno != ENOENT : ftruncate(fd, 1) < 0 || fsync(fd) < 0)
            return error_errno(err, "cannot fence the spool in %s", directory);
    }
    return 0;
}

static void remove_older(const char *base, uint64_t number)
{
    AUTO(strv_free) struct strv older = { 0 };
    struct error err;
    if (list_below(base, number, &older, &err) < 0)
        log_warning("%s", err.text);
    EACH (char, directory, &older) {
        int rc = streq(directory, base) ? remove_database(base) : tree_remove(AT_FDCWD, directory);
        if (rc < 0)
            log_warning("cannot remove the old spool in %s: %s", directory, strerror(-rc));
    }
}

static int hold(const char *base, uint64_t number, struct epoch *epoch, struct error *err)
{
    epoch_leave(epoch);
    epoch->number = number;
    epoch->directory = directory_of(base, number);
    AUTO(closep) int fence = open_in(epoch->directory, "fence", O_RDONLY | O_CREAT);
    if (fence < 0 || (epoch->holder = open_in(epoch->directory, "holder", O_RDWR | O_CREAT)) < 0)
        return error_errno(err, "cannot write in %s", epoch->directory);
    if (lockf(epoch->holder, F_TLOCK, 0) == 0)
        return 0;
    if (errno != EAGAIN && errno != EACCES)
        return error_errno(err, "cannot lock the spool in %s", epoch->directory);
    return error_set(err, -EBUSY, "an sge_qmaster is using the spool in %s", base);
}

/* Returns 1 if this host is the holder now, and 0 if another was. */
static int sign(const struct epoch *epoch, const char *host, struct error *err)
{
    AUTO(buf_free) struct buf name = { 0 };
    if (fd_read_all(epoch->holder, KIB, &name) < 0 ||
        (name.size == 0 && (fd_write_all(epoch->holder, host, strlen(host)) < 0 || fsync(epoch->holder) < 0)))
        return error_errno(err, "cannot use %s/holder", epoch->directory);
    return name.size == 0 || streq(name.data, host);
}

/* mkdir() decides between rivals. One that was slow may get a number that has come and gone, hence the second look. */
static int start_next(const char *base, uint64_t number, const struct epoch_claim *claim, struct epoch *epoch,
                      struct error *err)
{
    AUTO(freep) char *directory = directory_of(base, number);
    uint64_t latest = NO_EPOCH;
    if (check_room(base, claim->replacement, err) < 0)
        return -ENOSPC;
    bool made = mkdir(directory, 0700) == 0;
    if ((!made && errno != EEXIST) || sync_directory(base) < 0)
        return error_errno(err, "cannot make %s", directory);
    if (made && (hold(base, number, epoch, err) < 0 || sign(epoch, claim->host, err) < 0 ||
                 epoch_latest(base, &latest, err) < 0))
        return -EIO;
    if (latest != number)
        return error_set(err, -EBUSY, "another host is taking the spool over");
    if (fence_older(base, number, err) < 0 ||
        (claim->replacement ? copy_database(claim->replacement, directory, false, err)
                            : copy_latest(base, number, directory, err)) < 0 ||
        epoch_check(epoch, err) < 0) /* a successor that came before the copy was whole needs the older ones */
        return -EIO;
    remove_older(base, number);
    return 0;
}

static int enter(const char *base, const struct epoch_claim *claim, struct epoch *epoch, struct error *err)
{
    uint64_t latest;
    if (epoch_latest(base, &latest, err) < 0)
        return -ENOENT;
    if (claim->depose && latest != claim->observed)
        return error_set(err, -EBUSY, "another host has taken the spool over");
    int rc = claim->depose ? 0 : hold(base, latest, epoch, err);
    if (rc < 0)
        return rc;
    /* Execution hosts may know later epochs than a directory that was lost and made anew. The clock is above them. */
    if (claim->replacement)
        return start_next(base, MAX(latest + 1, now_usec() / USEC_PER_SEC), claim, epoch, err);
    if (!claim->depose && (latest == 0 || has_file(epoch->directory, SPOOL_FILE)) && epoch_check(epoch, err) == 0 &&
        (rc = sign(epoch, claim->host, err)) != 0)
        return MIN(rc, 0);
    return start_next(base, latest + 1, claim, epoch, err);
}

int epoch_enter(const char *base, const struct epoch_claim *claim, struct epoch *ret, struct error *err)
{
    struct epoch epoch = { .holder = -1 };
    int rc = enter(base, claim, &epoch, err);
    if (rc < 0)
        epoch_leave(&epoch);
    else
        *ret = epoch;
    return rc;
}

void epoch_leave(struct epoch *epoch)
{
    closep(&epoch->holder);
    free(epoch->directory);
    *epoch = (struct epoch){ .holder = -1 };
}

char *snapshot_path(const char *base, uint64_t id)
{
    return xasprintf("%s/snapshot.%016" PRIx64, base, id);
}

int snapshot_take(const struct epoch *epoch, const char *path, struct error *err)
{
    return copy_database(epoch->directory, path, false, err);
}

int snapshot_take_unheld(const char *base, const char *path, struct error *err)
{
    return copy_latest(base, NO_EPOCH, path, err);
}

void snapshots_sweep(const char *base)
{
    AUTO(strv_free) struct strv names = { 0 };
    if (directory_list(AT_FDCWD, base, &names) < 0)
        return;
    EACH (char, name, &names) {
        AUTO(freep) char *path = xasprintf("%s/%s", base, name);
        if (text_after(name, "snapshot.") && tree_remove(AT_FDCWD, path) < 0)
            log_warning("cannot remove %s: %s", path, strerror(errno));
    }
}
