#include "handover.h"

#include "base/file.h"

#include <sys/vfs.h>

#define HANDOVER_DIRECTORY "handover"

static bool is_owners(const struct shepherd *shepherd, const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0 && status.st_uid == shepherd->owner.uid;
}

/* The owner writes a copy, in a directory that is open to all and that nobody else can find. The admin user moves it
 * into place. */
static struct fault replace_by_copy(const struct shepherd *shepherd, const char *path, mode_t mode, struct error *err)
{
    AUTO(buf_free) struct buf text = { 0 };
    uint64_t secret[2];
    random_fill(secret, sizeof secret);
    AUTO(freep) char *directory = xasprintf(HANDOVER_DIRECTORY "/%016" PRIx64 "%016" PRIx64, secret[0], secret[1]),
                     *copy = xasprintf("%s/copy", directory);
    struct fault fault = NO_FAULT;
    act_as_admin(shepherd);
    if (file_read(AT_FDCWD, path, SIZE_MAX, &text) < 0 || mkdir(HANDOVER_DIRECTORY, 0711) < 0 ||
        mkdir(directory, 0700) < 0 || chmod(directory, 0733) < 0)
        fault = FAULT_OF_HOST;
    act_as_owner(shepherd);
    if (!fault.failed && file_write(AT_FDCWD, copy, mode, text.data, text.size) < 0)
        fault = errno == ENOSPC ? FAULT_OF_HOST : FAULT_OF_JOB_ON_HOST(FAILED_TO_OPEN_FILE); /* such as a quota */
    act_as_admin(shepherd);
    if (!fault.failed && rename(copy, path) < 0)
        fault = FAULT_OF_HOST;
    if (fault.failed)
        error_from_errno(err, "cannot give %s to %s", path, shepherd->owner.name);
    tree_remove(AT_FDCWD, HANDOVER_DIRECTORY); /* or else it goes with the run's directory */
    act_as_self();
    return fault;
}

/* The tasks of an array share their script, and any of them may be the first to give it away. */
struct fault handover_give(const struct shepherd *shepherd, const char *path, mode_t mode, struct error *err)
{
    if (lchown(path, shepherd->owner.uid, shepherd->owner.gid) == 0 || is_owners(shepherd, path))
        return NO_FAULT;
    struct fault fault = replace_by_copy(shepherd, path, mode, err);
    return is_owners(shepherd, path) ? NO_FAULT : fault;
}

int handover_remove_tmpdir(const struct shepherd *shepherd)
{
    int rc = tree_remove(AT_FDCWD, shepherd->tmpdir);
    if (rc < 0 && shepherd->owner.name) {
        act_as_owner(shepherd);
        rc = tree_remove(AT_FDCWD, shepherd->tmpdir);
        act_as_self();
    }
    return rc;
}

/* Made as the owner where that is allowed. Whatever has the name already is removed, never taken over. */
static struct fault make_tmpdir(const struct shepherd *shepherd, struct error *err)
{
    const struct person *owner = &shepherd->owner;
    int rc = -EEXIST;
    for (int tries = 0; tries < 2 && rc == -EEXIST && (tries == 0 || handover_remove_tmpdir(shepherd) == 0); tries++) {
        act_as_owner(shepherd);
        rc = mkdir(shepherd->tmpdir, 0700) < 0 ? -errno : 0;
        act_as_self();
        if (rc == -EACCES)
            rc = mkdir(shepherd->tmpdir, 0700) < 0 || lchown(shepherd->tmpdir, owner->uid, owner->gid) < 0 ? -errno : 0;
    }
    struct statfs disk; /* on some file systems a directory needs no block */
    if (rc == 0 && statfs(shepherd->tmpdir, &disk) == 0 && disk.f_blocks && !disk.f_bavail)
        rc = -ENOSPC;
    if (rc == 0)
        return NO_FAULT;
    error_format(err, 1, "can't create the temporary directory %s: %s", shepherd->tmpdir, strerror(-rc));
    return rc == -EEXIST || rc == -EDQUOT ? FAULT_OF_JOB_ON_HOST(FAILED_TO_OPEN_FILE) : FAULT_OF_HOST;
}

struct fault handover_prepare(const struct shepherd *shepherd, struct error *err)
{
    const char *script = shepherd->launch.script_path;
    struct fault fault = script ? handover_give(shepherd, script, 0700, err) : NO_FAULT;
    return fault.failed ? fault : make_tmpdir(shepherd, err);
}

int handover_check_script(const struct shepherd *shepherd, struct error *err)
{
    const char *script = shepherd->launch.script_path;
    if (script && access(script, F_OK) < 0 && (errno == ENOENT || errno == ESTALE))
        return error_errno(err, "cannot find %s", script);
    return 0;
}
