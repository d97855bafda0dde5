/* NVIDIA's management library comes with the driver, so it is loaded at run time, and its interface declared here. */
#include "cards.h"

#include <dlfcn.h>

#define LIBRARY "libnvidia-ml.so.1"
#define NVML_DRIVER_NOT_LOADED 9
#define TEXT_BYTES 96

struct nvml_pci {
    char short_address[16];
    unsigned domain, bus, device, device_id, subsystem_id;
    char address[32];
};

struct nvml_memory {
    unsigned long long total, free, used;
};

/* A call returns 0 for success. */
struct nvml {
    int (*start)(void);
    int (*stop)(void);
    const char *(*explain)(int code);
    int (*count)(unsigned *ret);
    int (*device)(unsigned index, void **ret);
    int (*pci)(void *device, struct nvml_pci *ret);
    int (*name)(void *device, char *ret, unsigned size);
    int (*uuid)(void *device, char *ret, unsigned size);
    int (*minor)(void *device, unsigned *ret);
    int (*memory)(void *device, struct nvml_memory *ret);
};

static const struct {
    const char *name;
    size_t offset;
} symbols[] = {
    { "nvmlInit_v2", offsetof(struct nvml, start) },
    { "nvmlShutdown", offsetof(struct nvml, stop) },
    { "nvmlErrorString", offsetof(struct nvml, explain) },
    { "nvmlDeviceGetCount_v2", offsetof(struct nvml, count) },
    { "nvmlDeviceGetHandleByIndex_v2", offsetof(struct nvml, device) },
    { "nvmlDeviceGetPciInfo_v3", offsetof(struct nvml, pci) },
    { "nvmlDeviceGetName", offsetof(struct nvml, name) },
    { "nvmlDeviceGetUUID", offsetof(struct nvml, uuid) },
    { "nvmlDeviceGetMinorNumber", offsetof(struct nvml, minor) },
    { "nvmlDeviceGetMemoryInfo", offsetof(struct nvml, memory) },
};

/* Only its address is a must: not every card, or every sandbox, tells the rest. */
static int read_card(const struct nvml *nvml, unsigned index, struct vec *cards)
{
    void *device;
    struct nvml_pci pci = { 0 };
    struct nvml_memory memory;
    char text[TEXT_BYTES + 1] = "";
    unsigned minor;
    int code = nvml->device(index, &device);
    if (code || (code = nvml->pci(device, &pci)))
        return code;
    const char *dot = memchr(pci.address, '.', sizeof pci.address - 1);
    unsigned function = dot ? (unsigned)(dot[1] - '0') : 0;
    struct card *card = card_at(cards, VENDOR_NVIDIA, pci.domain, pci.bus, pci.device, function);
    card->nvml_index = (int)index;
    if (nvml->name(device, text, TEXT_BYTES) == 0)
        text_replace(&card->model, text);
    if (nvml->uuid(device, text, TEXT_BYTES) == 0)
        text_replace(&card->uuid, text);
    if (nvml->minor(device, &minor) == 0)
        card->minor = (int)minor;
    if (nvml->memory(device, &memory) == 0)
        card->memory_bytes = memory.total;
    return 0;
}

int cards_from_nvml(struct vec *cards, struct error *err)
{
    struct nvml nvml = { 0 };
    unsigned count = 0;
    void *library = dlopen(LIBRARY, RTLD_NOW); /* it may start threads, and so stays loaded */
    if (!library)
        return 0;
    for (size_t i = 0; i < ARRAY_SIZE(symbols); i++) {
        void *address = dlsym(library, symbols[i].name);
        if (!address)
            return error_set(err, -ENOSYS, LIBRARY " lacks %s", symbols[i].name);
        memcpy((char *)&nvml + symbols[i].offset, &address, sizeof address);
    }
    int code = nvml.start();
    if (code)
        return code == NVML_DRIVER_NOT_LOADED ? 0 : error_set(err, -EIO, "NVML does not start: %s", nvml.explain(code));
    code = nvml.count(&count);
    for (unsigned i = 0; code == 0 && i < count; i++)
        code = read_card(&nvml, i, cards);
    int rc = code ? error_set(err, -EIO, "NVML cannot list every card: %s", nvml.explain(code)) : 0;
    nvml.stop();
    return rc;
}
