#include "sched/memo.h"

#define MOST_KEPT 50000 /* reasons */

struct memos {
    uint64_t changes; /* of the scheduler, by then */
    struct map lists;
    uint32_t count;
};

void memos_free(struct sched *sched)
{
    AUTO(freep) struct memos *memos = TAKE(sched->memos);
    if (!memos)
        return;
    MAP_EACH (struct vec, list, &memos->lists) {
        reasons_free(list);
        free(list);
    }
    map_free(&memos->lists);
}

static void copy_reasons(const struct vec *from, uint32_t first, struct vec *to)
{
    for (uint32_t i = first; i < from->count; i++) {
        const struct reason *reason = from->items[i];
        struct reason *copy = xmalloc(sizeof *copy);
        *copy = (struct reason){ reason->code };
        strv_extend(&copy->arguments, &reason->arguments);
        vec_push(to, copy);
    }
}

bool memo_recall(struct sched *sched, struct memo_key key, struct vec *out)
{
    if (sched->memos && sched->memos->changes != sched->changes)
        memos_free(sched);
    const struct vec *list = sched->memos ? map_get_bytes(&sched->memos->lists, &key, sizeof key) : NULL;
    if (list)
        copy_reasons(list, 0, out);
    return list != NULL;
}

void memo_keep(struct sched *sched, struct memo_key key, const struct vec *reasons, uint32_t first)
{
    if (key.category && key.category->references <= 2) /* one job, and perhaps the question */
        return;
    if (sched->memos && sched->memos->count > MOST_KEPT)
        memos_free(sched);
    if (!sched->memos)
        *(sched->memos = xmalloc(sizeof *sched->memos)) = (struct memos){ sched->changes };
    struct vec *list = xcalloc(1, sizeof *list);
    copy_reasons(reasons, first, list);
    map_put_bytes(&sched->memos->lists, &key, sizeof key, list);
    sched->memos->count += list->count + 1;
    if (key.category)
        key.category->explained = true;
}
