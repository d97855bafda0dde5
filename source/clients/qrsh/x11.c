/* qrsh -X: the user's X server, and the cookie that it wants. That never leaves this host. */
#include "base/file.h"
#include "base/number.h"
#include "qrsh.h"
#include "stream/dial.h"

#include <spawn.h>
#include <sys/wait.h>

#define CONNECT_SECONDS 5
#define ID_BYTES sizeof(uint32_t)

/* A server on this host may have its socket in the abstract namespace alone. */
static int dial_socket(uint32_t number, bool abstract)
{
    struct sockaddr_un address = { .sun_family = AF_UNIX };
    size_t length =
        (size_t)snprintf(address.sun_path + abstract, sizeof address.sun_path - 1, "/tmp/.X11-unix/X%u", number);
    socklen_t size = (socklen_t)(offsetof(struct sockaddr_un, sun_path) + length + 1);
    AUTO(closep) int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    return fd < 0 || connect(fd, (struct sockaddr *)&address, size) < 0 ? -errno : take_fd(&fd);
}

static int dial_server(const struct x11 *x11, struct error *err)
{
    if (x11->host)
        return tcp_dial(x11->host, X11_FIRST_PORT + x11->number, CONNECT_SECONDS, err);
    int fd = dial_socket(x11->number, false);
    fd = fd < 0 ? dial_socket(x11->number, true) : fd;
    return fd < 0
               ? error_set(err, fd, "error: cannot reach the X server of display :%u: %s", x11->number, strerror(-fd))
               : fd;
}

/* Without xauth or an entry there is no cookie, and the server may want none. */
static void find_cookie(struct x11 *x11, const char *display)
{
    AUTO(buf_free) struct buf text = { 0 };
    AUTO(freep) char *name = streq(x11->host, "localhost") ? xasprintf("unix:%u", x11->number) : xstrdup(display);
    posix_spawn_file_actions_t actions;
    pid_t child;
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) < 0 || posix_spawn_file_actions_init(&actions))
        return;
    AUTO(closep) int reading = ends[0];
    bool runs =
        posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO) == 0 &&
        posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0) == 0 &&
        posix_spawnp(&child, "xauth", &actions, NULL, (char *[]){ "xauth", "-i", "list", name, NULL }, environ) == 0;
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    if (!runs)
        return;
    const char *entry = fd_read_all(reading, MIB, &text) == 0 ? strstr(buf_text(&text), " " X11_COOKIE_NAME " ") : NULL;
    size_t size = 0;
    waitpid(child, NULL, 0);
    entry = entry ? entry + strlen(" " X11_COOKIE_NAME) : "";
    x11->has_cookie =
        sodium_hex2bin(x11->cookie, sizeof x11->cookie, entry, strcspn(entry, "\n"), " ", &size, NULL) == 0 &&
        size == sizeof x11->cookie;
}

/* A display is [host]:number[.screen]. */
int x11_prepare(struct x11 *x11, struct error *err)
{
    const char *display = getenv("DISPLAY");
    if (!display || !*display)
        return error_set(err, -EINVAL, "error: -X needs a display to forward to, but DISPLAY is not set");
    const char *colon = strrchr(display, ':');
    AUTO(freep) char *number = colon ? xstrndup(colon + 1, strcspn(colon + 1, ".")) : NULL;
    if (!colon || !parse_u32(number, &x11->number) || x11->number > UINT16_MAX - X11_FIRST_PORT)
        return error_set(err, -EINVAL, "error: -X needs a DISPLAY such as :0 or host:10.0, not \"%s\"", display);
    if (colon > display && !text_after(display, "unix:"))
        x11->host = xstrndup(display, (size_t)(colon - display));
    x11->is_wanted = true;
    find_cookie(x11, display);
    return 0;
}

void x11_connect(const struct x11 *x11, struct tunnel *tunnel, struct stream *stream, const struct record *record)
{
    unsigned char setup[X11_SETUP_BYTES];
    struct error err;
    if (!x11->is_wanted || record->size != ID_BYTES + X11_HEAD_BYTES)
        return;
    int fd = dial_server(x11, &err);
    size_t size =
        x11_setup((const unsigned char *)record->data + ID_BYTES, x11->has_cookie ? x11->cookie : NULL, setup);
    if (fd < 0)
        fprintf(stderr, isatty(STDERR_FILENO) ? "%s\r\n" : "%s\n", err.text);
    else
        send(fd, setup, size, MSG_NOSIGNAL); /* a failure shows when it is read */
    tunnel_add(tunnel, stream, record->number, fd);
}
