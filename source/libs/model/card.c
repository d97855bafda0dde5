#include "model/card.h"

#include "base/number.h"
#include "base/pattern.h"
#include "base/text.h"
#include "model/devices.h"
#include "model/rsmap.h"

#define AMD_DEVICE "/dev/kfd"
#define COMMON_DEVICES AMD_DEVICE "|/dev/nvidiactl|/dev/nvidia-uvm*|/dev/nvidia-modeset|/dev/nvidia-nvswitch*"

static bool is_nvidia_uuid(const char *text)
{
    return text && (text_after(text, "GPU-") || text_after(text, "MIG-"));
}

bool card_number_of_file(const char *path, uint32_t *ret)
{
    return text_after(path, NVIDIA_PREFIX) && parse_u32(path + strlen(NVIDIA_PREFIX), ret);
}

static const char *variable_of(const char *resource, bool global, const char *uuid, const char *devices)
{
    if (strstr(devices, NVIDIA_PREFIX))
        return CUDA_VARIABLE;
    if (strstr(devices, AMD_DEVICE) || strstr(devices, DRM_PREFIX))
        return ROCR_VARIABLE;
    return is_nvidia_uuid(uuid) || (!global && pattern_match_nocase("*gpu|*gpus", resource)) ? CUDA_VARIABLE : NULL;
}

struct card card_of(const char *resource, bool global, const char *id, const struct strv *properties)
{
    const char *devices = text_or(pairs_get(properties, RSMAP_DEVICES), "");
    AUTO(strv_free) struct strv files = { 0 };
    struct card card = { .id = id,
                         .uuid = text_or(pairs_get(properties, RSMAP_UUID), is_nvidia_uuid(id) ? id : NULL),
                         .digits = id + strlen(id) };
    card.variable = variable_of(resource, global, card.uuid, devices);
    while (card.digits > id && strchr(DIGITS, card.digits[-1]))
        card.digits--;
    if (*devices)
        devices_parse(devices, &files, &(struct error){ 0 }); /* checked when it was set */
    EACH (char, entry, &files) {
        AUTO(freep) char *path = pair_name(entry);
        card.has_number = card.has_number || card_number_of_file(path, &card.number);
        if (!pattern_match(COMMON_DEVICES, path))
            strv_push(&card.devices, path);
    }
    if (!card.uuid && card.devices.count == 0)
        card.has_number = parse_u32(text_or(pairs_get(properties, RSMAP_CUDA_ID), card.digits), &card.number);
    return card;
}

void card_clear(struct card *card)
{
    strv_free(&card->devices);
}

static bool is_instance(const struct card *card)
{
    return card->uuid && text_after(card->uuid, "MIG-");
}

/* Some files in common, but not all, may be a control device that we do not know. */
static enum card_likeness compare_devices(const struct strv *a, const struct strv *b)
{
    uint32_t common = 0;
    EACH (char, path, a)
        common += strv_contains(b, path);
    return common == 0 ? CARD_OTHER : common == MIN(a->count, b->count) ? CARD_SAME : CARD_PERHAPS;
}

static bool have_one_stem(const struct card *a, const struct card *b)
{
    return a->digits - a->id == b->digits - b->id && strncmp(a->id, b->id, (size_t)(a->digits - a->id)) == 0;
}

enum card_likeness card_compare(const struct card *a, const struct card *b)
{
    if (a->uuid && streq(a->uuid, b->uuid))
        return CARD_SAME;
    if (is_instance(a) && is_instance(b))
        return CARD_OTHER;
    if (a->devices.count && b->devices.count)
        return compare_devices(&a->devices, &b->devices);
    if (a->uuid && b->uuid)
        return is_instance(a) || is_instance(b) ? CARD_PERHAPS : CARD_OTHER;
    if (a->has_number && b->has_number && ((a->variable && b->variable) || have_one_stem(a, b)))
        return a->number == b->number ? CARD_SAME : CARD_OTHER;
    bool only_names = !a->uuid && !b->uuid && !a->devices.count && !b->devices.count;
    return only_names && streq(a->id, b->id) ? CARD_SAME : CARD_PERHAPS;
}
