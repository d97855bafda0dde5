#include "model/unbound.h"

#include "base/text.h"

/* clang-format off */
MESSAGE(unbound_host,
    MEMBER(1, struct unbound_host, host,    codec_string),
    MEMBER(2, struct unbound_host, request, codec_string),
    MEMBER(3, struct unbound_host, cause,   codec_u32))
const struct codec codec_unbound_hosts = CODEC_OBJECTS(unbound_host_type);
/* clang-format on */

const char *unbound_cause_text(enum unbound_cause cause)
{
    static const char *const texts[] = { [UNBOUND_CORES_TAKEN] = "other jobs hold the cores",
                                         [UNBOUND_NO_SUCH_CORES] = "the host has no such cores",
                                         [UNBOUND_DISABLED] = "ENABLE_BINDING is false",
                                         [UNBOUND_NOT_BOOKED] = "binding_params has enabled=false" };
    return text_or(cause < ARRAY_SIZE(texts) ? texts[cause] : NULL, "no reason is known");
}

char *unbound_name_request(const struct job_spec *spec)
{
    return spec->request.bind_amount ? xasprintf("bamount=%u", spec->request.bind_amount)
                                     : xstrdup(text_or(spec->binding, "the topology mask"));
}

struct unbound_host *unbound_find(const struct vec *unbound, const char *host)
{
    EACH (struct unbound_host, entry, unbound)
        if (streq(entry->host, host))
            return entry;
    return NULL;
}

char *unbound_describe_host(const struct unbound_host *entry)
{
    return xasprintf("%s is not met on %s (%s)", entry->request, entry->host, unbound_cause_text(entry->cause));
}

/* The hosts come in the order of the grants, and not in that of their reports. */
char *unbound_describe(const struct vec *unbound, const struct vec *grants)
{
    AUTO(map_free) struct map hosts = { 0 };
    AUTO(buf_free) struct buf places = { 0 };
    uint32_t host_count = 0;
    if (unbound->count == 0)
        return NULL;
    EACH (struct grant, grant, grants) {
        if (map_get(&hosts, grant->host))
            continue;
        map_put(&hosts, grant->host, grant);
        host_count++;
        const struct unbound_host *entry = unbound_find(unbound, grant->host);
        if (entry)
            buf_printf(&places, "%s%s (%s)", places.size ? ", " : "", entry->host, unbound_cause_text(entry->cause));
    }
    const struct unbound_host *first = unbound->items[0];
    if (host_count == 1)
        return unbound_describe_host(first);
    return xasprintf("%s is not met on %u of %u hosts: %s", first->request, unbound->count, host_count,
                     buf_text(&places));
}
