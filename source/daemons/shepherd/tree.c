#include "tree.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/process.h"
#include "base/text.h"

#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>

#define GIB 1073741824.0
#define RECHECK_USEC 2000

/* The columns of /proc/PID/stat that we use, as proc(5) counts them. */
enum {
    STAT_STATE = 3,
    STAT_PARENT,
    STAT_SESSION = 6,
    STAT_UTIME = 14,
    STAT_STIME,
    STAT_CUTIME,
    STAT_CSTIME,
    STAT_THREADS = 20,
    STAT_VSIZE = 23,
    STAT_RSS,
    STAT_COLUMNS
};

struct process {
    double column[STAT_COLUMNS];
    bool zombie;
};

static int read_proc(uint32_t pid, const char *file, struct buf *out)
{
    AUTO(freep) char *path = xasprintf("/proc/%u/%s", pid, file);
    return file_read(AT_FDCWD, path, 64 * MIB, out);
}

static void list_threads(uint32_t pid, struct strv *threads)
{
    AUTO(freep) char *directory = xasprintf("/proc/%u/task", pid);
    directory_list(AT_FDCWD, directory, threads); /* it may have ended */
}

static bool read_stat(uint32_t pid, const char *file, struct process *ret)
{
    AUTO(buf_free) struct buf text = { 0 };
    char *at = read_proc(pid, file, &text) == 0 ? strrchr(text.data, ')') : NULL;
    if (!at || strlen(at) < 4)
        return false;
    ret->zombie = at[2] == 'Z';
    at += 3;
    for (int column = STAT_PARENT; column < STAT_COLUMNS; column++)
        ret->column[column] = strtod(at, &at);
    return true;
}

/* Once its main thread has ended, a process shows as a zombie without memory, though other threads run on. */
static bool read_process(uint32_t pid, struct process *ret)
{
    AUTO(strv_free) struct strv threads = { 0 };
    if (!read_stat(pid, "stat", ret))
        return false;
    if (ret->zombie && ret->column[STAT_THREADS] > 1)
        list_threads(pid, &threads);
    EACH (char, name, &threads) {
        AUTO(freep) char *file = xasprintf("task/%s/stat", name);
        struct process thread;
        if (read_stat(pid, file, &thread) && !thread.zombie) {
            ret->zombie = false;
            ret->column[STAT_VSIZE] = thread.column[STAT_VSIZE];
            ret->column[STAT_RSS] = thread.column[STAT_RSS];
            break;
        }
    }
    return true;
}

static void list_all(struct ids *pids)
{
    AUTO(strv_free) struct strv names = { 0 };
    directory_list(AT_FDCWD, "/proc", &names); /* without /proc there is nothing to find */
    EACH (char, name, &names)
        if (text_is_number(name))
            ids_push(pids, (uint32_t)strtoul(name, NULL, 10));
}

/* For kernels that do not list children. */
static void search_children(uint32_t parent, struct ids *children)
{
    AUTO(ids_free) struct ids all = { 0 };
    struct process process;
    list_all(&all);
    for (uint32_t i = 0; i < all.count; i++)
        if (read_process(all.items[i], &process) && process.column[STAT_PARENT] == parent)
            ids_push(children, all.items[i]);
}

static void list_children(uint32_t parent, struct ids *children)
{
    AUTO(strv_free) struct strv threads = { 0 };
    if (access("/proc/thread-self/children", F_OK) < 0) {
        search_children(parent, children);
        return;
    }
    list_threads(parent, &threads);
    EACH (char, thread, &threads) {
        AUTO(freep) char *file = xasprintf("task/%s/children", thread);
        AUTO(buf_free) struct buf text = { 0 };
        uint32_t child;
        for (char *at = read_proc(parent, file, &text) == 0 ? text.data : ""; (child = (uint32_t)strtoul(at, &at, 10));)
            ids_push(children, child);
    }
}

static bool have_children(void)
{
    return waitid(P_ALL, 0, &(siginfo_t){ 0 }, WEXITED | WNOHANG | WNOWAIT | __WALL) == 0;
}

static bool status_line_has(const struct buf *status, const char *label, uint32_t number)
{
    char *at = strstr(buf_text(status), label);
    for (at = at ? at + strlen(label) : "\n"; *(at += strspn(at, " \t")) && strchr(DIGITS, *at);)
        if (strtoul(at, &at, 10) == number)
            return true;
    return false;
}

/* Logins are others' children, so their zombies are not ours to wait for. */
static void add_adopted(const struct tree *tree, struct ids *members)
{
    AUTO(ids_free) struct ids found = { 0 }, all = { 0 }, known = { 0 };
    struct process process;
    for (uint32_t i = 0; i < tree->adopted.count; i += 2)
        if (process_is_running((int)tree->adopted.items[i + 1]))
            ids_push(&found, tree->adopted.items[i]);
    if (tree->adopted_gid)
        list_all(&all);
    for (uint32_t i = 0; i < all.count; i++) {
        AUTO(buf_free) struct buf status = { 0 };
        if (read_proc(all.items[i], "status", &status) == 0 && status_line_has(&status, "\nGroups:", tree->adopted_gid))
            ids_push(&found, all.items[i]);
    }
    for (uint32_t i = 0; i < members->count; i++)
        ids_add(&known, members->items[i]);
    for (uint32_t i = 0; i < tree->spared.count; i++)
        ids_add(&known, tree->spared.items[i]);
    for (uint32_t i = 0; i < found.count; i++) {
        if (ids_add(&known, found.items[i]) && read_process(found.items[i], &process) && !process.zombie) {
            ids_push(members, found.items[i]);
            list_children(found.items[i], &found);
        }
    }
}

int tree_adopt(struct tree *tree, pid_t pid, gid_t gid)
{
    int fd = process_open(pid);
    if (fd < 0)
        return fd;
    struct ids *adopted = &tree->adopted;
    uint32_t at = 0;
    while (at < adopted->count && process_is_running((int)adopted->items[at + 1]))
        at += 2;
    if (at == adopted->count) {
        ids_push(adopted, 0);
        ids_push(adopted, 0);
    } else { /* that login has ended */
        close((int)adopted->items[at + 1]);
    }
    adopted->items[at] = (uint32_t)pid;
    adopted->items[at + 1] = (uint32_t)fd;
    tree->adopted_gid = gid;
    return 0;
}

bool tree_spares(const struct tree *tree, uint32_t pid)
{
    return ids_contain(&tree->spared, pid);
}

void tree_list_descendants(const struct tree *tree, struct ids *members)
{
    AUTO(ids_free) struct ids children = { 0 };
    if (have_children())
        list_children((uint32_t)getpid(), &children);
    for (uint32_t i = 0; i < children.count; i++)
        if (!tree_spares(tree, children.items[i]))
            ids_push(members, children.items[i]);
    for (uint32_t i = 0; i < members->count; i++)
        list_children(members->items[i], members);
}

static void list_members(const struct tree *tree, struct ids *members)
{
    tree_list_descendants(tree, members);
    if (tree->adopted.count)
        add_adopted(tree, members);
}

/* Adds a process's counts to the sum, or with a sign of -1 takes them off. */
static void add_io(struct transfers *sum, double sign, const char *path)
{
    AUTO(buf_free) struct buf text = { 0 };
    double counts[4] = { 0 }; /* rchar, wchar, syscr and syscw */
    char *at = file_read(AT_FDCWD, path, 4 * KIB, &text) == 0 ? text.data : NULL;
    for (size_t i = 0; i < ARRAY_SIZE(counts) && at && (at = strchr(at, ':')); i++)
        counts[i] = strtod(at + 1, &at);
    sum->gib += sign * (counts[0] + counts[1]) / GIB;
    sum->calls += sign * (counts[2] + counts[3]);
}

/* The kernel adds a child's counts to its parent's, but not to those of the parent's thread. */
static struct transfers io_of_reaped(struct transfers before)
{
    struct transfers sum = { -before.gib, -before.calls };
    add_io(&sum, 1, "/proc/self/io");
    add_io(&sum, -1, "/proc/thread-self/io");
    return sum;
}

int tree_open(struct tree *tree, struct error *err)
{
    *tree = (struct tree){ 0 };
    return prctl(PR_SET_CHILD_SUBREAPER, 1) < 0 ? error_errno(err, "cannot become a subreaper") : 0;
}

void tree_begin_job(struct tree *tree)
{
    if (have_children())
        list_children((uint32_t)getpid(), &tree->spared);
    ids_sort(&tree->spared);
    if (tree->reaped.minflt) /* a hook ran */
        tree->io_before = io_of_reaped((struct transfers){ 0 });
    tree->reaped = (struct usage){ 0 };
}

/* Returns how many it reached. */
static uint32_t signal_members(const struct tree *tree, int number, struct ids *reached)
{
    AUTO(ids_free) struct ids members = { 0 };
    uint32_t count = 0;
    list_members(tree, &members);
    for (uint32_t i = 0; i < members.count; i++)
        if (!reached || ids_add(reached, members.items[i]))
            count += kill((pid_t)members.items[i], number) == 0;
    return count;
}

/* A process may fork while the list is made, so stopping goes on until no new one turns up. */
void tree_signal(const struct tree *tree, int number)
{
    AUTO(ids_free) struct ids reached = { 0 };
    while (signal_members(tree, number, &reached) && (number == SIGSTOP || number == SIGKILL))
        continue;
}

static double seconds_of(struct timeval time)
{
    return (double)time.tv_sec + (double)time.tv_usec / 1e6;
}

bool tree_reap(struct tree *tree, pid_t awaited, int *ret_status)
{
    struct usage *sum = &tree->reaped;
    struct rusage used;
    bool found = false;
    int status;
    for (pid_t child; (child = wait4(-1, &status, WNOHANG | __WALL, &used)) > 0;) {
        tree->helper = child == tree->helper ? 0 : tree->helper;
        if (child == awaited) {
            found = true;
            *ret_status = status;
        }
        if (ids_remove(&tree->spared, (uint32_t)child))
            continue;
        sum->utime += seconds_of(used.ru_utime);
        sum->stime += seconds_of(used.ru_stime);
        sum->ru_maxrss_kib = MAX(sum->ru_maxrss_kib, (uint64_t)used.ru_maxrss);
        sum->minflt += (uint64_t)used.ru_minflt;
        sum->majflt += (uint64_t)used.ru_majflt;
        sum->inblock += (uint64_t)used.ru_inblock;
        sum->oublock += (uint64_t)used.ru_oublock;
        sum->nvcsw += (uint64_t)used.ru_nvcsw;
        sum->nivcsw += (uint64_t)used.ru_nivcsw;
    }
    return found;
}

double tree_reaped_cpu(const struct tree *tree)
{
    return tree->reaped.utime + tree->reaped.stime;
}

void tree_sample(const struct tree *tree, struct usage *usage)
{
    AUTO(ids_free) struct ids members = { 0 };
    double ticks = 0, vmem = 0, pages = 0;
    struct transfers io = io_of_reaped(tree->io_before);
    struct process process;
    list_members(tree, &members);
    for (uint32_t i = 0; i < members.count; i++) {
        AUTO(freep) char *io_path = xasprintf("/proc/%u/io", members.items[i]);
        if (!read_process(members.items[i], &process))
            continue;
        ticks += process.column[STAT_UTIME] + process.column[STAT_STIME] + process.column[STAT_CUTIME] +
                 process.column[STAT_CSTIME];
        vmem += process.column[STAT_VSIZE];
        pages += process.column[STAT_RSS];
        add_io(&io, 1, io_path);
    }
    double cpu = MAX(usage->cpu, tree_reaped_cpu(tree) + ticks / (double)sysconf(_SC_CLK_TCK));
    usage->mem += (cpu - usage->cpu) * (members.count ? vmem : usage->vmem) / GIB;
    usage->cpu = cpu;
    usage->io = MAX(usage->io, io.gib);
    usage->ioops = MAX(usage->ioops, io.calls);
    usage->vmem = vmem;
    usage->rss = pages * (double)sysconf(_SC_PAGESIZE);
    usage->maxvmem = MAX(usage->maxvmem, usage->vmem);
    usage->maxrss = MAX(usage->maxrss, usage->rss);
}

static bool runs_program(const struct tree *tree, const char *name)
{
    AUTO(ids_free) struct ids members = { 0 };
    list_members(tree, &members);
    for (uint32_t i = 0; i < members.count; i++) {
        AUTO(buf_free) struct buf text = { 0 };
        if (read_proc(members.items[i], "comm", &text) == 0 && streq(text_trim(text.data), name))
            return true;
    }
    return false;
}

void tree_await_program(struct tree *tree, const char *name, uint64_t usec)
{
    int status;
    for (uint64_t end = monotonic_usec() + usec; runs_program(tree, name) && monotonic_usec() < end;) {
        usleep(5 * RECHECK_USEC);
        tree_reap(tree, 0, &status);
    }
}

static void kill_and_reap(struct tree *tree)
{
    int status;
    tree_reap(tree, 0, &status);
    while (signal_members(tree, SIGKILL, NULL)) {
        usleep(RECHECK_USEC);
        tree_reap(tree, 0, &status);
    }
}

void tree_end_job(struct tree *tree, struct usage *usage)
{
    kill_and_reap(tree);
    tree_sample(tree, usage);
    struct usage final = tree->reaped;
    final.cpu = usage->cpu;
    final.mem = usage->mem;
    final.io = usage->io;
    final.ioops = usage->ioops;
    final.maxvmem = usage->maxvmem;
    final.maxrss = MAX(usage->maxrss, (double)(final.ru_maxrss_kib * KIB));
    *usage = final;
}

void tree_end(struct tree *tree)
{
    ids_free(&tree->spared);
    kill_and_reap(tree);
}

void orphans_kill(gid_t gid, pid_t session, uid_t uid)
{
    for (bool found = true; found; usleep(RECHECK_USEC)) {
        AUTO(ids_free) struct ids all = { 0 };
        found = false;
        list_all(&all);
        for (uint32_t i = 0; i < all.count; i++) {
            AUTO(buf_free) struct buf status = { 0 };
            struct process process;
            if (!read_process(all.items[i], &process) || read_proc(all.items[i], "status", &status) < 0)
                continue;
            if ((gid && status_line_has(&status, "\nGroups:", gid)) ||
                (session && process.column[STAT_SESSION] == session && status_line_has(&status, "\nUid:", uid)))
                found |= kill((pid_t)all.items[i], SIGKILL) == 0 && !process.zombie;
        }
    }
}
