#include "api/brief.h"

#include <math.h>

void brief_put(struct json_writer *json, const struct metric_row *host)
{
    json_put_text(json, "state",
                  host_condition_names[MIN((size_t)metric_value(host, HOST_CONDITION), CONDITION_FAILED)]);
    json_put_number(json, "used", metric_value(host, HOST_USED));
    json_put_number(json, "total", metric_value(host, HOST_TOTAL));
    json_put_number(json, "memory_used", round(metric_value(host, HOST_MEMORY_USED)));
    json_put_number(json, "memory_total", round(metric_value(host, HOST_MEMORY)));
}

void brief_open(struct json_writer *json, const struct metric_row *host)
{
    json_open(json, NULL, '{');
    json_put_text(json, "name", host->name);
    brief_put(json, host);
    json_put_number(json, "load", metric_value(host, HOST_LOAD));
}

const struct host_row *status_find_host(const struct status *status, const char *name)
{
    EACH (struct host_row, host, &status->hosts)
        if (streq(host->name, name))
            return host;
    return NULL;
}
