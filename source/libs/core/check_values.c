#include "core/check_values.h"

#include "base/number.h"
#include "base/pattern.h"
#include "model/names.h"

int blame_option(struct error *err, const char *flag, const char *value)
{
    error_wrap(err, err->exit_status, REPLY_OPTION_AT_FAULT, "%s%s%s", flag, value, "");
    return -EINVAL;
}

int check_host(const struct catalog *catalog, const struct strv *outside, const char *host, struct error *err)
{
    AUTO(freep) char *label = host_label(host);
    if (catalog_find(catalog, KIND_HOST, label) || catalog_find(catalog, KIND_SUBMIT_HOST, label) ||
        catalog_find(catalog, KIND_ADMIN_HOST, label) || strv_contains(outside, label))
        return 0;
    return error_refuse(err, REPLY_HOST_UNRESOLVED, "%s", host);
}

/* As tools that were written for Grid Engine expect it. */
static char *classic_value(const struct centry *centry, const char *value, double number)
{
    if (centry->type == TYPE_TIME && number < 1e15)
        return xasprintf("%.0f", number);
    if (centry->type == TYPE_HOST && pattern_is_literal(value))
        return host_label(value);
    return centry_is_numeric(centry) ? size_with_classic_unit(value) : xstrdup(value);
}

static int check_value(const struct centry *centry, char **pair, struct error *err)
{
    bool is_bare = !strchr(*pair, '=') || (centry->type == TYPE_BOOL && !*pair_value(*pair));
    const char *value = is_bare ? "TRUE" : pair_value(*pair);
    double number;
    if (!*value && centry_is_numeric(centry))
        return error_refuse(err, REPLY_RESOURCE_WITHOUT_VALUE, "%s", centry->name);
    if (centry->type == TYPE_RSMAP && !is_bare && !text_is_number(value))
        return error_refuse(err, REPLY_RESOURCE_NOT_INTEGER, "%s", centry->name);
    if (is_bare && (centry->type == TYPE_RSMAP || (centry->type == TYPE_TIME && centry->consumable)))
        value = "1";
    if (centry_measure(centry, value, &number, err) < 0 ||
        (!centry_is_numeric(centry) && pattern_check(value, err) < 0))
        return -EINVAL;
    AUTO(freep) char *classic = classic_value(centry, value, number);
    free(*pair);
    *pair = xasprintf("%s=%s", centry->name, classic);
    return 0;
}

static int check_resource(const struct catalog *catalog, const struct strv *outside, char **pair, bool for_job,
                          struct error *err)
{
    AUTO(freep) char *name = pair_name(*pair);
    const struct centry *centry = catalog_find_complex(catalog, name);
    const char *value = strchr(*pair, '=') ? pair_value(*pair) : "TRUE";
    if (!centry)
        return error_refuse(err, REPLY_RESOURCE_UNKNOWN, "%s", name);
    if (for_job && centry->requestable == REQUESTABLE_NO)
        return error_refuse(err, REPLY_RESOURCE_NOT_REQUESTABLE, "%s", centry->name);
    if (for_job && streq(centry->name, "slots"))
        return error_refuse(err, REPLY_SLOTS_REQUESTED, "");
    if (centry->type == TYPE_HOST && pattern_is_literal(value) && check_host(catalog, outside, value, err) < 0)
        return -EINVAL;
    if (check_value(centry, pair, err) == 0)
        return 0;
    error_wrap(err, 1, REPLY_OPTION_AT_FAULT, "%s%s%u", "-l", *pair, centry->type);
    return -EINVAL;
}

int core_check_resources(const struct catalog *catalog, struct strv *resources, const struct job_spec *job,
                         struct error *err)
{
    for (uint32_t i = 0; i < resources->count; i++)
        if (check_resource(catalog, job ? &job->outside_hosts : &(struct strv){ 0 }, &resources->items[i], job, err) <
            0)
            return err->code == REPLY_OPTION_AT_FAULT ? -EINVAL : blame_option(err, "-l", resources->items[i]);
    pairs_fold(resources);
    return 0;
}

int core_check_all_resources(const struct catalog *catalog, struct request *request, const struct job_spec *job,
                             struct error *err)
{
    struct strv *lists[] = { &request->hard, &request->soft, &request->master_hard, &request->slave_hard };
    for (size_t i = 0; i < ARRAY_SIZE(lists); i++)
        if (core_check_resources(catalog, lists[i], job, err) < 0)
            return -EINVAL;
    return 0;
}
