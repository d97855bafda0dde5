#include "stream/dial.h"

#include "base/text.h"

#include <netdb.h>

#define CONNECT_SECONDS 10
#define FIRST_TRY_SECONDS 4 /* the shepherd waits for little more than ten */

int tcp_dial(const char *host, uint32_t port, time_t seconds, struct error *err)
{
    AUTO(freep) char *service = xasprintf("%u", port);
    struct addrinfo *all;
    int code = getaddrinfo(host, service, &(struct addrinfo){ .ai_socktype = SOCK_STREAM }, &all), rc = -ENOENT;
    if (code)
        return error_set(err, -EHOSTUNREACH, "error: cannot find host %s: %s", host, gai_strerror(code));
    for (const struct addrinfo *each = all; each && rc < 0; each = each->ai_next) {
        AUTO(closep) int fd = socket(each->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
        rc = fd < 0 ||
                     setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &(struct timeval){ seconds, 0 }, sizeof(struct timeval)) <
                         0 ||
                     connect(fd, each->ai_addr, each->ai_addrlen) < 0
                 ? error_errno(err, "error: cannot connect to port %u of host %s", port, host)
                 : take_fd(&fd);
    }
    freeaddrinfo(all);
    return rc == -ECONNREFUSED ? -ECONNRESET : rc; /* the command has ended without us */
}

static bool is_loopback(const char *address)
{
    return text_after(address, "127.") || streq(address, "::1");
}

/* The address that qmaster knows needs no resolver; but it may be on a network that this host cannot reach. */
int stream_dial(const char *host, const char *address, uint32_t port, const char *own_host, struct error *err)
{
    bool has_address = address && (!is_loopback(address) || streq(host, own_host));
    int fd = has_address ? tcp_dial(address, port, FIRST_TRY_SECONDS, err) : -EHOSTUNREACH;
    return fd < 0 && fd != -ECONNRESET ? tcp_dial(host, port, CONNECT_SECONDS, err) : fd;
}
