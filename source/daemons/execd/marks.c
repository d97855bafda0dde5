#include "marks.h"

#include "base/file.h"
#include "spool.h"

#define ID_FILE "id"

/* Without root, the directory for the host's own files is in the spool. */
int marks_open(struct execd *execd, struct error *err)
{
    const struct cell *cell = &execd->cell;
    AUTO(freep) char *above =
        geteuid() == 0 ? cell_run_directory(cell) : xasprintf("%s/%s/run", cell->root, cell->name);
    free(execd->marks_directory);
    execd->marks_directory = xasprintf("%s/%s", above, geteuid() == 0 ? "runs" : cell->host);
    files_act_as(geteuid(), getegid());
    int rc = directory_make(above, 0755);
    files_act_as(execd->admin.uid, execd->admin.gid);
    if (rc == 0)
        rc = spool_make_as_root(execd, execd->marks_directory, 0700);
    if (rc < 0)
        return error_set(err, rc, "cannot make %s: %s", execd->marks_directory, strerror(-rc));
    closep(&execd->marks);
    execd->marks = open(execd->marks_directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    return execd->marks < 0 ? error_errno(err, "cannot open %s", execd->marks_directory) : 0;
}

int marks_name_incarnation(struct execd *execd, bool some_are_lost, struct error *err)
{
    AUTO(buf_free) struct buf boot = { 0 }, id = { 0 };
    if (boot_id_read(&boot, err) < 0)
        return -EIO;
    if (some_are_lost || file_read(execd->marks, ID_FILE, KIB, &id) < 0 || id.size == 0) {
        uint64_t number;
        random_fill(&number, sizeof number);
        buf_printf(&id, "%016" PRIx64 "\n", number);
        if (file_replace(execd->marks, ID_FILE, 0644, id.data, id.size) < 0)
            return error_errno(err, "cannot write in %s", execd->marks_directory);
    }
    free(execd->incarnation);
    execd->incarnation = xasprintf("%s/%s", text_trim(boot.data), text_trim(id.data));
    return 0;
}

bool marks_is_this_boot(const struct execd *execd, const char *incarnation)
{
    return incarnation && strncmp(incarnation, execd->incarnation, strcspn(execd->incarnation, "/") + 1) == 0;
}

/* A directory that is made again has no id, so the next execd, which may miss runs, has another incarnation. */
int marks_create(struct execd *execd, const struct launch *launch, const struct mark *mark, struct error *err)
{
    int fd = mark_create(execd->marks, launch, mark);
    if (fd == -ENOENT && marks_open(execd, err) == 0)
        fd = mark_create(execd->marks, launch, mark);
    return fd < 0 ? error_set(err, fd, "cannot write in %s: %s", execd->marks_directory, strerror(-fd)) : fd;
}
