#include "core/host.h"

#include "core/output.h"
#include "model/host.h"

static void read_own_config(struct core *core, struct exec_host *host)
{
    const struct config_text *own = catalog_find(&core->catalog, KIND_CONFIG, host->name);
    struct error err;
    object_free(&config_type, TAKE(host->config));
    host->misconfigured =
        own && config_build(catalog_find(&core->catalog, KIND_CONFIG, GLOBAL), own, &host->config, &err) < 0;
    if (host->misconfigured)
        core_log(core, LOG_LEVEL_ERROR, "the configuration of %s is unusable: %s", host->name, err.text);
}

struct exec_host *core_host(struct core *core, const char *name)
{
    struct exec_host *host = map_get(&core->hosts, name);
    if (!host) {
        host = xcalloc(1, sizeof *host);
        host->name = xstrdup(name);
        host->heard_usec = core->uptime_usec;
        read_own_config(core, host);
        map_put(&core->hosts, name, host);
        vec_push(&core->host_list, host);
    }
    return host;
}

const struct exec_host *core_find_host(const struct core *core, const char *name)
{
    return map_get(&core->hosts, name);
}

const struct vec *core_hosts(const struct core *core)
{
    return &core->host_list;
}

const struct config *core_host_config(const struct core *core, const struct exec_host *host)
{
    return host->config ? host->config : core->catalog.config;
}

void core_host_heard(struct core *core, struct exec_host *host)
{
    host->heard_usec = core->uptime_usec;
}

void hosts_reconfigure(struct core *core, const char *name)
{
    if (streq(name, GLOBAL))
        EACH (struct exec_host, host, &core->host_list)
            read_own_config(core, host);
    else if (map_get(&core->hosts, name))
        read_own_config(core, map_get(&core->hosts, name));
}

void hosts_free(struct core *core)
{
    EACH (struct exec_host, host, &core->host_list) {
        object_free(&config_type, host->config);
        free(host->incarnation);
        free(host->address);
        free(host->full_name);
        free(host->name);
        free(host);
    }
    vec_free(&core->host_list);
    map_free(&core->hosts);
}
