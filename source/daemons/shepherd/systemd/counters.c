#include "counters.h"

#include "base/file.h"
#include "base/text.h"

#define TREE "/sys/fs/cgroup"
#define FIRST_PAUSE_USEC 1000
#define LAST_PAUSE_USEC 1024000

bool cgroups_are_unified(void)
{
    return access(TREE "/cgroup.controllers", F_OK) == 0;
}

/* A line of /proc/PID/cgroup is "number:controllers:path". */
int cgroup_find(pid_t pid, const char *unit, struct cgroup *ret, struct error *err)
{
    AUTO(freep) char *file = xasprintf("/proc/%d/cgroup", pid);
    AUTO(buf_free) struct buf text = { 0 };
    AUTO(strv_free) struct strv lines = { 0 };
    bool member = false;
    if (file_read(AT_FDCWD, file, MIB, &text) < 0)
        return error_errno(err, "cannot read %s", file);
    *ret = (struct cgroup){ .unified = cgroups_are_unified() };
    strv_split(&lines, buf_text(&text), "\n");
    EACH (char, line, &lines) {
        char *controllers = strchr(line, ':'), *path = controllers ? strchr(++controllers, ':') : NULL;
        if (!path || !streq(basename(path), unit))
            continue;
        *path++ = '\0';
        member = true;
        if (!ret->watched && !*controllers)
            ret->watched = xasprintf(TREE "%s%s", ret->unified ? "" : "/unified", path);
        if (!ret->cpu && (ret->unified ? !*controllers : strstr(controllers, "cpuacct") != NULL))
            ret->cpu = xasprintf(TREE "/%s%s", controllers, path);
        if (!ret->memory && streq(controllers, ret->unified ? "" : "memory"))
            ret->memory = xasprintf(TREE "/%s%s", controllers, path);
    }
    return member ? 0 : error_set(err, -ESRCH, "systemd did not move the job into %s", unit);
}

/* Appends a newline and the file, so that every key follows one. */
static bool load(const char *directory, bool of_parent, const char *name, struct buf *text)
{
    AUTO(freep) char *path = directory ? xasprintf("%s/%s%s", directory, of_parent ? "../" : "", name) : NULL;
    buf_resize(text, 0);
    buf_putc(text, '\n');
    return path && file_read(AT_FDCWD, path, MIB, text) == 0;
}

static double value_of(const struct buf *text, const char *key)
{
    AUTO(freep) char *label = xasprintf("\n%s%s", key, *key ? " " : "");
    const char *found = strstr(buf_text(text), label);
    return found ? strtod(found + strlen(label), NULL) : 0;
}

static double read_value(const char *directory, bool of_parent, const char *name, const char *key)
{
    AUTO(buf_free) struct buf text = { 0 };
    return load(directory, of_parent, name, &text) ? value_of(&text, key) : 0;
}

struct counters cgroup_read(const struct cgroup *cgroup, bool of_parent)
{
    AUTO(buf_free) struct buf text = { 0 };
    struct counters counters = { 0 };
    const char *memory = cgroup->memory;
    counters.has_cpu = load(cgroup->cpu, of_parent, cgroup->unified ? "cpu.stat" : "cpuacct.usage", &text);
    counters.cpu = cgroup->unified ? value_of(&text, "usage_usec") / 1e6 : value_of(&text, "") / 1e9;
    counters.has_memory = load(memory, of_parent, "memory.stat", &text);
    if (cgroup->unified) {
        counters.own = value_of(&text, "anon") + value_of(&text, "shmem") +
                       read_value(memory, of_parent, "memory.swap.current", "");
        counters.cache = value_of(&text, "file") - value_of(&text, "shmem") + value_of(&text, "slab_reclaimable");
        counters.peak = read_value(memory, of_parent, "memory.peak", "");
        counters.hit_limit = load(memory, of_parent, "memory.events", &text) && value_of(&text, "oom") > 0;
        counters.oom_killed = value_of(&text, "oom_kill") > 0;
    } else {
        counters.own = value_of(&text, "total_rss") + value_of(&text, "total_shmem") + value_of(&text, "total_swap");
        counters.cache = value_of(&text, "total_cache") - value_of(&text, "total_shmem");
        counters.peak = read_value(memory, of_parent, "memory.max_usage_in_bytes", "");
        counters.hit_limit = read_value(memory, of_parent, "memory.failcnt", "") > 0;
        counters.oom_killed = read_value(memory, of_parent, "memory.oom_control", "oom_kill") > 0;
    }
    return counters;
}

bool cgroup_is_empty(const struct cgroup *cgroup)
{
    return cgroup->watched && read_value(cgroup->watched, false, "cgroup.events", "populated") == 0;
}

/* Returns false once the patience is over. */
static bool pause_longer(uint64_t *usec)
{
    *usec = *usec ? 2 * *usec : FIRST_PAUSE_USEC;
    return *usec <= LAST_PAUSE_USEC && usleep((useconds_t)*usec) == 0;
}

bool cgroup_await_member(pid_t pid, const char *unit)
{
    uint64_t usec = 0;
    do {
        AUTO(cgroup_clear) struct cgroup found = { 0 };
        if (cgroup_find(pid, unit, &found, &(struct error){ 0 }) == 0)
            return true;
    } while (pause_longer(&usec));
    return false;
}

bool cgroup_await_removal(const struct cgroup *cgroup)
{
    for (uint64_t usec = 0; pause_longer(&usec);)
        if (access(cgroup->watched, F_OK) < 0)
            return true;
    return false;
}

void cgroup_clear(struct cgroup *cgroup)
{
    free(cgroup->cpu);
    free(cgroup->memory);
    free(cgroup->watched);
}

bool cgroup_is_freezing(const struct cgroup *cgroup)
{
    return read_value(cgroup->cpu, false, "cgroup.freeze", "") > 0;
}
