#include "sched/entry.h"

int entries_compare_ages(const struct entry *x, const struct entry *y)
{
    return (x->since_usec != y->since_usec ? x->since_usec < y->since_usec
            : x->id != y->id               ? x->id < y->id
                                           : x < y)
               ? -1
               : 1;
}

int entries_compare(const void *a, const void *b)
{
    const struct entry *x = *(struct entry *const *)a, *y = *(struct entry *const *)b;
    return x->earlier == y->earlier ? entries_compare_ages(x, y) : x->earlier > y->earlier ? -1 : 1;
}
