#include "topology/load.h"

#include "base/file.h"
#include "base/text.h"
#include "base/version.h"

static void add_averages(struct strv *load, const char *prefix, const double averages[3], uint32_t divisor)
{
    static const struct {
        const char *name;
        int index;
    } values[] = { { "avg", 1 }, { "short", 0 }, { "medium", 1 }, { "long", 2 } };
    for (size_t i = 0; i < ARRAY_SIZE(values); i++)
        strv_push_owned(load, xasprintf("%sload_%s=%f", prefix, values[i].name, averages[values[i].index] / divisor));
}

static double meminfo_mib(const struct buf *meminfo, const char *label)
{
    const char *line = strstr(buf_text(meminfo), label);
    return line ? strtod(line + strlen(label), NULL) / 1024 : 0;
}

static void add_memory(struct strv *load)
{
    AUTO(buf_free) struct buf meminfo = { 0 };
    if (file_read(AT_FDCWD, "/proc/meminfo", MIB, &meminfo) < 0)
        return;
    double memory = meminfo_mib(&meminfo, "MemTotal:"), free_memory = meminfo_mib(&meminfo, "MemAvailable:");
    double swap = meminfo_mib(&meminfo, "SwapTotal:"), free_swap = meminfo_mib(&meminfo, "SwapFree:");
    const struct {
        const char *name;
        double memory, swap;
    } values[] = { { "free", free_memory, free_swap },
                   { "total", memory, swap },
                   { "used", memory - free_memory, swap - free_swap } };
    for (size_t i = 0; i < ARRAY_SIZE(values); i++) {
        strv_push_owned(load, xasprintf("mem_%s=%fM", values[i].name, values[i].memory));
        strv_push_owned(load, xasprintf("swap_%s=%fM", values[i].name, values[i].swap));
        strv_push_owned(load, xasprintf("virtual_%s=%fM", values[i].name, values[i].memory + values[i].swap));
    }
}

/* The share of time that the processors were busy since the last reading. */
static void add_cpu(struct sensor *sensor, struct strv *load)
{
    enum { IDLE = 3, IOWAIT = 4, COLUMNS = 8 };
    AUTO(buf_free) struct buf stat = { 0 };
    if (file_read(AT_FDCWD, "/proc/stat", 16 * MIB, &stat) < 0 || !text_after(buf_text(&stat), "cpu "))
        return;
    double busy = 0, all = 0;
    char *at = stat.data + strlen("cpu ");
    for (int column = 0; column < COLUMNS; column++) {
        double ticks = strtod(at, &at);
        all += ticks;
        busy += column == IDLE || column == IOWAIT ? 0 : ticks;
    }
    strv_push_owned(load, xasprintf("cpu=%f", all > sensor->all_ticks
                                                  ? 100 * (busy - sensor->busy_ticks) / (all - sensor->all_ticks)
                                                  : 0));
    sensor->busy_ticks = busy;
    sensor->all_ticks = all;
}

void sensor_read(struct sensor *sensor, const struct topology *topology, struct strv *load)
{
    AUTO(freep) char *all = topology_describe(topology, &(struct ids){ 0 });
    AUTO(freep) char *in_use = topology_describe(topology, NULL);
    double averages[3] = { 0 };
    bool have_averages = getloadavg(averages, 3) == 3;
    if (have_averages)
        add_averages(load, "", averages, 1);
    strv_push(load, "arch=" PRODUCT_ARCH);
    strv_push_owned(load, xasprintf("num_proc=%u", topology->thread_count));
    add_memory(load);
    add_cpu(sensor, load);
    pairs_set(load, "m_topology", all);
    pairs_set(load, "m_topology_inuse", in_use);
    strv_push_owned(load, xasprintf("m_socket=%u", topology->socket_count));
    strv_push_owned(load, xasprintf("m_core=%u", topology->core_count));
    strv_push_owned(load, xasprintf("m_thread=%u", topology->thread_count));
    if (have_averages)
        add_averages(load, "np_", averages, topology->thread_count);
}
