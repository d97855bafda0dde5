#include "model/rsmap.h"

#include "base/map.h"
#include "base/number.h"
#include "base/text.h"
#include "model/devices.h"
#include "model/run.h"

#define MOST_PROPERTIES 64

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
    return streq(name, RSMAP_DEVICES) || streq(name, RSMAP_UUID) || streq(name, RSMAP_NUMA) ||
           streq(name, RSMAP_MASK) || streq(name, RSMAP_CUDA_ID);
}

bool rsmap_open_mask(const struct strv *properties, const struct layout *layout, bool *open)
{
    AUTO(layout_free) struct layout mask = { 0 };
    bool has_mask = layout_parse(text_or(pairs_get(properties, RSMAP_MASK), ""), &mask);
    layout_open(layout, &mask, open);
    return has_mask;
}

bool rsmap_open_masks(const struct vec *grants, const char *host, const struct layout *layout, bool *open)
{
    bool has_masks = false;
    EACH (struct map_grant, grant, grants)
        has_masks |= streq(grant->host, host) && rsmap_open_mask(&grant->properties, layout, open);
    return has_masks;
}

static bool is_mask(const char *text)
{
    AUTO(layout_free) struct layout mask = { 0 };
    return layout_parse(text, &mask);
}

/* Cuts :MASK off the end of a word, and returns the mask; or NULL. */
static const char *cut_mask(char *word)
{
    char *colon = strrchr(word, ':');
    if (!colon || !is_mask(colon + 1))
        return NULL;
    *colon = '\0';
    return colon + 1;
}

/* Univa names one file, without a mode. */
static char *spell_out_device(const char *property)
{
    return text_after(property, "device=/dev/") ? xasprintf(RSMAP_DEVICES "=%s:rw", pair_value(property))
                                                : xstrdup(property);
}

/* Blanks between the brackets do not count. */
static int read_properties(const char *id, const char *text, struct strv *ret, struct error *err)
{
    AUTO(buf_free) struct buf dense = { 0 };
    AUTO(strv_free) struct strv devices = { 0 }, words = { 0 };
    for (; *text; text++)
        if (!strchr(BLANKS, *text))
            buf_putc(&dense, *text);
    strv_split(&words, buf_text(&dense), ",");
    if (words.count > MOST_PROPERTIES)
        return error_set(err, -E2BIG, "\"%s\" has more than %d properties", id, MOST_PROPERTIES);
    EACH (char, written, &words) {
        AUTO(freep) char *word = spell_out_device(written), *name = pair_name(word);
        const char *value = pair_value(word);
        if (!*name || !*value || strpbrk(word, "()[]") || (strchr(value, '=') && !streq(name, RSMAP_DEVICES)))
            return error_set(err, -EINVAL, "the property \"%s\" of \"%s\" is not of the form name=value", word, id);
        if (pairs_get(ret, name))
            return error_set(err, -EINVAL, "\"%s\" has the property \"%s\" twice", id, name);
        if (streq(name, RSMAP_NUMA) && !parse_u32(value, &(uint32_t){ 0 }))
            return error_set(err, -EINVAL, "the property \"%s\" of \"%s\" is not the number of a node", word, id);
        if (streq(name, RSMAP_CUDA_ID) && !parse_u32(value, &(uint32_t){ 0 }))
            return error_set(err, -EINVAL, "the property \"%s\" of \"%s\" is not the number of a card", word, id);
        if (streq(name, RSMAP_MASK) && !is_mask(value))
            return error_set(err, -EINVAL, "the property \"%s\" of \"%s\" is not a topology such as SCCScc", word, id);
        strv_push(ret, word);
    }
    return devices_parse(text_or(pairs_get(ret, RSMAP_DEVICES), ""), &devices, err);
}

static bool are_equal(const struct strv *a, const struct strv *b)
{
    EACH (char, property, a)
        if (!strv_contains(b, property))
            return false;
    return a->count == b->count;
}

static int add_id(struct reader *reader, const char *name, const char *text, struct error *err)
{
    AUTO(strv_free) struct strv properties = { 0 };
    struct rsmap_id *id = map_get(&reader->by_name, name);
    if (++reader->total > RSMAP_MOST_IDS)
        return error_set(err, -E2BIG, "a resource map may have at most %d ids", RSMAP_MOST_IDS);
    if (!*name || strpbrk(name, "()[]=,"))
        return error_set(err, -EINVAL,
                         "\"%s\" cannot be an id of a resource map: write ID or ID[name=value,...], "
                         "with blanks between the ids",
                         name);
    if (read_properties(name, text, &properties, err) < 0)
        return -EINVAL;
    if (id && !are_equal(&id->properties, &properties))
        return error_set(err, -EINVAL, "the repeats of \"%s\" differ in their properties", name);
    if (!id) {
        id = xcalloc(1, sizeof *id);
        id->name = xstrdup(name);
        strv_move(&id->properties, &properties);
        vec_push(reader->ids, id);
        map_put(&reader->by_name, name, id);
    }
    id->count++;
    return 0;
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
    const char *mask = cut_mask(word);
    char *end = word + strlen(word) - (*word != '\0'), *bracket = *end == ']' ? strchr(word, '[') : NULL;
    if (bracket)
        *end = *bracket = '\0';
    mask = mask || !bracket ? mask : cut_mask(word);
    AUTO(freep) char *properties =
        xasprintf("%s%s%s", bracket ? bracket + 1 : "", mask ? "," RSMAP_MASK "=" : "", text_or(mask, ""));
    const char *dash = strchr(word, '-');
    AUTO(freep) char *head = xstrndup(word, strcspn(word, "-"));
    uint32_t first, last;
    if (!dash || !parse_u32(head, &first) || !parse_u32(dash + 1, &last))
        return add_id(reader, word, properties, err);
    if (*properties || first > last)
        return error_set(err, -EINVAL, "the range \"%s\" %s", word,
                         *properties ? "cannot have properties" : "runs backwards");
    return add_numbers(reader, first, (uint64_t)last + 1, err);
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
