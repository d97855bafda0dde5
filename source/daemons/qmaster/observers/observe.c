#include "observers/observe.h"

#include "observers/accounting.h"
#include "observers/capacity.h"
#include "observers/mail.h"
#include "observers/monitor.h"
#include "observers/reporting.h"
#include "observers/sessions.h"
#include "observers/statistics.h"
#include "observers/subscribers.h"
#include "observers/upkeep.h"
#include "observers/watchers.h"
#include "store/spending.h"

static void log_observe(struct master *master, const struct core_event *event)
{
    if (event->kind == CORE_LOG)
        log_line(event->level, "%s", event->text);
    else if (event->kind == CORE_MILESTONE)
        log_milestone("%s", event->text);
    else if (event->kind == CORE_OBJECT_CHANGED && event->object_kind == KIND_CONFIG)
        log_set_level(master_config(master)->loglevel);
}

void observe(const struct core_event *event, void *context)
{
    log_observe(context, event);
    accounting_observe(context, event);
    capacity_observe(context, event);
    spending_observe(context, event);
    reporting_observe(context, event);
    monitor_observe(context, event);
    mail_observe(context, event);
    statistics_observe(context, event);
    subscribers_observe(context, event);
    watchers_observe(context, event);
    sessions_observe(context, event);
    upkeep_observe(event);
}
