#include "display.h"

#include "base/file.h"

#include <arpa/inet.h>
#include <limits.h>

#define FIRST_NUMBER 10 /* the lower ones are for the host's own X servers */
#define LAST_NUMBER 999
#define FAMILY_LOCAL 256

char *display_authority(const char *tmpdir, unsigned number)
{
    return xasprintf("%s/.Xauthority.%u", tmpdir, number);
}

static int listen_at(const void *address, socklen_t size)
{
    AUTO(closep) int fd = socket(((const struct sockaddr *)address)->sa_family, SOCK_STREAM | SOCK_NONBLOCK, 0);
    return fd < 0 || setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){ 1 }, sizeof(int)) < 0 ||
                   bind(fd, address, size) < 0 || listen(fd, SOMAXCONN) < 0
               ? -errno
               : take_fd(&fd);
}

/* Whoever had the port at the other address of localhost would be sent the cookie. */
static int listen_on_loopback(unsigned number, int ret[2])
{
    in_port_t port = htons((uint16_t)(X11_FIRST_PORT + number));
    struct sockaddr_in four = { AF_INET, port, { htonl(INADDR_LOOPBACK) }, { 0 } };
    struct sockaddr_in6 six = { AF_INET6, port, .sin6_addr = IN6ADDR_LOOPBACK_INIT };
    AUTO(closep) int first = listen_at(&four, sizeof four);
    int second = first < 0 ? first : listen_at(&six, sizeof six);
    if (first < 0 || (second < 0 && second != -EAFNOSUPPORT && second != -EADDRNOTAVAIL))
        return second;
    ret[0] = take_fd(&first);
    ret[1] = MAX(second, -1);
    return 0;
}

static void put_counted(struct buf *out, const void *data, size_t size)
{
    buf_append(out, &(uint16_t){ htons((uint16_t)size) }, sizeof(uint16_t));
    buf_append(out, data, size);
}

/* Clients look for a display on loopback under the host's name. */
static int write_authority(const struct display *display)
{
    AUTO(buf_free) struct buf entry = { 0 };
    AUTO(freep) char *number = xasprintf("%u", display->number);
    char host[HOST_NAME_MAX + 1] = "";
    if (gethostname(host, HOST_NAME_MAX) < 0)
        return -errno;
    buf_append(&entry, &(uint16_t){ htons(FAMILY_LOCAL) }, sizeof(uint16_t));
    put_counted(&entry, host, strlen(host));
    put_counted(&entry, number, strlen(number));
    put_counted(&entry, X11_COOKIE_NAME, strlen(X11_COOKIE_NAME));
    put_counted(&entry, display->cookie, sizeof display->cookie);
    return file_write(AT_FDCWD, display->authority, 0600, entry.data, entry.size);
}

int display_open(struct display *display, const char *tmpdir, struct error *err)
{
    uint16_t number = FIRST_NUMBER;
    int rc;
    while ((rc = listen_on_loopback(number, display->listeners)) == -EADDRINUSE && number < LAST_NUMBER)
        number++;
    if (rc < 0)
        return error_set(err, rc, "cannot listen for X11 clients: %s", strerror(-rc));
    display->number = number;
    display->authority = display_authority(tmpdir, number);
    random_fill(display->cookie, sizeof display->cookie);
    for (size_t i = 0; i < DISPLAY_MOST_CALLERS; i++)
        display->callers[i].fd = -1;
    if ((rc = write_authority(display)) < 0) {
        error_format(err, 1, "cannot write %s: %s", display->authority, strerror(-rc));
        display_close(display);
    }
    return rc;
}

void display_close(struct display *display)
{
    if (!display->number)
        return;
    unlink(display->authority); /* or else it goes with the directory */
    free(display->authority);
    closep(&display->listeners[0]);
    closep(&display->listeners[1]);
    for (size_t i = 0; i < DISPLAY_MOST_CALLERS; i++)
        closep(&display->callers[i].fd);
    *display = (struct display){ 0 };
}

size_t display_sources(const struct display *display, struct pollfd *ret)
{
    if (!display->number)
        return 0;
    for (size_t i = 0; i < DISPLAY_SOURCES; i++)
        ret[i] = (struct pollfd){ i < 2 ? display->listeners[i] : display->callers[i - 2].fd, POLLIN, 0 };
    return DISPLAY_SOURCES;
}

/* The bytes that the protocol leaves unused may be anything. */
static bool fits_so_far(const struct display *display, const struct display_caller *caller)
{
    unsigned char right[X11_SETUP_BYTES];
    size_t cookie_at = X11_SETUP_BYTES - X11_COOKIE_BYTES;
    x11_setup(caller->setup, display->cookie, right);
    if (caller->size >= X11_HEAD_BYTES && memcmp(caller->setup + 6, right + 6, 4) != 0)
        return false;
    return caller->size < X11_SETUP_BYTES ||
           (memcmp(caller->setup + X11_HEAD_BYTES, X11_COOKIE_NAME, strlen(X11_COOKIE_NAME)) == 0 &&
            sodium_memcmp(caller->setup + cookie_at, display->cookie, X11_COOKIE_BYTES) == 0);
}

static void hear(struct display *display, struct display_caller *caller, struct tunnel *tunnel, struct stream *stream)
{
    ssize_t size = recv(caller->fd, caller->setup + caller->size, X11_SETUP_BYTES - caller->size, MSG_DONTWAIT);
    if (size < 0 && errno == EAGAIN)
        return;
    caller->size += (size_t)MAX(size, 0);
    if (size <= 0 || !stream || !fits_so_far(display, caller)) {
        close(take_fd(&caller->fd));
    } else if (caller->size == X11_SETUP_BYTES) {
        tunnel_put(stream, RECORD_X11, ++display->passed, caller->setup, X11_HEAD_BYTES);
        tunnel_add(tunnel, stream, display->passed, take_fd(&caller->fd));
    }
}

/* A new caller takes the place of the oldest, so silent ones keep nobody out. */
void display_serve(struct display *display, struct tunnel *tunnel, struct stream *stream, const struct pollfd *sources)
{
    for (size_t i = 0; display->number && i < DISPLAY_MOST_CALLERS; i++)
        if (sources[2 + i].revents)
            hear(display, &display->callers[i], tunnel, stream);
    for (size_t i = 0; display->number && i < 2; i++) {
        int fd = sources[i].revents ? accept(display->listeners[i], NULL, NULL) : -1;
        if (fd < 0)
            continue;
        struct display_caller *caller = &display->callers[display->accepted++ % DISPLAY_MOST_CALLERS];
        closep(&caller->fd);
        *caller = (struct display_caller){ fd };
    }
}
