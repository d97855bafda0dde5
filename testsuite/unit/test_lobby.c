/* Who makes room among the connections that wait. */
#include "unit.h"

#include "base/lobby.h"

#include <arpa/inet.h>

/* The accepted end of a connection from 127.0.0.HOST. */
static int call_from(uint32_t host)
{
    struct sockaddr_in to = { .sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK) }, from = to;
    from.sin_addr.s_addr = htonl(INADDR_LOOPBACK - 1 + host);
    AUTO(closep) int listener = socket(AF_INET, SOCK_STREAM, 0), caller = socket(AF_INET, SOCK_STREAM, 0);
    CU_ASSERT_FATAL(bind(listener, (struct sockaddr *)&to, sizeof to) == 0 && listen(listener, 1) == 0 &&
                    getsockname(listener, (struct sockaddr *)&to, &(socklen_t){ sizeof to }) == 0 &&
                    bind(caller, (struct sockaddr *)&from, sizeof from) == 0 &&
                    connect(caller, (struct sockaddr *)&to, sizeof to) == 0);
    return accept(listener, NULL, NULL);
}

TEST(the_busiest_address_loses_its_oldest)
{
    static const uint32_t hosts[] = { 2, 3, 4, 3, 4, 3 };
    static const size_t leaving[] = { 1, 3, 2, 0, 5, 4 };
    struct lobby lobby = { 0 };
    struct seat seats[ARRAY_SIZE(hosts)];
    for (size_t i = 0; i < ARRAY_SIZE(hosts); i++) {
        AUTO(closep) int fd = call_from(hosts[i]);
        lobby_enter(&lobby, &seats[i], fd, &seats[i]);
    }
    for (size_t i = 0; i < ARRAY_SIZE(leaving); i++) {
        CU_ASSERT_EQUAL(lobby.count, ARRAY_SIZE(hosts) - i);
        CU_ASSERT_PTR_EQUAL(lobby_next_to_go(&lobby), &seats[leaving[i]]);
        lobby_leave(&lobby, &seats[leaving[i]]);
    }
    lobby_leave(&lobby, &seats[0]);
    CU_ASSERT_EQUAL(lobby.count, 0);
    CU_ASSERT_PTR_NULL(lobby_next_to_go(&lobby));
}
