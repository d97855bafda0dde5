#include "sensors.h"

#include "base/file.h"
#include "base/signals.h"
#include "base/version.h"
#include "launch.h"
#include "model/names.h"

#include <event2/buffer.h>
#include <event2/bufferevent.h>
#include <pwd.h>
#include <signal.h>
#include <sys/wait.h>

#define MOST_LINE_BYTES (4 * KIB)
#define MOST_VALUES 256
#define PATIENCE_REPORTS 3
#define LEAST_PATIENCE_USEC (10 * USEC_PER_SEC)
#define MOST_ALLOWANCE_USEC (3600 * USEC_PER_SEC)

struct load_sensor {
    struct execd *execd;
    char *command; /* [user@]path */
    pid_t pid;
    struct timespec modified;
    struct bufferevent *stream;
    bool asked, complained;
    uint64_t asked_usec;
    uint64_t allowance_usec; /* twice the time for which it was last silent, so that a slow one gets through */
    uint64_t slowest_usec;   /* of its answers */
    struct strv values, coming;
};

static const char *path_of(const char *command)
{
    size_t length = strcspn(command, "@/");
    return command[length] == '@' ? command + length + 1 : command;
}

static void complain(struct load_sensor *sensor, const char *problem)
{
    if (!sensor->complained)
        log_warning("load sensor %s: %s", sensor->command, problem);
    sensor->complained = true;
}

static void stop(struct load_sensor *sensor)
{
    if (!sensor->stream)
        return;
    bufferevent_free(TAKE(sensor->stream));
    kill(-sensor->pid, SIGKILL);
    kill(sensor->pid, SIGKILL); /* it may have no group yet */
    ids_add(&sensor->execd->ended_sensors, (uint32_t)sensor->pid);
    strv_free(&sensor->values);
    strv_free(&sensor->coming);
}

static bool are_equal(const struct strv *a, const struct strv *b)
{
    for (uint32_t i = 0; a->count == b->count && i < a->count; i++)
        if (!streq(a->items[i], b->items[i]))
            return false;
    return a->count == b->count;
}

/* Values for other hosts keep the host in their names. */
static void take_line(struct load_sensor *sensor, char *line)
{
    char *name = strchr(line, ':'), *value = name ? strchr(name + 1, ':') : NULL;
    if (streq(line, "begin") || streq(line, "start")) {
        strv_free(&sensor->coming);
    } else if (streq(line, "end")) {
        if (!are_equal(&sensor->values, &sensor->coming))
            timer_start(sensor->execd->report_due, 0);
        strv_move(&sensor->values, &sensor->coming);
        if (sensor->allowance_usec)
            log_warning("load sensor %s: it answers again", sensor->command);
        sensor->slowest_usec = MAX(sensor->slowest_usec, monotonic_usec() - sensor->asked_usec);
        sensor->allowance_usec = 0;
        sensor->asked = false;
    } else if (value && sensor->coming.count < MOST_VALUES && value > name + 1 &&
               !memchr(line, '=', (size_t)(value - line))) {
        *name++ = *value++ = '\0';
        AUTO(freep) char *host = host_label(line), *key = xasprintf("%s:%s", host, name);
        pairs_set(&sensor->coming, streq(host, sensor->execd->cell.host) ? name : key, value);
    } else if (*line) {
        complain(sensor, value ? "it reports too many values, or one without a name" : "a line is not host:name:value");
    }
}

static void on_output(struct bufferevent *stream, void *context)
{
    struct load_sensor *sensor = context;
    struct evbuffer *input = bufferevent_get_input(stream);
    for (char *line; (line = evbuffer_readln(input, NULL, EVBUFFER_EOL_CRLF)); free(line))
        if (sensor->asked)
            take_line(sensor, text_trim(line));
    if (evbuffer_get_length(input) > MOST_LINE_BYTES) {
        complain(sensor, "a line is too long");
        stop(sensor);
    } else if (!sensor->asked || sensor->complained) { /* one that never stops talking waits for the next round */
        bufferevent_disable(stream, EV_READ);
    }
}

static void on_end(UNUSED struct bufferevent *stream, UNUSED short what, void *sensor)
{
    complain(sensor, "it has ended, and is started again");
    stop(sensor);
}

/* Without user@ it runs as the admin user. */
static void start(struct load_sensor *sensor)
{
    struct execd *execd = sensor->execd;
    const char *path = path_of(sensor->command);
    AUTO(freep) char *user =
        path > sensor->command ? xstrndup(sensor->command, (size_t)(path - sensor->command - 1)) : NULL;
    AUTO(strv_free) struct strv environment = { 0 };
    const struct passwd *entry = user ? getpwnam(user) : NULL;
    struct account account = entry ? (struct account){ entry->pw_uid, entry->pw_gid } : execd->admin;
    int ends[2];
    if ((user && !entry) || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0) {
        complain(sensor, user && !entry ? "there is no such user" : strerror(errno));
        return;
    }
    AUTO(closep) int ours = ends[0], theirs = ends[1];
    cluster_variables(execd, &environment);
    strv_push(&environment, "PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin");
    if ((sensor->pid = fork()) == 0) {
        signals_reset();
        if (setsid() >= 0 && dup2(theirs, STDIN_FILENO) >= 0 && dup2(theirs, STDOUT_FILENO) >= 0 &&
            service_become(account) == 0) {
            execve(path, (char *[]){ (char *)path, NULL }, environment.items);
            execve("/bin/sh", (char *[]){ "sh", (char *)path, NULL }, environment.items);
        }
        _exit(127);
    }
    if (sensor->pid < 0 || evutil_make_socket_nonblocking(ours) < 0) {
        complain(sensor, strerror(errno));
        return;
    }
    sensor->asked = false;
    sensor->stream = stream_from_socket(execd->loop, take_fd(&ours));
    bufferevent_setcb(sensor->stream, on_output, NULL, on_end, sensor);
}

static void stop_if_hung(struct load_sensor *sensor)
{
    uint64_t silence = monotonic_usec() - sensor->asked_usec,
             usual = MAX(LEAST_PATIENCE_USEC,
                         PATIENCE_REPORTS * seconds_to_usec(sensor->execd->config->load_report_time.value));
    if (!sensor->stream || !sensor->asked ||
        silence < MAX(usual, MAX(sensor->allowance_usec, 2 * sensor->slowest_usec)))
        return;
    log_warning("load sensor %s: no answer for %" PRIu64 " s; its values are dropped, and it is started again",
                sensor->command, silence / USEC_PER_SEC);
    sensor->allowance_usec = MIN(2 * silence, MOST_ALLOWANCE_USEC);
    stop(sensor);
    timer_start(sensor->execd->report_due, 0);
}

static void ask(struct load_sensor *sensor)
{
    struct stat status;
    stop_if_hung(sensor);
    if (stat(path_of(sensor->command), &status) < 0) {
        complain(sensor, strerror(errno));
        stop(sensor);
        return;
    }
    if (memcmp(&status.st_mtim, &sensor->modified, sizeof sensor->modified) != 0) {
        stop(sensor);
        sensor->modified = status.st_mtim;
        sensor->complained = false;
        sensor->allowance_usec = sensor->slowest_usec = 0;
    }
    if (!sensor->stream)
        start(sensor);
    if (!sensor->stream)
        return;
    if (bufferevent_enable(sensor->stream, EV_READ | EV_WRITE) < 0 ||
        (!sensor->asked && bufferevent_write(sensor->stream, "\n", 1) < 0))
        stop(sensor);
    if (!sensor->asked)
        sensor->asked_usec = monotonic_usec();
    sensor->asked = true;
}

void sensors_ask(struct execd *execd)
{
    AUTO(freep) char *installed = xasprintf("%s/bin/" PRODUCT_ARCH "/qloadsensor", execd->cell.root);
    AUTO(strv_free) struct strv commands = { 0 };
    strv_split(&commands, text_or(execd->config->load_sensor, ""), LIST_SEPARATORS);
    if (access(installed, X_OK) == 0)
        strv_add(&commands, installed);
    MAP_EACH (struct load_sensor, sensor, &execd->sensors) {
        if (!strv_contains(&commands, sensor->command)) {
            stop(map_remove(&execd->sensors, sensor->command));
            free(sensor->command);
            free(sensor);
        }
    }
    EACH (char, command, &commands) {
        struct load_sensor *sensor = map_get(&execd->sensors, command);
        if (!sensor) {
            *(sensor = xmalloc(sizeof *sensor)) = (struct load_sensor){ execd, xstrdup(command) };
            map_put(&execd->sensors, command, sensor);
        }
        ask(sensor);
    }
    for (uint32_t i = execd->ended_sensors.count; i-- > 0;) /* one that hangs on a file server dies only later */
        if (waitpid((pid_t)execd->ended_sensors.items[i], NULL, WNOHANG) != 0)
            ids_remove(&execd->ended_sensors, execd->ended_sensors.items[i]);
}

void sensors_add_values(const struct execd *execd, struct strv *load)
{
    MAP_EACH (struct load_sensor, sensor, &execd->sensors)
        strv_extend(load, &sensor->values);
    pairs_fold(load);
}

void sensors_stop(struct execd *execd)
{
    MAP_EACH (struct load_sensor, sensor, &execd->sensors)
        stop(sensor);
}
