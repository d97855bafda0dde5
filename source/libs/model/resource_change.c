#include "model/resource_change.h"

#include "base/text.h"
#include "model/codecs.h"
#include "model/complex.h"

#include <math.h>

/* clang-format off */
MESSAGE(resource_change,
    MEMBER(1, struct resource_change, usec,         codec_u64),
    MEMBER(2, struct resource_change, by,           codec_string),
    MEMBER(3, struct resource_change, before,       codec_strings),
    MEMBER(4, struct resource_change, after,        codec_strings),
    MEMBER(5, struct resource_change, bytes_a_slot, codec_double))
/* clang-format on */
const struct codec codec_resource_changes = CODEC_OBJECTS(resource_change_type);

const char *const hard_list_prefixes[HARD_LISTS] = { "", "master:", "slave:" };

struct strv *request_hard_list(struct request *request, size_t index)
{
    return (struct strv *[]){ &request->hard, &request->master_hard, &request->slave_hard }[index];
}

double request_measure(const struct centry *centry, const char *text)
{
    double value = centry->consumable ? 0 : INFINITY;
    if (text || (centry->consumable && centry->default_request))
        centry_measure(centry, text_or(text, centry->default_request), &value, &(struct error){ 0 });
    return value;
}

static void average(const struct vec *changes, const struct centry *centry, const char *prefix, uint64_t start_usec,
                    uint64_t end_usec, struct strv *list)
{
    AUTO(freep) char *key = xasprintf("%s%s", prefix, centry->name);
    AUTO(buf_free) struct buf text = { 0 };
    uint64_t since = start_usec;
    double sum = 0;
    EACH (struct resource_change, change, changes) {
        uint64_t until = MAX(since, MIN(change->usec, end_usec));
        if (!pairs_get(&change->before, key) && !pairs_get(&change->after, key))
            continue;
        sum += request_measure(centry, pairs_get(&change->before, key)) * (double)(until - since);
        since = until;
    }
    sum += request_measure(centry, pairs_get(list, centry->name)) * (double)(end_usec - since);
    double mean = sum / (double)(end_usec - start_usec);
    if (since == start_usec || !isfinite(mean))
        return;
    buf_printf(&text, centry->type == TYPE_DOUBLE ? "%g" : "%.0f", centry->type == TYPE_DOUBLE ? mean : ceil(mean));
    pairs_set(list, centry->name, text.data);
}

void resource_changes_average(const struct vec *changes, const struct catalog *catalog, uint64_t start_usec,
                              uint64_t end_usec, struct request *request)
{
    if (start_usec && start_usec < end_usec)
        MAP_EACH (const struct centry, centry, &catalog->objects[KIND_COMPLEX])
            for (size_t i = 0; i < HARD_LISTS && centry->consumable && centry->type != TYPE_TIME; i++)
                average(changes, centry, hard_list_prefixes[i], start_usec, end_usec, request_hard_list(request, i));
}
