#include "sched/holder.h"

struct holder *holder_get(struct sched *sched, enum holder_kind kind, const char *name)
{
    struct holder *holder = name ? map_get(&sched->holders[kind], name) : NULL;
    if (name && !holder) {
        holder = xcalloc(1, sizeof *holder);
        holder->name = xstrdup(name);
        map_put(&sched->holders[kind], name, holder);
    }
    return holder;
}

void holders_free(struct sched *sched)
{
    for (enum holder_kind kind = 0; kind < HOLDER_KINDS; kind++) {
        MAP_EACH (struct holder, holder, &sched->holders[kind]) {
            free(holder->name);
            free(holder);
        }
        map_free(&sched->holders[kind]);
    }
}
