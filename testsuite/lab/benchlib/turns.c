/* Preloaded into qmaster: adds a line to the file TURNS_FILE for each turn of the event loop that takes over a
 * millisecond, with the seconds that passed and those of them that the thread computed. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <time.h>

static double seconds(clockid_t clock)
{
    struct timespec time;
    if (clock_gettime(clock, &time) < 0)
        abort();
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

int epoll_wait(int epfd, struct epoll_event *events, int maxevents, int timeout)
{
    static double began, computed;
    double length = seconds(CLOCK_MONOTONIC) - began;
    if (began > 0 && length > 0.001) {
        double work = seconds(CLOCK_THREAD_CPUTIME_ID) - computed;
        FILE *file = fopen(getenv("TURNS_FILE"), "a");
        if (!file || fprintf(file, "%f %f\n", length, work) < 0 || fclose(file) != 0)
            abort();
    }
    int count = epoll_pwait(epfd, events, maxevents, timeout, NULL);
    began = seconds(CLOCK_MONOTONIC);
    computed = seconds(CLOCK_THREAD_CPUTIME_ID);
    return count;
}
