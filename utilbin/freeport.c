/* freeport: prints a TCP port that is free on the loopback interface just now, for a personal cluster. */
#include "base/core.h"

#include <netinet/in.h>

int main(void)
{
    struct sockaddr_in address = { .sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK) };
    socklen_t length = sizeof address;
    AUTO(closep) int fd = socket(AF_INET, SOCK_STREAM, 0);
    if (fd < 0 || bind(fd, (struct sockaddr *)&address, length) < 0 ||
        getsockname(fd, (struct sockaddr *)&address, &length) < 0) {
        perror("freeport");
        return 1;
    }
    return printf("%u\n", ntohs(address.sin_port)) < 0 || fflush(stdout) != 0;
}
