#include "core/host.h"

#include "core/output.h"
#include "model/host.h"
#include "model/names.h"

/* clang-format off */
#define ROW(tag, member, codec) MEMBER(tag, struct host_record, member, codec)
static const struct field host_record_fields[] = {
    ROW( 1, has_registered,     codec_bool),
    ROW( 2, sickness,           codec_string),
    ROW( 3, sick_usec,          codec_u64),
    ROW( 4, reboot.stage,       codec_u32),
    ROW( 5, reboot.id,          codec_u64),
    ROW( 6, reboot.most,        codec_u32),
    ROW( 7, reboot.rolling,     codec_bool),
    ROW( 8, reboot.reason,      codec_string),
    ROW( 9, reboot.author,      codec_string),
    ROW(10, reboot.failure,     codec_string),
    ROW(11, reboot.since_usec,  codec_u64),
    ROW(12, reboot.execd_usec,  codec_u64),
    ROW(13, reboot.incarnation, codec_string),
    ROW(14, reboot.returned,    codec_bool),
    ROW(15, power.stage,        codec_u32),
    ROW(16, power.since_usec,   codec_u64),
    ROW(17, power.execd_usec,   codec_u64),
    ROW(18, power.rests_usec,   codec_u64),
    ROW(19, power.called,       codec_bool),
    ROW(20, power.has_failed,   codec_bool),
    ROW(21, power.on_program,   codec_string),
    ROW(22, power.failure,      codec_string),
    ROW(23, power.load,         codec_strings),
    ROW(24, power.is_early,     codec_bool),
    ROW(25, power.is_unused,    codec_bool),
    ROW(26, power.settings,     codec_string),
    ROW(27, drain.reason,       codec_string),
    ROW(28, drain.author,       codec_string),
    ROW(29, drain.since_usec,   codec_u64),
    ROW(30, drain.until_usec,   codec_u64),
};
/* clang-format on */
const struct object_type host_record_type =
    OBJECT_TYPE("host record", struct host_record, host_record_fields, KEEPS_UNKNOWN(struct host_record));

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
        struct host_state *state = xcalloc(1, sizeof *state);
        state->busy_usec = state->reboot_usec = state->power_usec = state->stop_usec = core->uptime_usec;
        host = &state->host;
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

void core_host_fixed_limits(struct exec_host *host, struct strv *names)
{
    strv_move(&host->fixed_limits, names);
}

void core_host_heard(struct core *core, struct exec_host *host)
{
    host->heard_usec = core->uptime_usec;
}

void core_host_outdated(struct core *core, struct exec_host *host)
{
    core_host_heard(core, host);
    host_state(host)->is_outdated = true;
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
        host_record_clear(&host_state(host)->record);
        free(host->incarnation);
        strv_free(&host->fixed_limits);
        free(host->address);
        free(host->full_name);
        free(host->name);
        free(host);
    }
    vec_free(&core->host_list);
    map_free(&core->hosts);
}
