#include "sim.h"

struct sim sim;

const struct identity people[USERS + 1] = { { 1001, 1001, "alice", "staff", "master" },
                                            { 1002, 1001, "bob", "staff", "master" },
                                            { 0, 0, "root", "root", "master" } };
const char *const job_names[NAMES] = { "align", "again", "merge", "plot" };

uint32_t draw(uint32_t bound)
{
    uint64_t mixed = sim.random += 0x9e3779b97f4a7c15; /* SplitMix64 */
    mixed = (mixed ^ mixed >> 30) * 0xbf58476d1ce4e5b9;
    mixed = (mixed ^ mixed >> 27) * 0x94d049bb133111eb;
    return (uint32_t)((mixed ^ mixed >> 31) % bound);
}

void trace(const char *format, ...)
{
    va_list values;
    if (!sim.traces)
        return;
    printf("%6lu ", sim.step);
    va_start(values, format);
    vprintf(format, values);
    va_end(values);
    putchar('\n');
}

void print_replay(void)
{
    printf("FAIL seed %lu, step %lu; replay it with SEED=%lu TRACE=1 ./aimk test simulate\n0 passed, 1 failed\n",
           sim.seed, sim.step, sim.seed);
    fflush(stdout);
}

void fail(const char *format, ...)
{
    va_list values;
    va_start(values, format);
    vprintf(format, values);
    va_end(values);
    putchar('\n');
    print_replay();
    _exit(1);
}

void letters_post(struct letters *letters, struct letter letter)
{
    struct letter *copy = xmalloc(sizeof *copy);
    *copy = letter;
    STAILQ_INSERT_TAIL(letters, copy, link);
}

struct letter *letters_take(struct letters *letters)
{
    struct letter *first = STAILQ_FIRST(letters);
    if (first)
        STAILQ_REMOVE_HEAD(letters, link);
    return first;
}

void letters_drop(struct letters *letters)
{
    while (!STAILQ_EMPTY(letters))
        free(letters_take(letters));
}
