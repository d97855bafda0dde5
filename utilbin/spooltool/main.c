/* spooltool: checks the spool, writes it as text, and makes a spool from such a text. */
#include "audit.h"
#include "base/file.h"
#include "client/session.h"
#include "rescue.h"
#include "spool/dump.h"
#include "spool/epoch.h"
#include "spool/progress.h"

#include <pwd.h>
#include <signal.h>

/* No verb has Berkeley DB open the real database: they work in a snapshot's directory. */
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

static int open_snapshot(struct task *task, struct spool **ret, struct error *err)
{
    task->session.impatient = true; /* without a qmaster, the files can be copied */
    int rc = session_call(&task->session, MSG_SNAPSHOT, &(struct snapshot_request){ task->id }, NULL, NULL, err);
    if (rc == -ECONNREFUSED)
        rc = snapshot_take_unheld(task->base, task->scratch, err);
    else if (rc == 0 && task->session.status)
        rc = error_set(err, -EIO, "qmaster has made no copy of the spool");
    return rc < 0 ? rc : spool_open(task->scratch, false, ret, err);
}

static int dump(struct task *task, struct error *err)
{
    struct spool *spool;
    if (open_snapshot(task, &spool, err) < 0)
        return -EIO;
    return close_spool(spool, spool_dump(spool, task->file, err), err);
}

static int prepare_record(const struct spool_key *key, UNUSED const void *data, UNUSED size_t size, void *audit,
                          UNUSED struct error *err)
{
    audit_prepare(audit, key);
    return 0;
}

static int check_record(const struct spool_key *key, const void *data, size_t size, void *audit,
                        UNUSED struct error *err)
{
    audit_record(audit, key, data, size);
    if (key->bytes[0] == TABLE_SET_ASIDE && key->size > 1) {
        struct spool_key original = { 0 };
        spool_key_add(&original, key->bytes + 1, key->size - 1);
        AUTO(freep) char *name = record_name(&original);
        printf("set aside: %s\n", name);
    }
    return 0;
}

static int check(struct task *task, struct error *err)
{
    AUTO(audit_free) struct audit audit = { 0 };
    struct spool *spool;
    if (open_snapshot(task, &spool, err) < 0)
        return -EIO;
    int rc = spool_visit(spool, prepare_record, &audit, err);
    if (close_spool(spool, rc < 0 ? rc : spool_visit(spool, check_record, &audit, err), err) < 0)
        return -EIO;
    EACH (char, fault, &audit.faults)
        printf("lost: %s\n", fault);
    if (audit.unusable)
        return error_set(err, -EBADMSG, "the spool is damaged. " SPOOL_WAY_OUT);
    printf("The spool is sound: %" PRIu64 " records, with %" PRIu64 " jobs.\n", audit.records, audit.jobs);
    return 0;
}

static int salvage(struct task *task, struct error *err)
{
    return rescue(task->base, task->scratch, task->file, err);
}

static int commit(const struct spool_batch *batch, void *spool, struct error *err)
{
    return spool_commit(spool, batch, err);
}

/* The new spool is told how far the job numbers of the old one had come, if that can be read. */
static void mark_as_loaded(const char *base, struct spool_batch *mark)
{
    AUTO(freep) char *directory = NULL;
    struct progress progress = { 0 };
    struct spool_key key;
    if (epoch_find_database(base, &directory, &(struct error){ 0 }) == 0)
        progress_read(directory, &progress, &(struct error){ 0 });
    AUTO(freep) char *number = xasprintf("%u", progress.last_job);
    spool_key_init(&key, TABLE_LOADED);
    spool_batch_put(mark, &key, number, strlen(number));
    mark->last_job = progress.last_job;
}

static int load(struct task *task, struct error *err)
{
    AUTO(spool_batch_free) struct spool_batch mark = { 0 };
    struct spool *spool;
    struct epoch epoch;
    if (spool_open(task->scratch, true, &spool, err) < 0)
        return -EIO;
    int rc = dump_read(task->file, commit, spool, err);
    mark_as_loaded(task->base, &mark);
    if (close_spool(spool, rc < 0 ? rc : spool_commit(spool, &mark, err), err) < 0 ||
        epoch_enter(task->base, &(struct epoch_claim){ .host = task->session.cell.host, .replacement = task->scratch },
                    &epoch, err) < 0)
        return -EIO;
    epoch_leave(&epoch);
    return 0;
}

typedef int verb(struct task *task, struct error *err);

static int run(struct task *task, verb *act, const char *path, struct error *err)
{
    bool loading = act == load;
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
    int rc = act(task, err);
    return tree_remove(AT_FDCWD, scratch) < 0 && rc == 0 ? error_errno(err, "cannot remove %s", scratch) : rc;
}

int main(int argc, char **argv)
{
    static struct task task;
    struct error err;
    const char *word = argc > 1 ? argv[1] : "";
    verb *act = streq(word, "check")     ? check
                : streq(word, "dump")    ? dump
                : streq(word, "salvage") ? salvage
                : streq(word, "load")    ? load
                                         : NULL;
    if (!act || argc > (act == load ? 3 : 2)) {
        printf("%s\nusage: spooltool check         say whether the spool is sound\n"
               "       spooltool dump          write it as text\n"
               "       spooltool salvage       write what is sound in a damaged one, and list what is lost\n"
               "       spooltool load [FILE]   replace it with such a text\n",
               cell_version_line());
        return !(argc == 2 && streq(word, "-help"));
    }
    int rc = run(&task, act, argv[2], &err);
    if (rc < 0)
        error_prefix(&err, "spooltool: ");
    return command_finish(&task.session, rc, &err);
}
