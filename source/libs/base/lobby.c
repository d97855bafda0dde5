#include "base/lobby.h"

#include <arpa/inet.h>

struct lobby_origin {
    struct in6_addr address;
    unsigned count;
    TAILQ_HEAD(, seat) oldest_first;
};

static struct in6_addr address_of(int fd)
{
    union {
        struct sockaddr any;
        struct sockaddr_in v4;
        struct sockaddr_in6 v6;
    } from = { .v6 = { 0 } };
    struct in6_addr address = { 0 };
    if (fd < 0 || getpeername(fd, &from.any, &(socklen_t){ sizeof from }) < 0)
        return address;
    if (from.any.sa_family == AF_INET)
        address = (struct in6_addr){ .s6_addr32 = { 0, 0, htonl(0xffff), from.v4.sin_addr.s_addr } };
    return from.any.sa_family == AF_INET6 ? from.v6.sin6_addr : address;
}

void lobby_enter(struct lobby *lobby, struct seat *seat, int fd, void *owner)
{
    struct in6_addr address = address_of(fd);
    struct lobby_origin *origin = map_get_bytes(&lobby->origins, &address, sizeof address);
    if (!origin) {
        origin = xcalloc(1, sizeof *origin);
        origin->address = address;
        TAILQ_INIT(&origin->oldest_first);
        map_put_bytes(&lobby->origins, &address, sizeof address, origin);
    }
    *seat = (struct seat){ .origin = origin, .owner = owner };
    TAILQ_INSERT_TAIL(&origin->oldest_first, seat, link);
    origin->count++;
    lobby->count++;
}

void lobby_leave(struct lobby *lobby, struct seat *seat)
{
    struct lobby_origin *origin = TAKE(seat->origin);
    if (!origin)
        return;
    TAILQ_REMOVE(&origin->oldest_first, seat, link);
    lobby->count--;
    if (--origin->count == 0)
        free(map_remove_bytes(&lobby->origins, &origin->address, sizeof origin->address));
}

void *lobby_next_to_go(const struct lobby *lobby)
{
    const struct lobby_origin *busiest = NULL;
    MAP_EACH (struct lobby_origin, origin, &lobby->origins)
        if (!busiest || origin->count > busiest->count)
            busiest = origin;
    return busiest ? TAILQ_FIRST(&busiest->oldest_first)->owner : NULL;
}

char *seat_address(const struct seat *seat)
{
    char text[INET6_ADDRSTRLEN];
    const struct in6_addr *address = seat->origin ? &seat->origin->address : &in6addr_any;
    if (IN6_IS_ADDR_UNSPECIFIED(address))
        return NULL;
    return xstrdup(IN6_IS_ADDR_V4MAPPED(address) ? inet_ntop(AF_INET, &address->s6_addr32[3], text, sizeof text)
                                                 : inet_ntop(AF_INET6, address, text, sizeof text));
}
