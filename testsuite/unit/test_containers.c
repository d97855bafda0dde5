/* Containers against plain arrays, and trees of files. */
#include "unit.h"

#include "base/file.h"
#include "base/heap.h"
#include "base/idmap.h"
#include "base/keyset.h"
#include "base/map.h"

#include <sys/stat.h>

TEST(pairs_keep_the_last_value_in_the_first_place)
{
    AUTO(strv_free) struct strv pairs = { 0 };
    strv_split(&pairs, "a=1,b=x=y,a=3,c", ",");
    pairs_fold(&pairs);
    ASSERT_TEXT(joined(&pairs, " "), "a=3 b=x=y c");
    ASSERT_TEXT(pairs_get(&pairs, "b"), "x=y");
    ASSERT_TEXT(pairs_get(&pairs, "d"), NULL);
    strv_split(&pairs, "ab=4,def=5", ",");
    ASSERT_TEXT(pairs_get(&pairs, "ab=other"), "4");
    ASSERT_TEXT(pairs_get(&pairs, "de"), NULL);
    ASSERT_TEXT(pairs_get(&pairs, "defg"), NULL);
}

TEST(a_counter_at_zero_takes_no_room)
{
    struct map counters = { 0 };
    counter_add(&counters, "alice", 2);
    CU_ASSERT(counter_get(&counters, "alice") == 2);
    counter_add(&counters, "alice", -2);
    CU_ASSERT(map_count(&counters) == 0);
}

TEST(a_map_has_what_was_put_in_the_order_of_insertion)
{
    static uint32_t since[3000]; /* the step at which each key was put; 0 while it is absent */
    AUTO(map_free) struct map map = { 0 };
    uint32_t count = 0;
    for (uint32_t step = 1; step <= 60000; step++) {
        uint32_t key = draw(step < 20000 ? 7 : ARRAY_SIZE(since)), *expected = since[key] ? &since[key] : NULL;
        bool puts = draw(3) > (step > 45000);
        CU_ASSERT(map_get_bytes(&map, &key, sizeof key) == expected);
        CU_ASSERT((puts ? map_put_bytes(&map, &key, sizeof key, &since[key])
                        : map_remove_bytes(&map, &key, sizeof key)) == expected);
        count += puts - (expected != NULL);
        since[key] = !puts ? 0 : expected ? since[key] : step;
        CU_ASSERT(map_count(&map) == count);
    }
    uint32_t last = 0;
    MAP_EACH (uint32_t, step, &map) {
        CU_ASSERT(*step > last);
        last = *step;
        map_remove_bytes(&map, &(uint32_t){ (uint32_t)(step - since) }, sizeof(uint32_t));
    }
    CU_ASSERT(count > 0 && map_count(&map) == 0 && !map.table);
}

TEST(a_keyset_finds_what_was_added_and_not_removed)
{
    static struct {
        struct keyset_node node;
        uint32_t key[KEYSET_KEY_BYTES / sizeof(uint32_t)];
        bool is_in;
    } entries[6000];
    struct keyset set = { 12345 };
    for (uint32_t step = 0; step < 40000; step++) {
        uint32_t i = draw(ARRAY_SIZE(entries)), found = 0; /* two entries have each key */
        entries[i].key[i / 2 % 4] = i / 2;
        (entries[i].is_in ? keyset_remove : keyset_add)(&set, &entries[i].node);
        entries[i].is_in = !entries[i].is_in;
        for (struct keyset_node *node = NULL; (node = keyset_find(&set, entries[i].key, node)); found++)
            CU_ASSERT(node == &entries[i].node || node == &entries[i ^ 1].node);
        CU_ASSERT(found == (uint32_t)entries[i].is_in + entries[i ^ 1].is_in);
    }
    keyset_free(&set);
}

TEST(an_idmap_keeps_the_order_of_numbers)
{
    static uint32_t ids[] = { 1, 4096, 70000, INT32_MAX };
    AUTO(idmap_free) struct idmap map = { 0 };
    uint32_t id = 0;
    for (size_t i = ARRAY_SIZE(ids); i-- > 0;)
        idmap_set(&map, ids[i], &ids[i]);
    for (size_t i = 0; i < ARRAY_SIZE(ids); i++)
        CU_ASSERT(idmap_next(&map, &id) == &ids[i] && id == ids[i]);
    CU_ASSERT_PTR_NULL(idmap_next(&map, &id));
}

struct item {
    struct heap_node node;
    uint32_t key;
};

static bool item_before(const struct heap_node *a, const struct heap_node *b)
{
    return CONTAINER_OF(a, struct item, node)->key < CONTAINER_OF(b, struct item, node)->key;
}

TEST(a_heap_always_offers_the_least)
{
    AUTO(heap_free) struct heap heap = { .before = item_before };
    struct item items[50] = { 0 };
    for (int step = 0; step < 2000; step++) {
        struct item *item = &items[draw(ARRAY_SIZE(items))];
        uint32_t least = UINT32_MAX;
        item->key = draw(1000);
        (draw(3) ? heap_update : heap_remove)(&heap, &item->node);
        for (size_t i = 0; i < ARRAY_SIZE(items); i++)
            least = items[i].node.place ? MIN(least, items[i].key) : least;
        CU_ASSERT_FATAL(least ==
                        (heap_first(&heap) ? CONTAINER_OF(heap_first(&heap), struct item, node)->key : UINT32_MAX));
    }
}

TEST(removing_a_tree_follows_no_link)
{
    CU_ASSERT(directory_make("tree/a/b", 0755) == 0 && directory_make("outside", 0755) == 0);
    given_file("outside/precious", "x");
    CU_ASSERT(symlink("../../outside", "tree/a/link") == 0);
    CU_ASSERT(tree_remove(AT_FDCWD, "tree") == 0);
    CU_ASSERT(access("tree", F_OK) < 0 && access("outside/precious", F_OK) == 0);
}

TEST(reading_a_file_has_a_limit)
{
    AUTO(buf_free) struct buf text = { 0 };
    CU_ASSERT(file_read(AT_FDCWD, given_file("four", "1234"), 3, &text) == -EFBIG);
}
