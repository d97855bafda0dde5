/* hog {memory MIB | space MIB | cpu SECONDS} [stay]: touches memory, only reserves it, or computes. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    if (argc < 3)
        return 2;
    size_t amount = strtoul(argv[2], NULL, 10);
    if (strcmp(argv[1], "cpu") == 0) {
        while (clock() < (clock_t)amount * CLOCKS_PER_SEC)
            continue;
    } else {
        char *memory =
            mmap(NULL, amount << 20, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
        if (memory == MAP_FAILED) {
            puts("refused");
            return 1;
        }
        for (size_t at = 0; strcmp(argv[1], "memory") == 0 && at < amount << 20; at += 4096)
            memory[at] = 1;
    }
    return argc > 3 ? pause() : puts("done") < 0;
}
