/* The choice of cores, on synthetic machines; and lists of devices. */
#include "model/devices.h"
#include "topology/topology.h"
#include "unit.h"

#include <hwloc.h>

static struct topology machine;
static struct ids near;

static void load(const char *variable, const char *value)
{
    topology_free(&machine);
    near.count = 0;
    setenv(variable, value, true);
    CU_ASSERT_FATAL(topology_load(&machine, &(struct error){ 0 }) == 0);
    unsetenv(variable);
}

/* Takes cores for the request, and returns their threads. */
static const char *take(const char *request, uint32_t slots)
{
    AUTO(binding_free) struct binding binding = { 0 };
    AUTO(ids_free) struct ids cpus = { 0 };
    struct buf text = { 0 };
    CU_ASSERT_FATAL(binding_parse(request, &binding, &(struct error){ 0 }) == 0);
    if (!topology_choose(&machine, &binding, slots, &near, &cpus))
        return "none";
    topology_mark(&machine, &cpus, true, false);
    for (uint32_t i = 0; i < cpus.count; i++)
        buf_printf(&text, "%s%u", i ? " " : "", cpus.items[i]);
    return kept(buf_take(&text));
}

TEST(two_sockets_never_give_a_core_twice)
{
    load("HWLOC_SYNTHETIC", "package:2 core:4 pu:1");
    ASSERT_TEXT(take("linear:2", 1), "0 1");
    ASSERT_TEXT(take("linear", 3), "4 5 6");
    ASSERT_TEXT(take("explicit:0,1", 1), "none");
    ASSERT_TEXT(take("striding:2:4", 1), "3 7");
    ASSERT_TEXT(take("linear:2", 1), "none");
    ASSERT_TEXT(kept(topology_describe(&machine, NULL)), "SccCcscccc");
}

TEST(a_core_includes_its_scattered_threads)
{
    load("HWLOC_SYNTHETIC", "package:2 core:2 pu:2(indexes=0,4,2,6,1,5,3,7)");
    ASSERT_TEXT(take("explicit:1,0", 1), "1 5");
    ASSERT_TEXT(take("linear:2:0,0", 1), "0 2 4 6");
    ASSERT_TEXT(take("linear:1:2,0", 1), "none");
}

TEST(cores_near_a_card_come_first)
{
    load("HWLOC_SYNTHETIC", "package:2 numa:2 core:4 pu:1");
    ids_add(&near, 3);
    ASSERT_TEXT(take("linear:1", 1), "12");
    ASSERT_TEXT(take("striding:2:2", 1), "13 15");
    ASSERT_TEXT(take("linear:1:0,0", 1), "0");
    ids_add(&near, 1);
    ASSERT_TEXT(take("linear:3", 1), "4 5 14");
    ASSERT_TEXT(take("linear:3", 1), "1 6 7");
    ASSERT_TEXT(take("striding:2:1", 1), "2 3");
    ASSERT_TEXT(take("linear:5", 1), "none");
    ids_add(&near, 99);
    ASSERT_TEXT(take("linear:4", 1), "8 9 10 11");
}

TEST(offline_cores_are_left_out)
{
    hwloc_topology_t whole;
    hwloc_bitmap_t online = hwloc_bitmap_alloc();
    hwloc_bitmap_list_sscanf(online, "0-2,6-11");
    CU_ASSERT(hwloc_topology_init(&whole) == 0 && hwloc_topology_set_synthetic(whole, "package:2 core:3 pu:2") == 0 &&
              hwloc_topology_load(whole) == 0 && hwloc_topology_restrict(whole, online, 0) == 0 &&
              hwloc_topology_export_xml(whole, "machine.xml", 0) == 0);
    hwloc_topology_destroy(whole);
    hwloc_bitmap_free(online);
    load("HWLOC_XMLFILE", "machine.xml");
    CU_ASSERT(machine.core_count == 5 && machine.thread_count == 9);
    ASSERT_TEXT(take("explicit:0,2", 1), "none");
    ASSERT_TEXT(take("linear:3:0,0", 1), "0 1 2 6 7");
}

TEST(device_lists_take_both_separators)
{
    AUTO(strv_free) struct strv devices = { 0 };
    struct error err;
    CU_ASSERT(devices_parse("/dev/a=r; /dev/b:rw;/dev/a:w;/dev/pci-0:1", &devices, &err) == 0);
    ASSERT_TEXT(joined(&devices, " "), "/dev/a=rw /dev/b=rw /dev/pci-0:1=r");
    CU_ASSERT(devices_parse("/dev/../etc/shadow", &devices, &err) < 0);
    CU_ASSERT(devices_parse("/dev/a=rwm", &devices, &err) < 0);
    ASSERT_CONTAINS(err.text, "none of r, w and rw");
}
