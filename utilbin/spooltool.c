/* spooltool: writes the spool as text, also while qmaster runs, and makes a spool from such a text. */
#include "base/file.h"
#include "base/version.h"
#include "client/session.h"
#include "spool/dump.h"
#include "spool/epoch.h"

#include <pwd.h>
#include <signal.h>

/* Neither verb opens the real database: they work in a snapshot's directory. */
struct task {
    struct session session;
    const char *base;
    char *scratch;
    uint64_t id;
    FILE *file;
};

static int close_spool(struct spool *spool, int rc, struct error *err)
{
    struct error lesser;
    int closed = spool_close(spool, rc < 0 ? &lesser : err);
    return rc < 0 ? rc : closed;
}

static int dump(struct task *task, struct error *err)
{
    struct spool *spool;
    task->session.impatient = true; /* without a qmaster, the files can be copied */
    int rc = session_call(&task->session, MSG_SNAPSHOT, &(struct snapshot_request){ task->id }, NULL, NULL, err);
    if (rc == -ECONNREFUSED)
        rc = snapshot_take_unheld(task->base, task->scratch, err);
    else if (rc == 0 && task->session.status)
        rc = error_set(err, -EIO, "no dump was made");
    if (rc < 0 || spool_open(task->scratch, false, &spool, err) < 0)
        return -EIO;
    return close_spool(spool, spool_dump(spool, task->file, err), err);
}

static int commit(const struct spool_batch *batch, void *spool, struct error *err)
{
    return spool_commit(spool, batch, err);
}

static int load(struct task *task, struct error *err)
{
    AUTO(spool_batch_free) struct spool_batch mark = { 0 };
    struct spool_key key;
    struct spool *spool;
    struct epoch epoch;
    spool_key_init(&key, SPOOL_TABLE_LOADED);
    spool_batch_put(&mark, &key, "", 0);
    if (spool_open(task->scratch, true, &spool, err) < 0)
        return -EIO;
    int rc = dump_read(task->file, commit, spool, err);
    if (close_spool(spool, rc < 0 ? rc : spool_commit(spool, &mark, err), err) < 0 ||
        epoch_enter(task->base, &(struct epoch_claim){ .host = task->session.cell.host, .replacement = task->scratch },
                    &epoch, err) < 0)
        return -EIO;
    epoch_leave(&epoch);
    return 0;
}

static int run(struct task *task, bool loading, const char *path, struct error *err)
{
    AUTO(fclosep) FILE *opened = path ? fopen(path, "re") : NULL;
    if (path && !opened)
        return error_errno(err, "cannot read %s", path);
    if (session_open(&task->session, err) < 0)
        return -EINVAL;
    const struct passwd *admin = getpwuid(task->session.cell.owner);
    if (admin)
        files_act_as(admin->pw_uid, admin->pw_gid);
    signal(SIGPIPE, SIG_IGN); /* so that the snapshot is removed */
    random_fill(&task->id, sizeof task->id);
    task->file = path ? opened : loading ? stdin : stdout;
    task->base = task->session.cell.database_dir;
    AUTO(freep) char *scratch = task->scratch = snapshot_path(task->base, task->id);
    if (loading ? directory_make(scratch, 0700) < 0 : mkdir(scratch, 0700) < 0)
        return error_errno(err, "cannot write in the spool directory %s", task->base);
    int rc = loading ? load(task, err) : dump(task, err);
    return tree_remove(AT_FDCWD, scratch) < 0 && rc == 0 ? error_errno(err, "cannot remove %s", scratch) : rc;
}

int main(int argc, char **argv)
{
    static struct task task;
    struct error err;
    bool loading = (argc == 2 || argc == 3) && streq(argv[1], "load");
    if (!loading && !(argc == 2 && streq(argv[1], "dump"))) {
        printf("%s\nusage: spooltool dump\n       spooltool load [FILE]\n", PRODUCT_BANNER);
        return !(argc == 2 && streq(argv[1], "-help"));
    }
    int rc = run(&task, loading, argv[2], &err);
    if (rc < 0)
        error_prefix(&err, "spooltool: ");
    return command_finish(&task.session, rc, &err);
}
