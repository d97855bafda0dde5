#include "slots.h"

#include "base/file.h"
#include "base/number.h"
#include "base/text.h"
#include "client/lookup.h"
#include "model/keyfile.h"
#include "model/pe.h"

#define RECHECK_USEC 50000
#define LEAST_LOCK_FD 100 /* above those that scripts redirect */

/* The master's host comes first. */
static int read_hosts(struct strv *hosts, struct map *counts, struct error *err)
{
    AUTO(keylines_free) struct vec lines = { 0 };
    const char *path = text_or(getenv("PE_HOSTFILE"), "");
    if (keylines_read(path, &lines, err) < 0)
        return -EIO;
    EACH (struct keyline, line, &lines) {
        uint32_t slots = (uint32_t)strtoul(line->value, NULL, 10);
        if (slots && !counter_get(counts, line->key))
            strv_push(hosts, line->key);
        counter_add(counts, line->key, slots);
    }
    return hosts->count ? 0 : error_set(err, -EINVAL, "the PE_HOSTFILE \"%s\" names no slots", path);
}

/* What slot `round` of a host becomes: the host, "" for no task, or NULL if it cannot be used. */
static const char *use_of(const struct pe *pe, const char *host, bool is_master, uint32_t round)
{
    bool takes_task = pe->control_slaves && (round == 0 || !pe_switch_is_on(pe->daemon_forks));
    if (!is_master)
        return takes_task ? host : NULL;
    return takes_task && !pe_switch_is_on(pe->master_forks) && (round > 0 || !pe->job_is_first_task) ? host : "";
}

int slots_find(const struct cell *cell, struct plan *plan, struct error *err)
{
    AUTO(catalog_free) struct catalog catalog = { 0 };
    AUTO(strv_free) struct strv hosts = { 0 };
    AUTO(map_free) struct map counts = { 0 };
    const char *name = text_or(getenv("PE"), "");
    uint32_t granted = 0;
    if (read_hosts(&hosts, &counts, err) < 0 || lookup_objects(cell, KIND_PE, name, &catalog, err) < 0)
        return -EIO;
    const struct pe *pe = catalog_find(&catalog, KIND_PE, name);
    if (!pe)
        return error_set(err, -ENOENT, "the job's parallel environment \"%s\" does not exist", name);
    for (uint32_t round = 0; map_count(&counts); round++) { /* a few recipes already spread over the hosts */
        EACH (char, host, &hosts) {
            if (!counter_get(&counts, host))
                continue;
            const char *use = use_of(pe, host, host == hosts.items[0], round);
            counter_add(&counts, host, -1);
            granted++;
            if (use)
                strv_push(&plan->slots, use);
        }
    }
    if (plan->slots.count < granted)
        fprintf(stderr, "qmake: only %u of the %u slots can be used, since the parallel environment \"%s\" has %s\n",
                plan->slots.count, granted, name,
                pe->control_slaves ? "daemon_forks_slaves TRUE" : "control_slaves FALSE");
    /* Each qmake of the job shares this. */
    plan->locks = xasprintf("%s/qmake-slots.%s.%s", text_or(getenv("TMPDIR"), "/tmp"), text_or(getenv("JOB_ID"), ""),
                            text_or(getenv("SGE_TASK_ID"), ""));
    return 0;
}

/* A slot is a lock on one byte, so the kernel frees it however its recipe ends. */
int slot_take(const struct plan *plan, struct error *err)
{
    int opened = open(plan->locks, O_RDWR | O_CREAT | O_NOFOLLOW, 0600),
        fd = opened < 0 ? -1 : fcntl(opened, F_DUPFD, LEAST_LOCK_FD);
    if (fd < 0)
        return error_errno(err, "cannot open %s", plan->locks);
    close(opened);
    for (;; usleep(RECHECK_USEC)) {
        for (int slot = 0; slot < (int)plan->slots.count; slot++) {
            if (fcntl(fd, F_SETLK, &(struct flock){ .l_type = F_WRLCK, .l_start = slot, .l_len = 1 }) == 0)
                return slot;
            if (errno != EAGAIN && errno != EACCES)
                return error_errno(err, "cannot lock %s", plan->locks);
        }
    }
}
