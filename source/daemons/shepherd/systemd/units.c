#include "units.h"

#include "base/buf.h"
#include "base/clock.h"
#include "base/text.h"
#include "counters.h"
#include "scopes/bus.h"
#include "scopes/platform.h"

#define PATIENCE_USEC (120 * USEC_PER_SEC)
#define FREEZE_PATIENCE_USEC (5 * USEC_PER_SEC) /* the shepherd hears nobody meanwhile */
#define RETRY_USEC 100000

struct call {
    const char *method, *unit;
    /* Appends what follows the unit's name. */
    int (*append)(sd_bus_message *message, const struct call *call);
    const void *argument;
    bool queues_job;        /* the reply names a job, and the work is done only when that is */
    bool repeated;          /* an earlier try may have got through */
    uint64_t patience_usec; /* 0 for the usual */
    char *job, *result;
};

static int on_job_removed(sd_bus_message *message, void *context, UNUSED sd_bus_error *error)
{
    struct call *call = context;
    const char *job, *unit, *result;
    uint32_t id;
    if (sd_bus_message_read(message, "uoss", &id, &job, &unit, &result) > 0 && streq(job, call->job))
        text_replace(&call->result, result);
    return 0;
}

static int await_job(sd_bus *bus, struct call *call, sd_bus_message *reply, sd_bus_error *error)
{
    const char *job;
    uint64_t end = monotonic_usec() + PATIENCE_USEC;
    int rc = sd_bus_message_read(reply, "o", &job);
    text_replace(&call->job, rc > 0 ? job : NULL);
    while (rc >= 0 && !call->result) {
        if (monotonic_usec() > end)
            return -ETIMEDOUT;
        if ((rc = sd_bus_process(bus, NULL)) == 0)
            rc = sd_bus_wait(bus, USEC_PER_SEC);
    }
    if (rc >= 0 && !streq(call->result, "done"))
        return sd_bus_error_setf(error, SD_BUS_ERROR_FAILED, "its job ended with \"%s\"", call->result);
    return rc;
}

static int call_once(struct call *call, sd_bus_error *error)
{
    AUTO(bus_closep) sd_bus *bus = NULL;
    AUTO(sd_bus_message_unrefp) sd_bus_message *message = NULL;
    AUTO(sd_bus_message_unrefp) sd_bus_message *reply = NULL;
    int rc = bus_open(&bus);
    if (rc >= 0 && call->queues_job)
        rc = sd_bus_match_signal(bus, NULL, sd_bus_is_bus_client(bus) > 0 ? SYSTEMD_SERVICE : NULL, SYSTEMD_OBJECT,
                                 SYSTEMD_MANAGER, "JobRemoved", on_job_removed, call);
    if (rc < 0 ||
        (rc = sd_bus_message_new_method_call(bus, &message, SYSTEMD_SERVICE, SYSTEMD_OBJECT, SYSTEMD_MANAGER,
                                             call->method)) < 0 ||
        (rc = sd_bus_message_append(message, "s", call->unit)) < 0 ||
        (call->append && (rc = call->append(message, call)) < 0) ||
        (rc = sd_bus_call(bus, message, call->patience_usec, error, &reply)) < 0)
        return rc;
    return call->queues_job ? await_job(bus, call, reply, error) : 0;
}

static bool is_outage(int rc, const sd_bus_error *error)
{
    return !sd_bus_error_is_set(error) || rc == -ECONNRESET || rc == -ENOTCONN || rc == -EPIPE || rc == -EINTR ||
           sd_bus_error_has_name(error, SD_BUS_ERROR_NO_REPLY) ||
           sd_bus_error_has_name(error, SD_BUS_ERROR_SERVICE_UNKNOWN) ||
           sd_bus_error_has_name(error, SD_BUS_ERROR_NAME_HAS_NO_OWNER);
}

static int perform(struct call *call, struct error *err)
{
    if (!call->patience_usec)
        call->patience_usec = PATIENCE_USEC;
    for (uint64_t end = monotonic_usec() + call->patience_usec;; call->repeated = true, usleep(RETRY_USEC)) {
        AUTO(sd_bus_error_free) sd_bus_error error = SD_BUS_ERROR_NULL;
        int rc = call_once(call, &error);
        text_replace(&call->job, NULL);
        text_replace(&call->result, NULL);
        if (rc >= 0)
            return 0;
        if (is_outage(rc, &error) && monotonic_usec() < end)
            continue;
        rc = sd_bus_error_has_name(&error, SYSTEMD_SERVICE ".UnitExists")   ? -EEXIST
             : sd_bus_error_has_name(&error, SYSTEMD_SERVICE ".NoSuchUnit") ? -ENOENT
                                                                            : rc;
        return error_set(err, rc, "systemd refuses %s for %s: %s", call->method, call->unit,
                         text_or(error.message, strerror(-rc)));
    }
}

static int append_array(sd_bus_message *message, const char *name, const char *type, const void *data, size_t size)
{
    int rc;
    if ((rc = sd_bus_message_open_container(message, 'r', "sv")) < 0 ||
        (rc = sd_bus_message_append(message, "s", name)) < 0 ||
        (rc = sd_bus_message_open_container(message, 'v', type)) < 0 ||
        (rc = sd_bus_message_append_array(message, type[1], data, size)) < 0 ||
        (rc = sd_bus_message_close_container(message)) < 0)
        return rc;
    return sd_bus_message_close_container(message);
}

static int append_cpus(sd_bus_message *message, const struct ids *cpus)
{
    size_t size = 1;
    for (uint32_t i = 0; i < cpus->count; i++)
        size = MAX(size, cpus->items[i] / 8 + 1);
    AUTO(freep) unsigned char *mask = xcalloc(size, 1);
    for (uint32_t i = 0; i < cpus->count; i++)
        mask[cpus->items[i] / 8] |= (unsigned char)(1U << cpus->items[i] % 8);
    return append_array(message, "AllowedCPUs", "ay", mask, size);
}

static int append_devices(sd_bus_message *message, const struct strv *devices)
{
    int rc = sd_bus_message_append(message, "(sv)", "DevicePolicy", "s", "closed");
    EACH (char, device, devices) {
        AUTO(freep) char *path = pair_name(device);
        if (rc >= 0)
            rc = sd_bus_message_append(message, "(sv)", "DeviceAllow", "a(ss)", 1, path, pair_value(device));
    }
    return rc;
}

/* The shepherd decides what an out-of-memory kill means, so systemd is told to let the others be. Only a delegated
 * scope takes more processes later; its files stay root's, and it gets no controller for that. */
static int append_scope(sd_bus_message *message, const struct unit *unit)
{
    int rc = sd_bus_message_append(message, "(sv)(sv)", "Slice", "s", unit->slice, "DelegateControllers", "as", 0);
    if (rc >= 0 && !(unit->lacks & LACKS_OOM_POLICY))
        rc = sd_bus_message_append(message, "(sv)", "OOMPolicy", "s", "continue");
    return rc < 0 ? rc
                  : append_array(message, "PIDs", "au", unit->pids.items, unit->pids.count * sizeof *unit->pids.items);
}

static int append_unit(sd_bus_message *message, const struct call *call)
{
    const struct unit *unit = call->argument;
    int rc;
    if ((rc = sd_bus_message_append(message, "s", "fail")) < 0 ||
        (rc = sd_bus_message_open_container(message, 'a', "(sv)")) < 0 ||
        (rc = sd_bus_message_append(message, "(sv)(sv)(sv)(sv)(sv)", "Description", "s", unit->description,
                                    "CollectMode", "s", "inactive-or-failed", "TasksMax", "t", UINT64_MAX,
                                    "CPUAccounting", "b", true, "MemoryAccounting", "b", true)) < 0 ||
        (unit->slice && (rc = append_scope(message, unit)) < 0) ||
        (unit->cpu_weight && (rc = sd_bus_message_append(message, "(sv)", "CPUWeight", "t", unit->cpu_weight)) < 0) ||
        (unit->memory_high &&
         (rc = sd_bus_message_append(message, "(sv)", "MemoryHigh", "t", unit->memory_high)) < 0) ||
        (unit->memory_max && (rc = sd_bus_message_append(message, "(sv)(sv)", "MemoryMax", "t", unit->memory_max,
                                                         "MemorySwapMax", "t", UINT64_C(0))) < 0) ||
        (unit->cpus && unit->cpus->count && !(unit->lacks & LACKS_BINDING) &&
         (rc = append_cpus(message, unit->cpus)) < 0) ||
        (unit->devices && (rc = append_devices(message, unit->devices)) < 0) ||
        (rc = sd_bus_message_close_container(message)) < 0)
        return rc;
    return sd_bus_message_append(message, "a(sa(sv))", 0);
}

static int append_mode(sd_bus_message *message, const struct call *call)
{
    return sd_bus_message_append(message, "s", (const char *)call->argument);
}

int unit_await_start(const char *name, struct error *err)
{
    return perform(&(struct call){ "StartUnit", name, append_mode, "fail", .queues_job = true }, err);
}

static bool has_its_processes(const struct unit *unit)
{
    for (uint32_t i = 0; i < unit->pids.count; i++)
        if (!cgroup_await_member((pid_t)unit->pids.items[i], unit->name))
            return false;
    return true;
}

/* On cgroup v2, systemd sets a scope's limits and then moves each process in one step. So that is all there is to wait
 * for, and no connection need stay open. */
int unit_start(const struct unit *unit, struct error *err)
{
    bool watches = unit->pids.count && cgroups_are_unified();
    struct call call = { "StartTransientUnit", unit->name, append_unit, unit, .queues_job = !watches };
    int rc = perform(&call, err);
    if (rc == -EEXIST && call.repeated && !unit->common) /* it is ours, and the answer was lost */
        return unit_await_start(unit->name, err);
    if (rc == 0 && watches && !has_its_processes(unit) && (rc = unit_await_start(unit->name, err)) == -ENOENT)
        error_format(err, 1, "systemd has cancelled %s, or failed to start it; its journal says why", unit->name);
    return rc;
}

int unit_stop(const char *name, struct error *err)
{
    int rc = perform(&(struct call){ "StopUnit", name, append_mode, "replace", .queues_job = true }, err);
    return rc == -ENOENT ? 0 : rc;
}

static int append_pid(sd_bus_message *message, const struct call *call)
{
    return sd_bus_message_append(message, "sau", "", 1, (uint32_t) * (const pid_t *)call->argument);
}

int unit_attach(const char *name, pid_t pid, struct error *err)
{
    return perform(&(struct call){ "AttachProcessesToUnit", name, append_pid, &pid }, err);
}

static int append_signal(sd_bus_message *message, const struct call *call)
{
    return sd_bus_message_append(message, "si", "all", *(const int *)call->argument);
}

int unit_signal(const char *name, int number, struct error *err)
{
    return perform(&(struct call){ "KillUnit", name, append_signal, &number }, err);
}

int unit_freeze(const char *name, bool frozen, struct error *err)
{
    return perform(&(struct call){ frozen ? "FreezeUnit" : "ThawUnit", name, .patience_usec = FREEZE_PATIENCE_USEC },
                   err);
}

static int append_memory_high(sd_bus_message *message, const struct call *call)
{
    uint64_t limit = *(const uint64_t *)call->argument;
    return sd_bus_message_append(message, "ba(sv)", true, 1, "MemoryHigh", "t", limit ? limit : UINT64_MAX);
}

int unit_set_memory_high(const char *name, uint64_t limit, struct error *err)
{
    return perform(&(struct call){ "SetUnitProperties", name, append_memory_high, &limit }, err);
}

static int append_memory_max(sd_bus_message *message, const struct call *call)
{
    uint64_t limit = *(const uint64_t *)call->argument;
    return sd_bus_message_append(message, "ba(sv)", true, 2, "MemoryMax", "t", limit ? limit : UINT64_MAX,
                                 "MemorySwapMax", "t", limit ? UINT64_C(0) : UINT64_MAX);
}

int unit_set_memory_max(const char *name, uint64_t limit, struct error *err)
{
    return perform(&(struct call){ "SetUnitProperties", name, append_memory_max, &limit }, err);
}
