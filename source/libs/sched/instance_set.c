#include "sched/instance_set.h"

#define A_WORD 64

static size_t size_of(uint32_t words)
{
    return sizeof(struct instance_set) + words * sizeof(uint64_t);
}

struct instance_set *set_new(const struct sched *sched)
{
    uint32_t words = sched->instances.count / A_WORD + 1;
    struct instance_set *set = xcalloc(1, size_of(words));
    set->words = words;
    return set;
}

struct instance_set *set_copy(const struct instance_set *set)
{
    return memcpy(xmalloc(size_of(set->words)), set, size_of(set->words));
}

void set_put(struct instance_set *set, uint32_t index, bool is_member)
{
    uint64_t *word = &set->bits[index / A_WORD];
    *word = (*word & ~(UINT64_C(1) << index % A_WORD)) | (uint64_t)is_member << index % A_WORD;
}

void set_unite(struct instance_set *set, const struct instance_set *other)
{
    for (uint32_t i = 0; i < set->words; i++)
        set->bits[i] |= other->bits[i];
}

void set_intersect(struct instance_set *set, const struct instance_set *other)
{
    for (uint32_t i = 0; i < set->words; i++)
        set->bits[i] &= other->bits[i];
}

uint32_t set_count_shared(const struct instance_set *set, const struct instance_set *other)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < set->words; i++)
        count += (uint32_t)__builtin_popcountll(set->bits[i] & other->bits[i]);
    return count;
}

uint32_t set_next(const struct instance_set *set, uint32_t index)
{
    for (; index / A_WORD < set->words; index += A_WORD - index % A_WORD) {
        uint64_t rest = set->bits[index / A_WORD] >> index % A_WORD;
        if (rest)
            return index + (uint32_t)__builtin_ctzll(rest);
    }
    return UNLIMITED;
}

uint32_t set_sample(const struct instance_set *set, uint32_t most, uint32_t *ret)
{
    uint32_t count = 0, all = set_count_shared(set, set), passed = 0;
    for (uint32_t word = 0; count < MIN(most, all); word++) {
        uint64_t rest = set->bits[word];
        uint32_t end = passed + (uint32_t)__builtin_popcountll(rest);
        for (uint32_t place; count < most && (place = all <= most ? count : count * all / most) < end; count++) {
            for (; passed < place; passed++)
                rest &= rest - 1;
            ret[count] = word * A_WORD + (uint32_t)__builtin_ctzll(rest);
        }
        passed = end;
    }
    return count;
}
