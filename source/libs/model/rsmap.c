#include "model/rsmap.h"

#include "base/map.h"
#include "base/number.h"
#include "base/text.h"
#include "model/devices.h"

struct reader {
    struct vec *ids;
    struct map by_name;
    uint32_t total;
};

void rsmap_free(struct vec *ids)
{
    EACH (struct rsmap_id, id, ids) {
        free(id->name);
        strv_free(&id->properties);
        free(id);
    }
    vec_free(ids);
}

bool rsmap_is_own_property(const char *name)
{
    return streq(name, RSMAP_DEVICES) || streq(name, RSMAP_UUID) || streq(name, RSMAP_NUMA);
}

static int add_id(struct reader *reader, const char *name, const char *properties, struct error *err)
{
    AUTO(strv_free) struct strv devices = { 0 };
    struct rsmap_id *id = map_get(&reader->by_name, name);
    if (++reader->total > RSMAP_MOST_IDS)
        return error_set(err, -E2BIG, "a resource map may have at most %d ids", RSMAP_MOST_IDS);
    if (!*name || strpbrk(name, "()[]=,"))
        return error_set(err, -EINVAL, "\"%s\" cannot be an id of a resource map", name);
    if (!id) {
        id = xcalloc(1, sizeof *id);
        id->name = xstrdup(name);
        strv_split(&id->properties, properties, LIST_SEPARATORS);
        vec_push(reader->ids, id);
        map_put(&reader->by_name, name, id);
    }
    id->count++;
    EACH (char, property, &id->properties)
        if (*property == '=' || !*pair_value(property))
            return error_set(err, -EINVAL, "the property \"%s\" of \"%s\" is not of the form name=value", property,
                             name);
    return devices_parse(text_or(pairs_get(&id->properties, RSMAP_DEVICES), ""), &devices, err);
}

static int add_numbers(struct reader *reader, uint64_t first, uint64_t end, struct error *err)
{
    for (; first < end; first++) {
        AUTO(freep) char *name = xasprintf("%" PRIu64, first);
        if (add_id(reader, name, "", err) < 0)
            return -EINVAL;
    }
    return 0;
}

static int add_word(struct reader *reader, char *word, struct error *err)
{
    char *bracket = strchr(word, '['), *dash = strchr(word, '-');
    AUTO(freep) char *head = xstrndup(word, strcspn(word, "-"));
    uint32_t first, last;
    if (dash && parse_u32(head, &first) && parse_u32(dash + 1, &last) && first <= last)
        return add_numbers(reader, first, (uint64_t)last + 1, err);
    if (!bracket || word[strlen(word) - 1] != ']')
        return add_id(reader, word, "", err);
    word[strlen(word) - 1] = *bracket = '\0';
    return add_id(reader, word, bracket + 1, err);
}

int rsmap_parse(const char *resource, const char *text, struct vec *ret, struct error *err)
{
    struct reader reader = { .ids = ret };
    AUTO(freep) char *amount = xstrndup(text, strcspn(text, "("));
    AUTO(strv_free) struct strv words = { 0 };
    const char *list = text + strlen(amount);
    uint32_t count;
    if (!parse_u32(amount, &count) || (*list && list[strlen(list) - 1] != ')'))
        return error_set(err, -EINVAL, "RSMAP \"%s\" value \"%s\" is not of the form count(id id ...)", resource, text);
    AUTO(freep) char *inner = *list ? xstrndup(list + 1, strlen(list) - 2) : NULL;
    int rc = inner ? 0 : add_numbers(&reader, 0, count, err);
    strv_split_outside_brackets(&words, text_or(inner, ""), BLANKS);
    for (uint32_t i = 0; rc == 0 && i < words.count; i++)
        rc = add_word(&reader, words.items[i], err);
    map_free(&reader.by_name);
    if (rc == 0 && reader.total != count)
        return error_set(err, -EINVAL, "RSMAP \"%s\" value \"%s\" has amount %u but %u elements", resource, text, count,
                         reader.total);
    return rc;
}
