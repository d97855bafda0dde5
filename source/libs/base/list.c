#include "base/list.h"

#include "base/map.h"

void strv_free(struct strv *strv)
{
    for (uint32_t i = 0; i < strv->count; i++)
        free(strv->items[i]);
    free(strv->items);
    *strv = (struct strv){ 0 };
}

void strv_push_owned(struct strv *strv, char *text)
{
    strv->items = array_grown(strv->items, strv->count, &strv->capacity, sizeof(char *));
    strv->items[strv->count++] = text;
    strv->items[strv->count] = NULL;
}

void strv_push(struct strv *strv, const char *text)
{
    strv_push_owned(strv, xstrdup(text));
}

bool strv_add(struct strv *strv, const char *text)
{
    if (strv_contains(strv, text))
        return false;
    strv_push(strv, text);
    return true;
}

void strv_extend(struct strv *strv, const struct strv *more)
{
    EACH (char, text, more)
        strv_push(strv, text);
}

void strv_move(struct strv *strv, struct strv *from)
{
    strv_free(strv);
    *strv = *from;
    *from = (struct strv){ 0 };
}

void strv_remove_at(struct strv *strv, uint32_t index)
{
    free(strv->items[index]);
    memmove(strv->items + index, strv->items + index + 1, (strv->count-- - index) * sizeof(char *));
}

static uint32_t strv_find(const struct strv *strv, const char *text)
{
    uint32_t i = 0;
    while (i < strv->count && strcmp(strv->items[i], text) != 0)
        i++;
    return i;
}

bool strv_remove(struct strv *strv, const char *text)
{
    uint32_t index = strv_find(strv, text);
    if (index == strv->count)
        return false;
    strv_remove_at(strv, index);
    return true;
}

bool strv_contains(const struct strv *strv, const char *text)
{
    return strv_find(strv, text) < strv->count;
}

const char *strv_first_shared(const struct strv *names, const struct strv *others)
{
    AUTO(map_free) struct map set = { 0 };
    EACH (char, other, others)
        map_put(&set, other, other);
    EACH (char, name, names)
        if (map_get(&set, name))
            return name;
    return NULL;
}

void strv_split(struct strv *strv, const char *text, const char *separators)
{
    while (*(text += strspn(text, separators))) {
        size_t length = strcspn(text, separators);
        strv_push_owned(strv, xstrndup(text, length));
        text += length;
    }
}

void strv_split_outside_brackets(struct strv *strv, const char *text, const char *separators)
{
    while (*(text += strspn(text, separators))) {
        size_t length = 0;
        for (int depth = 0; text[length] && (depth > 0 || !strchr(separators, text[length])); length++)
            depth += (text[length] == '(' || text[length] == '[') - (text[length] == ')' || text[length] == ']');
        strv_push_owned(strv, xstrndup(text, length));
        text += length;
    }
}

void strv_join(const struct strv *strv, const char *separator, struct buf *out)
{
    for (uint32_t i = 0; i < strv->count; i++) {
        buf_puts(out, i ? separator : "");
        buf_puts(out, strv->items[i]);
    }
}

char *pair_name(const char *pair)
{
    return xstrndup(pair, strcspn(pair, "="));
}

const char *pair_value(const char *pair)
{
    const char *equals = strchr(pair, '=');
    return equals ? equals + 1 : "";
}

static uint32_t pairs_find(const struct strv *pairs, const char *name)
{
    for (uint32_t i = 0; i < pairs->count; i++) { /* names are short, and mostly differ early */
        const char *pair = pairs->items[i], *wanted = name;
        for (; *wanted == *pair && *wanted && *wanted != '='; wanted++)
            pair++;
        if ((!*wanted || *wanted == '=') && (!*pair || *pair == '='))
            return i;
    }
    return pairs->count;
}

const char *pairs_get(const struct strv *pairs, const char *name)
{
    uint32_t index = pairs_find(pairs, name);
    return index < pairs->count ? pair_value(pairs->items[index]) : NULL;
}

void pairs_put(struct strv *pairs, const char *pair)
{
    uint32_t index = pairs_find(pairs, pair);
    char *copy = xstrdup(pair);
    if (index == pairs->count) {
        strv_push_owned(pairs, copy);
    } else {
        free(pairs->items[index]);
        pairs->items[index] = copy;
    }
}

void pairs_set(struct strv *pairs, const char *name, const char *value)
{
    AUTO(freep) char *pair = xasprintf("%s=%s", name, value);
    pairs_put(pairs, pair);
}

bool pairs_remove(struct strv *pairs, const char *name)
{
    uint32_t index = pairs_find(pairs, name);
    if (index == pairs->count)
        return false;
    strv_remove_at(pairs, index);
    return true;
}

void pairs_fold(struct strv *pairs)
{
    AUTO(map_free) struct map places = { 0 };
    uint32_t kept = 0;
    for (uint32_t i = 0; i < pairs->count; i++) {
        char *pair = TAKE(pairs->items[i]);
        AUTO(freep) char *name = pair_name(pair);
        char **place = map_get(&places, name);
        if (!place) {
            place = &pairs->items[kept++];
            map_put(&places, name, place);
        }
        free(*place);
        *place = pair;
    }
    pairs->count = kept;
}

void ids_free(struct ids *ids)
{
    free(ids->items);
    *ids = (struct ids){ 0 };
}

void ids_push(struct ids *ids, uint32_t id)
{
    ids->items = array_grown(ids->items, ids->count, &ids->capacity, sizeof id);
    ids->items[ids->count++] = id;
}

uint32_t ids_lower_bound(const struct ids *ids, uint32_t id)
{
    uint32_t low = 0, high = ids->count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (ids->items[middle] < id)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

bool ids_add(struct ids *ids, uint32_t id)
{
    uint32_t index = ids_lower_bound(ids, id);
    if (index < ids->count && ids->items[index] == id)
        return false;
    ids_push(ids, id);
    memmove(ids->items + index + 1, ids->items + index, (ids->count - 1 - index) * sizeof id);
    ids->items[index] = id;
    return true;
}

bool ids_remove(struct ids *ids, uint32_t id)
{
    uint32_t index = ids_lower_bound(ids, id);
    if (index == ids->count || ids->items[index] != id)
        return false;
    memmove(ids->items + index, ids->items + index + 1, (--ids->count - index) * sizeof id);
    return true;
}

void ids_extend(struct ids *ids, const struct ids *more)
{
    for (uint32_t i = 0; i < more->count; i++)
        ids_push(ids, more->items[i]);
}

bool ids_contain(const struct ids *ids, uint32_t id)
{
    for (uint32_t i = 0; i < ids->count; i++)
        if (ids->items[i] == id)
            return true;
    return false;
}

static int compare_ids(const void *a, const void *b)
{
    uint32_t x = *(const uint32_t *)a, y = *(const uint32_t *)b;
    return (x > y) - (x < y);
}

void ids_sort(struct ids *ids)
{
    uint32_t kept = 1;
    while (kept < ids->count && ids->items[kept - 1] < ids->items[kept])
        kept++;
    if (kept >= ids->count)
        return;
    qsort(ids->items, ids->count, sizeof *ids->items, compare_ids);
    kept = 1;
    for (uint32_t i = 1; i < ids->count; i++)
        if (ids->items[i] != ids->items[kept - 1])
            ids->items[kept++] = ids->items[i];
    ids->count = kept;
}
