/* qrsh_starter FILE: starts the command of qrsh, which its shepherd has left in the file.
 * With the built-in streams the file is a descriptor, and the command takes this process's place. Under ssh the
 * shepherd sees only the daemon, so this stays, and leaves the command's status in the file. */
#include "base/file.h"
#include "base/number.h"
#include "base/text.h"
#include "model/job.h"
#include "model/program.h"

#include <sys/wait.h>

static int start(struct program *program)
{
    static const char *const from_ssh[] = { "DISPLAY", "XAUTHORITY", "SSH_AUTH_SOCK", "KRB5CCNAME", "TERM" };
    for (size_t i = 0; i < ARRAY_SIZE(from_ssh); i++)
        if (getenv(from_ssh[i]))
            pairs_set(&program->environment, from_ssh[i], getenv(from_ssh[i]));
    bool entered = chdir(program->directory) == 0;
    if (entered)
        program_exec(program);
    fprintf(stderr,
            entered ? "qrsh_starter: executing child process %s failed: %s\n"
                    : "qrsh_starter: cannot change to directory %s: %s\n",
            entered ? program->path : program->directory, strerror(errno));
    return 1;
}

static int start_and_wait(struct program *program, const char *path)
{
    int status = 0;
    pid_t child = fork();
    if (child == 0)
        _exit(start(program));
    signal(SIGINT, SIG_IGN); /* a terminal sends these to both */
    signal(SIGQUIT, SIG_IGN);
    if (child < 0 || waitpid(child, &status, 0) < 0) {
        perror("qrsh_starter");
        return 1;
    }
    AUTO(freep) char *text = xasprintf("%d", status);
    if (file_write(AT_FDCWD, path, 0600, text, strlen(text)) < 0)
        fprintf(stderr, "qrsh_starter: the exit status will not be accounted: %s: %s\n", path, strerror(errno));
    return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

int main(int argc, char **argv)
{
    AUTO(program_clear) struct program program = { 0 };
    AUTO(buf_free) struct buf packed = { 0 };
    struct error err = { 1, "it is incomplete" };
    int32_t fd = -1;
    if (argc != 2 || *argv[1] == '-') {
        fputs("usage: qrsh_starter file\nIt is started for qrsh, not by hand.\n", stderr);
        return 1;
    }
    size_t most = 4 * JOB_MOST_ENVIRONMENT_BYTES;
    int rc = parse_i32(argv[1], &fd) ? fd_read_all(fd, most, &packed) : file_read(AT_FDCWD, argv[1], most, &packed);
    closep(&fd);
    if (rc < 0 || object_unpack(&program_type, &program, packed.data, packed.size, &err) < 0 || !program.path ||
        !program.directory || !program.shell || !program.words.count) {
        fprintf(stderr, "qrsh_starter: cannot read the command from %s: %s\n", argv[1],
                rc < 0 ? strerror(-rc) : err.text);
        return 1;
    }
    return fd >= 0 ? start(&program) : start_and_wait(&program, argv[1]);
}
