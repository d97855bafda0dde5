#include "api/figures.h"

static bool keep(unsigned type, void *message, void *figures)
{
    const struct metric_row *row = message;
    if (type == MSG_METRIC_ROW && row->family < METRIC_FAMILIES)
        message_keep(&((struct figures *)figures)->rows[row->family], type, message);
    return type != MSG_NOTE;
}

int figures_fetch(struct call *call, struct metric_request request, struct figures *ret, struct error *err)
{
    return call_master(call, MSG_METRICS, &request, keep, ret, err);
}
