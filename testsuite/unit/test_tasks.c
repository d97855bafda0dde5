#include "unit.h"

#include "core/taskset.h"

#define TASKS 2000
#define GONE UINT32_MAX

static void change_both(struct taskset *set, uint32_t states[TASKS], struct ids *dropped)
{
    uint32_t first = 1 + draw(TASKS - 1);
    struct range range = { first, first + draw(TASKS - first), 1 + draw(7) };
    struct task_change change = { 0, draw(4) ? 0 : 1U << draw(5), 1U << draw(5), 1U << draw(5), draw(6) == 0 };
    AUTO(ranges_free) struct ranges foreseen = { 0 };
    taskset_select_changing(set, range, change, &foreseen);
    taskset_change(set, range, change, dropped);
    uint32_t changed = 0, count = 0;
    for (uint32_t task = range.first; task <= range.last; task += range.step) {
        uint32_t before = states[task];
        if (before != GONE && !(before & change.without))
            states[task] = change.remove ? GONE : (before & ~change.clear) | change.set;
        changed += states[task] != before;
    }
    for (uint32_t i = 0; i < foreseen.count; i++)
        count += range_size(foreseen.items[i]);
    CU_ASSERT_FATAL(count == changed);
}

/* Writes the pages that have changed, as the spool would. */
static void save(const struct taskset *set, struct ids *dropped, struct ids saved[TASKS])
{
    while (dropped->count)
        ids_free(&saved[dropped->items[--dropped->count]]);
    for (uint32_t i = 0; i < set->page_count; i++) {
        struct task_page *page = taskset_pages(set)[i];
        if (page->changed) {
            ids_free(&saved[page->number]);
            task_page_export(page, &saved[page->number]);
        }
        page->changed = false;
    }
}

TEST(a_taskset_and_its_saved_pages_agree_with_an_array)
{
    static struct ids saved[TASKS];
    uint32_t most_pages = 0;
    for (uint32_t round = 0; round < 60; round++) {
        struct range all = { 1 + draw(5), TASKS - 1, 1 + draw(3) };
        AUTO(taskset_free) struct taskset set = { 0 }, copy = { .step = all.step };
        AUTO(ids_free) struct ids dropped = { 0 };
        uint32_t states[TASKS], first_ready = 0, ready = 0;
        for (uint32_t task = 0; task < TASKS; task++)
            states[task] = range_contains(all, task) ? 0 : GONE;
        taskset_init(&set, &(struct ranges){ &all, 1 }, 0);
        for (int step = 0; step < 30; step++) {
            change_both(&set, states, &dropped);
            save(&set, &dropped, saved);
            most_pages = MAX(most_pages, set.page_count);
        }
        for (uint32_t number = 0; number < TASKS; number++) {
            CU_ASSERT_FATAL(!saved[number].count ||
                            taskset_import_page(&copy, number, saved[number].items, saved[number].count));
            ids_free(&saved[number]);
        }
        for (uint32_t task = 1; task < TASKS; task++) {
            CU_ASSERT_FATAL(states[task] == (taskset_find(&copy, task) ? taskset_find(&copy, task)->state : GONE));
            ready += !(states[task] & TASK_NOT_READY);
            first_ready = ready && !first_ready ? task : first_ready;
        }
        CU_ASSERT(taskset_first_ready(&set) == first_ready && taskset_count_ready(&set) == ready);
    }
    CU_ASSERT(most_pages > 5);
}

TEST(a_million_tasks_are_one_span)
{
    AUTO(taskset_free) struct taskset set = { 0 };
    taskset_init(&set, &(struct ranges){ &(struct range){ 1, 1000000, 1 }, 1 }, 0);
    taskset_change(&set, one_task(1), (struct task_change){ .remove = true }, NULL);
    CU_ASSERT(set.page_count == 1 && set.only->count == 1 && taskset_first_ready(&set) == 2);
}

TEST(a_change_to_one_of_many_scattered_tasks_touches_one_page)
{
    AUTO(taskset_free) struct taskset set = { 0 };
    uint32_t changed = 0;
    taskset_init(&set, &(struct ranges){ &(struct range){ 1, 75000, 1 }, 1 }, 0);
    taskset_change(&set, (struct range){ 2, 75000, 2 }, (struct task_change){ .remove = true }, NULL);
    for (uint32_t i = 0; i < set.page_count; i++)
        taskset_pages(&set)[i]->changed = false;
    taskset_change(&set, one_task(40001), (struct task_change){ .set = TASK_RUNNING }, NULL);
    for (uint32_t i = 0; i < set.page_count; i++)
        changed += taskset_pages(&set)[i]->changed;
    CU_ASSERT(changed == 1 && taskset_count_ready(&set) == 37499);
}
