/* Stands in for NVIDIA's library, which needs a card: two cards, listed against the order of the bus. One of them is in
 * cards.xml. NVML_FAILS names the code with which it does not start. */
#include <stdio.h>
#include <stdlib.h>

static const struct card {
    unsigned bus, minor;
    const char *name;
} cards[] = { { 0xe1, 2, "NVIDIA H100 80GB HBM3" }, { 0x86, 5, "Tesla K80" } };

struct pci {
    char short_address[16];
    unsigned domain, bus, device, ids[2];
    char address[32];
};

int nvmlInit_v2(void)
{
    const char *code = getenv("NVML_FAILS");
    return code ? (int)strtol(code, NULL, 10) : 0;
}

int nvmlShutdown(void)
{
    return 0;
}

const char *nvmlErrorString(int code)
{
    return code == 18 ? "Driver/library version mismatch" : "Unknown Error";
}

int nvmlDeviceGetCount_v2(unsigned *ret)
{
    *ret = 2;
    return 0;
}

int nvmlDeviceGetHandleByIndex_v2(unsigned index, const struct card **ret)
{
    *ret = &cards[index];
    return 0;
}

int nvmlDeviceGetPciInfo_v3(const struct card *card, struct pci *ret)
{
    *ret = (struct pci){ .bus = card->bus };
    return snprintf(ret->address, sizeof ret->address, "00000000:%02X:00.0", card->bus) < 0;
}

int nvmlDeviceGetName(const struct card *card, char *ret, unsigned size)
{
    return snprintf(ret, size, "%s", card->name) < 0;
}

int nvmlDeviceGetUUID(const struct card *card, char *ret, unsigned size)
{
    return snprintf(ret, size, "GPU-%x", card->bus) < 0;
}

int nvmlDeviceGetMinorNumber(const struct card *card, unsigned *ret)
{
    *ret = card->minor;
    return 0;
}

int nvmlDeviceGetMemoryInfo(const struct card *card, unsigned long long ret[3])
{
    ret[0] = (card == cards ? 80ULL : 12ULL) << 30;
    return 0;
}
