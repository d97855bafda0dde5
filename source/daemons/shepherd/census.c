#include "census.h"

#include <sys/socket.h>

/* A line that is full or has ended loses only this message. */
static void tell(int line, struct memory memory)
{
    send(line, &memory, sizeof memory, MSG_DONTWAIT | MSG_NOSIGNAL);
}

/* False if there is none, or if the task has ended since. */
static bool read_last_answer(int line, struct memory *answer)
{
    bool answered = false;
    ssize_t size;
    while ((size = recv(line, answer, sizeof *answer, MSG_DONTWAIT)) == sizeof *answer)
        answered = true;
    return answered && size < 0 && errno == EAGAIN;
}

struct memory census_collect(struct shepherd *shepherd)
{
    struct memory sum = shepherd->census.own, answer;
    for (uint32_t i = 0; i < shepherd->tasks.count; i++) {
        if (read_last_answer((int)shepherd->tasks.items[i], &answer)) {
            sum.vmem += answer.vmem;
            sum.rss += answer.rss;
        }
    }
    return sum;
}

void census_ask(struct shepherd *shepherd, struct memory own, struct memory last_sum)
{
    shepherd->census.own = own;
    for (uint32_t i = 0; i < shepherd->tasks.count; i++)
        tell((int)shepherd->tasks.items[i], last_sum);
}

bool census_hear(struct shepherd *shepherd)
{
    struct census *census = &shepherd->census;
    struct memory sum;
    ssize_t size;
    while ((size = recv(shepherd->holder, &sum, sizeof sum, MSG_DONTWAIT)) == sizeof sum) {
        census->is_asked = true;
        census->sum = (struct memory){ MAX(census->sum.vmem, sum.vmem), MAX(census->sum.rss, sum.rss) };
    }
    return size < 0 && errno == EAGAIN;
}

struct memory census_answer(struct shepherd *shepherd, struct memory own)
{
    struct census asked = shepherd->census;
    shepherd->census = (struct census){ 0 };
    if (asked.is_asked)
        tell(shepherd->holder, own);
    return asked.sum;
}
