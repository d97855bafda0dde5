/* scope_floor TASKS AT_ONCE: what systemd alone can do. Prints the tasks a second that run /bin/true, each in a scope
 * of its own, for one StartTransientUnit with the fewest properties. It has none of the product's code. */
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <systemd/sd-bus.h>
#include <time.h>
#include <unistd.h>

static void need(bool holds, const char *what)
{
    if (holds)
        return;
    fprintf(stderr, "scope_floor: cannot %s\n", what);
    exit(1);
}

static bool is_in(pid_t pid, const char *scope)
{
    char path[64], text[4096];
    snprintf(path, sizeof path, "/proc/%d/cgroup", pid);
    FILE *file = fopen(path, "r");
    need(file, "read a cgroup");
    text[fread(text, 1, sizeof text - 1, file)] = '\0';
    fclose(file);
    return strstr(text, scope);
}

static void run_task(void)
{
    int gate[2], status;
    char scope[64];
    sd_bus *bus;
    need(pipe(gate) == 0, "make a pipe");
    pid_t child = fork();
    need(child >= 0, "fork");
    if (child == 0) {
        close(gate[1]);
        need(read(gate[0], scope, 1) == 0 && execl("/bin/true", "true", NULL) == 0, "run /bin/true");
    }
    snprintf(scope, sizeof scope, "floor%d.scope", child);
    need(sd_bus_new(&bus) >= 0 && sd_bus_set_address(bus, "unix:path=/run/systemd/private") >= 0 &&
             sd_bus_start(bus) >= 0 &&
             sd_bus_call_method(bus, NULL, "/org/freedesktop/systemd1", "org.freedesktop.systemd1.Manager",
                                "StartTransientUnit", NULL, NULL, "ssa(sv)a(sa(sv))", scope, "fail", 2, "PIDs", "au", 1,
                                child, "Slice", "s", "floor.slice", 0) >= 0,
         "start a scope");
    sd_bus_flush_close_unref(bus);
    for (useconds_t pause = 1000; !is_in(child, scope); pause *= 2)
        need(pause < 60000000 && usleep(pause) == 0, "find the task in its scope");
    close(gate[0]);
    close(gate[1]);
    need(waitpid(child, &status, 0) == child && status == 0, "end a task well");
}

int main(int argc, char **argv)
{
    struct timespec began, ended;
    long tasks = argc == 3 ? strtol(argv[1], NULL, 10) : 0, at_once = argc == 3 ? strtol(argv[2], NULL, 10) : 0;
    need(tasks > 0 && at_once > 0, "do without TASKS and AT_ONCE");
    clock_gettime(CLOCK_MONOTONIC, &began);
    for (long worker = 0; worker < at_once; worker++) {
        pid_t child = fork();
        need(child >= 0, "fork");
        for (long task = worker; child == 0 && task < tasks; task += at_once)
            run_task();
        if (child == 0)
            return 0;
    }
    for (int status; wait(&status) > 0;)
        need(status == 0, "run all tasks");
    clock_gettime(CLOCK_MONOTONIC, &ended);
    printf("%f\n",
           (double)tasks / ((double)(ended.tv_sec - began.tv_sec) + (double)(ended.tv_nsec - began.tv_nsec) / 1e9));
    return 0;
}
