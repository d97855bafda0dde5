#include "cards.h"

#include "base/file.h"
#include "base/number.h"

#include <hwloc.h>

void cards_free(struct vec *cards)
{
    EACH (struct card, card, cards) {
        free(card->address);
        free(card->model);
        free(card->uuid);
        strv_free(&card->drm_files);
        free(card);
    }
    vec_free(cards);
}

struct card *card_at(struct vec *cards, uint32_t vendor, unsigned domain, unsigned bus, unsigned device,
                     unsigned function)
{
    AUTO(freep) char *address = xasprintf("%04x:%02x:%02x.%x", domain, bus, device, function);
    uint32_t place = 0;
    EACH (struct card, card, cards) {
        if (streq(card->address, address))
            return card;
        place += strcmp(card->address, address) < 0;
    }
    struct card *card = xmalloc(sizeof *card);
    *card = (struct card){ TAKE(address), vendor, .numa_node = UNKNOWN, .minor = UNKNOWN, .nvml_index = UNKNOWN };
    vec_insert(cards, place, card);
    return card;
}

static int number_or_unknown(const char *text)
{
    int32_t number;
    return text && parse_i32(text, &number) && number >= 0 ? number : UNKNOWN;
}

/* What one of hwloc's back ends, or the kernel's DRM, calls the card. */
static void read_os_device(hwloc_obj_t object, struct card *card)
{
    static const char *const sizes[] = { "CUDAGlobalMemorySize", "RSMIVRAMSize", "OpenCLGlobalMemorySize" };
    const char *name = text_or(object->name, ""), *text;
    if ((text = hwloc_obj_get_info_by_name(object, "GPUModel")))
        text_replace(&card->model, text);
    if ((text = hwloc_obj_get_info_by_name(object, "NVIDIAUUID")))
        text_replace(&card->uuid, text);
    if ((text = hwloc_obj_get_info_by_name(object, "AMDUUID")) && strspn(text, "0") < strlen(text)) {
        free(card->uuid);
        card->uuid = xasprintf("GPU-%016llx", strtoull(text, NULL, 16));
    }
    for (size_t i = 0; i < ARRAY_SIZE(sizes); i++)
        if (!card->memory_bytes && (text = hwloc_obj_get_info_by_name(object, sizes[i])))
            card->memory_bytes = strtoull(text, NULL, 10) * KIB;
    if (text_after(name, "nvml"))
        card->nvml_index = number_or_unknown(text_after(name, "nvml"));
    if (number_or_unknown(text_or(text_after(name, "card"), text_after(name, "renderD"))) != UNKNOWN)
        strv_push(&card->drm_files, name);
}

static void read_pci_device(hwloc_topology_t machine, hwloc_obj_t object, struct vec *cards)
{
    const struct hwloc_pcidev_attr_s *pci = &object->attr->pcidev;
    bool computes = pci->class_id >> 8 == 0x03 || pci->class_id >> 8 == 0x12; /* a display, or an accelerator */
    if (!computes || (pci->vendor_id != VENDOR_NVIDIA && pci->vendor_id != VENDOR_AMD))
        return;
    struct card *card = card_at(cards, pci->vendor_id, pci->domain, pci->bus, pci->dev, pci->func);
    const char *name = hwloc_obj_get_info_by_name(object, "PCIDevice"); /* such as GA100 [A100 SXM4 40GB] */
    text_replace(&card->model, name && strchr(name, '[') ? strchr(name, '[') : name);
    const struct hwloc_obj *parent = hwloc_get_non_io_ancestor_obj(machine, object);
    if (parent->type != HWLOC_OBJ_MACHINE || hwloc_bitmap_weight(parent->nodeset) == 1)
        card->numa_node = hwloc_bitmap_first(parent->nodeset);
    for (hwloc_obj_t child = object->io_first_child; child; child = child->next_sibling)
        if (child->type == HWLOC_OBJ_OS_DEVICE)
            read_os_device(child, card);
}

int cards_from_hwloc(const char *xml, struct vec *cards, struct error *err)
{
    hwloc_topology_t machine;
    if (xml && access(xml, R_OK) < 0)
        return error_errno(err, "cannot read %s", xml);
    if (hwloc_topology_init(&machine) < 0)
        return error_errno(err, "cannot start hwloc");
    int rc = 0;
    /* That back end, if there is one, would call every X server. */
    hwloc_topology_set_components(machine, HWLOC_TOPOLOGY_COMPONENTS_FLAG_BLACKLIST, "gl");
    if (hwloc_topology_set_io_types_filter(machine, HWLOC_TYPE_FILTER_KEEP_ALL) < 0 ||
        hwloc_topology_set_flags(machine, HWLOC_TOPOLOGY_FLAG_INCLUDE_DISALLOWED) < 0 ||
        (xml && hwloc_topology_set_xml(machine, xml) < 0) || hwloc_topology_load(machine) < 0)
        rc = xml ? error_set(err, -EINVAL, "%s is not a topology as \"lstopo --of xml\" writes it", xml)
                 : error_errno(err, "hwloc cannot read this host's topology");
    for (hwloc_obj_t object = NULL; rc == 0 && (object = hwloc_get_next_pcidev(machine, object));)
        read_pci_device(machine, object, cards);
    hwloc_topology_destroy(machine);
    return rc;
}

/* The rest of the first line that starts with the key, in the file DIRECTORY/ADDRESS/NAME; or NULL. */
static char *read_value(const char *directory, const struct card *card, const char *name, const char *key)
{
    AUTO(freep) char *path = xasprintf("%s/%s/%s", directory, card->address, name);
    AUTO(buf_free) struct buf text = { 0 };
    AUTO(strv_free) struct strv lines = { 0 };
    if (file_read(AT_FDCWD, path, 64 * KIB, &text) == 0)
        strv_split(&lines, buf_text(&text), "\n");
    EACH (char, line, &lines)
        if (text_after(line, key))
            return xstrdup(text_trim(line + strlen(key)));
    return NULL;
}

static void read_nvidia_driver(struct card *card)
{
    static const char directory[] = "/proc/driver/nvidia/gpus";
    AUTO(freep) char *minor = read_value(directory, card, "information", "Device Minor:"),
                     *uuid = read_value(directory, card, "information", "GPU UUID:"),
                     *model = read_value(directory, card, "information", "Model:");
    card->minor = number_or_unknown(minor);
    if (uuid && !strchr(uuid, '?')) /* until the card's first use, the driver knows neither */
        text_replace(&card->uuid, uuid);
    if (model && !streq(model, "Unknown"))
        text_replace(&card->model, model);
}

static void read_amd_driver(struct card *card)
{
    static const char directory[] = "/sys/bus/pci/devices";
    AUTO(freep) char *id = read_value(directory, card, "unique_id", ""),
                     *memory = read_value(directory, card, "mem_info_vram_total", "");
    if (id && *id && !card->uuid)
        card->uuid = xasprintf("GPU-%s", id);
    if (memory)
        card->memory_bytes = strtoull(memory, NULL, 10);
}

void cards_from_kernel(struct vec *cards)
{
    EACH (struct card, card, cards)
        (card->vendor == VENDOR_NVIDIA ? read_nvidia_driver : read_amd_driver)(card);
}
