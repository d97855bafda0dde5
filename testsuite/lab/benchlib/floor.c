/* The least that some of the benchmark's rows take, with none of the product's code.
 *
 *   floor serve              answers each caller of the socket ./socket
 *   floor query|submit|wait  a caller. A submission is synced; to wait, a task is run between two syncs
 *   floor memory COUNT       takes as much fresh memory as qmaster does for that many runs
 *   floor bare COUNT         runs that many tasks, as `sh -c /bin/true`, four at a time
 *   floor shepherded COUNT   and gives each a parent of its own, a TMPDIR, and the files that a job finds in its spool
 */
#define _GNU_SOURCE /* NOLINT */
#include <fcntl.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

#define AT_ONCE 4
#define RUN_BYTES 1400
#define RECORD_BYTES 512
#define JOURNAL_RECORDS 16384

static const struct sockaddr_un address = { AF_UNIX, "socket" };
static const char record[RECORD_BYTES];

static void need(bool holds)
{
    if (holds)
        return;
    perror("floor");
    exit(1);
}

static void in_child(void (*work)(void))
{
    int status;
    pid_t child = fork();
    if (child == 0) {
        work();
        _exit(0);
    }
    need(child > 0 && waitpid(child, &status, 0) == child && status == 0);
}

static void become_task(void)
{
    need(execl("/bin/sh", "sh", "-c", "/bin/true", NULL) == 0);
}

static void shepherd(void)
{
    static const char *const files[] = {
        "pid", "job_pid", "config", "environment", "addgrpid", "pe_hostfile", "error"
    };
    char tmpdir[64];
    snprintf(tmpdir, sizeof tmpdir, "/dev/shm/floor%d", getpid());
    need(setsid() > 0 && mkdir(tmpdir, 0700) == 0);
    for (size_t i = 0; i < sizeof files / sizeof *files; i++) {
        int fd = open(files[i], O_WRONLY | O_CREAT, 0644);
        need(fd >= 0 && write(fd, record, sizeof record) > 0 && close(fd) == 0);
    }
    in_child(become_task);
    for (size_t i = 0; i < sizeof files / sizeof *files; i++)
        need(unlink(files[i]) == 0);
    need(rmdir(tmpdir) == 0);
}

static void run_tasks(long count, void (*task)(void))
{
    for (char name[] = "0"; *name < '0' + AT_ONCE; ++*name) {
        if (fork() != 0)
            continue;
        mkdir(name, 0755);
        need(chdir(name) == 0);
        for (long done = 0; done < count / AT_ONCE; done++)
            in_child(task);
        _exit(0);
    }
    for (int status; wait(&status) > 0;)
        need(status == 0);
}

/* The journal is written beforehand, so that a sync changes no metadata. */
static void commit(int journal)
{
    static off_t count;
    need(pwrite(journal, record, sizeof record, count++ % JOURNAL_RECORDS * RECORD_BYTES) > 0 &&
         fdatasync(journal) == 0);
}

static void serve(void)
{
    int listener = socket(AF_UNIX, SOCK_STREAM, 0), journal = open("journal", O_WRONLY | O_CREAT, 0600);
    for (int i = 0; i < JOURNAL_RECORDS; i++)
        need(write(journal, record, sizeof record) > 0);
    need(fsync(journal) == 0 && bind(listener, &address, sizeof address) == 0 && listen(listener, SOMAXCONN) == 0);
    for (char kind = 0;;) {
        int caller = accept(listener, NULL, NULL);
        need(read(caller, &kind, 1) == 1);
        if (kind != 'q')
            commit(journal);
        if (kind == 'w') {
            in_child(shepherd);
            commit(journal);
        }
        need(write(caller, &kind, 1) == 1 && close(caller) == 0);
    }
}

int main(int argc, char **argv)
{
    need(argc > 1);
    if (argc > 2 && strcmp(argv[1], "memory") == 0) {
        size_t size = strtoul(argv[2], NULL, 10) * RUN_BYTES;
        volatile char *memory = malloc(size);
        need(memory);
        for (size_t at = 0; at < size; at += RUN_BYTES)
            memory[at] = 1;
    } else if (argc > 2) {
        run_tasks(strtol(argv[2], NULL, 10), strcmp(argv[1], "bare") == 0 ? become_task : shepherd);
    } else if (strcmp(argv[1], "serve") == 0) {
        serve();
    } else {
        int fd = socket(AF_UNIX, SOCK_STREAM, 0);
        need(connect(fd, &address, sizeof address) == 0 && write(fd, argv[1], 1) == 1 && read(fd, argv[1], 1) == 1);
    }
    return 0;
}
