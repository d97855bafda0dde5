#include "scopes/platform.h"

#include "base/file.h"
#include "base/text.h"
#include "scopes/bus.h"

#define TREE "/sys/fs/cgroup"
#define MOST_TRIES 100
#define RETRY_USEC 100000

/* The range of weights is 1 to 10,000. This leaves room for 500 slots above, and for low priorities below. */
#define WEIGHT_OF_SLOT 20.0
#define MOST_WEIGHT 10000.0
#define WEIGHT_OF_NICE_STEP 1.25 /* as the kernel has it */

#define NEVER UINT32_MAX

/* systemd can freeze since 246, but before 252 it refuses to thaw while a process that waits for a disk holds up a
 * freeze. */
/* clang-format off */
static const struct feature {
    enum lack lack;
    const char *name, *controller;
    uint32_t since_on_v1, since_on_v2;
    const char *explanation;
} features[] = {
    { LACKS_BINDING,    "binding",    "cpuset",  NEVER, 244, "AllowedCPUs has no effect on this host: jobs get an affinity, which they can change" },
    { LACKS_CPU_WEIGHT, "cpu_weight", "cpu",     0,     0,   "this host has no cpu controller: a job's share of the processors does not follow its slots" },
    { LACKS_DEVICES,    "devices",    "devices", 0,     240, "systemd has no device filter on this host: jobs are not kept from devices" },
    { LACKS_FREEZING,   "freezing",   "freezer", NEVER, 252, "systemd cannot freeze and thaw jobs on this host: they are suspended with SIGSTOP" },
    { LACKS_MEMORY,     "memory",     "memory",  0,     0,   "this host has no memory controller: memory limits are enforced by polling" },
};
/* clang-format on */

static int ask_systemd(struct platform *platform)
{
    AUTO(bus_closep) sd_bus *bus = NULL;
    AUTO(freep) char *version = NULL, *policy = NULL;
    AUTO(sd_bus_error_free) sd_bus_error error = SD_BUS_ERROR_NULL;
    int rc = bus_open(&bus);
    if (rc < 0 || (rc = sd_bus_get_property_string(bus, SYSTEMD_SERVICE, SYSTEMD_OBJECT, SYSTEMD_MANAGER, "Version",
                                                   NULL, &version)) < 0)
        return rc;
    platform->version = (uint32_t)strtoul(version + strcspn(version, DIGITS), NULL, 10);
    rc = sd_bus_get_property_string(bus, SYSTEMD_SERVICE, SYSTEMD_OBJECT "/unit/init_2escope", SYSTEMD_SERVICE ".Scope",
                                    "OOMPolicy", &error, &policy);
    platform->has_oom_policy = rc >= 0;
    return sd_bus_error_has_name(&error, SD_BUS_ERROR_UNKNOWN_PROPERTY) ? 0 : rc;
}

static void read_controllers(struct platform *platform)
{
    AUTO(buf_free) struct buf text = { 0 };
    platform->unified = file_read(AT_FDCWD, TREE "/cgroup.controllers", KIB, &text) == 0;
    if (!platform->unified) {
        directory_list(AT_FDCWD, TREE, &platform->controllers);
        return;
    }
    strv_split(&platform->controllers, buf_text(&text), BLANKS);
    strv_push(&platform->controllers, "devices");
    if (access(TREE "/init.scope/cgroup.freeze", F_OK) == 0)
        strv_push(&platform->controllers, "freezer");
}

int platform_read(struct platform *ret, struct error *err)
{
    struct platform platform = { 0 };
    int rc;
    for (int tries = 1; (rc = ask_systemd(&platform)) < 0 && rc != -ETIMEDOUT && tries < MOST_TRIES; tries++)
        usleep(RETRY_USEC); /* it may be executing itself anew */
    if (rc < 0)
        return error_set(err, rc, "cannot ask systemd for its version: %s", strerror(-rc));
    read_controllers(&platform);
    *ret = platform;
    return 0;
}

void platform_clear(struct platform *platform)
{
    strv_free(&platform->controllers);
}

uint32_t platform_lacks(const struct platform *platform)
{
    uint32_t lacks = platform->has_oom_policy ? 0 : LACKS_OOM_POLICY;
    for (const struct feature *feature = features; feature < features + ARRAY_SIZE(features); feature++)
        if (platform->version < (platform->unified ? feature->since_on_v2 : feature->since_on_v1) ||
            !strv_contains(&platform->controllers, feature->controller))
            lacks |= feature->lack;
    return lacks;
}

void lacks_name(uint32_t lacks, struct strv *out)
{
    for (size_t i = 0; i < ARRAY_SIZE(features); i++)
        if (lacks & features[i].lack)
            strv_push(out, features[i].name);
}

void lacks_explain(uint32_t lacks, struct strv *out)
{
    for (size_t i = 0; i < ARRAY_SIZE(features); i++)
        if (lacks & features[i].lack)
            strv_push(out, features[i].explanation);
}

uint64_t cpu_weight(uint32_t slots, int priority)
{
    double weight = WEIGHT_OF_SLOT * slots;
    for (int step = 0; step < MIN(abs(priority), 20); step++)
        weight = priority > 0 ? weight / WEIGHT_OF_NICE_STEP : weight * WEIGHT_OF_NICE_STEP;
    return (uint64_t)(MAX(1, MIN(weight, MOST_WEIGHT)) + 0.5);
}
