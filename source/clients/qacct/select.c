#include "select.h"

#include "base/nss.h"
#include "base/number.h"
#include "base/pattern.h"
#include "client/aliases.h"
#include "client/policies.h"
#include "client/status.h"
#include "model/names.h"

const struct category_info categories[CATEGORY_COUNT] = {
    [BY_HOST] = { "HOST", "host", ACCT_HOSTNAME },
    [BY_QUEUE] = { "CLUSTER QUEUE", "queue", ACCT_QNAME },
    [BY_GROUP] = { "GROUP", "group", ACCT_GROUP },
    [BY_OWNER] = { "OWNER", "owner", ACCT_OWNER },
    [BY_PROJECT] = { "PROJECT", "project", ACCT_PROJECT },
    [BY_DEPARTMENT] = { "DEPARTMENT", "department", ACCT_DEPARTMENT },
    [BY_PE] = { "PE", "pe", ACCT_GRANTED_PE },
    [BY_SLOTS] = { "SLOTS", "slots", ACCT_SLOTS, true },
    [BY_RESERVATION] = { "AR", "ar", ACCT_ARID, true },
    [BY_ACCOUNT] = { "ACCOUNT", "account", ACCT_ACCOUNT },
};

/* Puts the names of the queue instances that offer the resources into the set. */
static int find_instances(struct session *session, struct strv resources, struct map *set, struct error *err)
{
    AUTO(status_free) struct status status = { 0 };
    struct query query = { .parts = QUERY_QUEUES | QUERY_IDLE, .resources = resources };
    if (status_fetch(session, &query, &status, err) < 0)
        return -EIO;
    EACH (struct queue_row, row, &status.queues) {
        AUTO(freep) char *name = xasprintf("%s@%s", row->queue, row->host);
        map_put(set, name, set);
    }
    return 0;
}

static int prepare_criterion(const struct cell *cell, enum category category, struct criterion *criterion,
                             struct error *err)
{
    bool is_number = parse_u32(criterion->value, &criterion->number);
    AUTO(freep) char *group = NULL;
    int rc = category == BY_GROUP && is_number ? nss_group_name(criterion->number, &group) : 0;
    if (rc < 0 && rc != -ENOENT)
        return error_set(err, rc, "error: cannot look up group id %u: %s", criterion->number, strerror(-rc));
    if (categories[category].is_number && !is_number)
        return error_set(err, -EINVAL, "error: -%s takes a number, and not \"%s\"", categories[category].key,
                         criterion->value);
    criterion->is_pattern = !pattern_is_literal(criterion->value);
    if (group)
        text_replace(&criterion->value, group);
    if (category == BY_HOST && !criterion->is_pattern) {
        AUTO(freep) char *given = criterion->value;
        criterion->value = cell ? host_find(cell, given) : host_label(given);
    }
    return 0;
}

int selection_prepare(struct selection *selection, struct session *session, struct error *err)
{
    struct criterion **narrowing = selection->narrowing, *job = &selection->job;
    bool has_groups = strchr(text_or(selection->criteria[BY_HOST].value, ""), '@') != NULL;
    for (enum category category = 0; category < CATEGORY_COUNT; category++) {
        struct criterion *criterion = &selection->criteria[category];
        if (criterion->value && prepare_criterion(session ? &session->cell : NULL, category, criterion, err) < 0)
            return -EINVAL;
        if (criterion->value && category != BY_HOST)
            *narrowing++ = criterion;
    }
    /* Scripts pass on what qsub -terse prints for an array, 7.1-9:1. As in Grid Engine, the tasks do not select,
     * but for the listings that name runs so. */
    size_t digits = strspn(text_or(job->value, ""), "0123456789");
    bool has_tasks = digits && job->value[digits] == '.';
    if (has_tasks && selection->takes_job_tasks && selection->tasks.count == 0 &&
        ranges_parse(job->value + digits + 1, RANGE_TASKS, &selection->tasks, err) < 0)
        return error_set(err, -EINVAL, "error: \"%s\" is not JOB.TASKS", job->value);
    if (has_tasks)
        job->value[digits] = '\0';
    selection->bounds.has_job =
        job->value && text_is_number(job->value) && parse_u32(job->value, &selection->bounds.job);
    job->is_pattern = job->value && !wildcard_is_literal(job->value);
    if (session)
        hosts_find_in_queues(&session->cell, &selection->queues);
    EACH (char, pattern, &selection->queues)
        has_groups |= strstr(pattern, "@@") != NULL;
    if (!has_groups && selection->resources.count == 0)
        return 0;
    if (!session)
        return error_set(err, -ENOENT, "error: host groups and -l need a cluster: set SGE_ROOT and SGE_CELL");
    if (selection->resources.count && (find_instances(session, selection->resources, &selection->offering, err) < 0 ||
                                       find_instances(session, (struct strv){ 0 }, &selection->instances, err) < 0))
        return -EIO;
    if (has_groups && catalog_load_policies(session, &selection->catalog, err) < 0)
        return -EIO;
    catalog_resolve_groups(&selection->catalog);
    return 0;
}

static bool is_named_host(const struct selection *selection, const char *pattern, const char *label, const char *host)
{
    return strchr(pattern, '@') ? catalog_groups_have_host(&selection->catalog, pattern, label)
                                : pattern_match_host(pattern, label, NULL) || pattern_match_host(pattern, host, NULL);
}

static enum verdict judge_instance(const struct selection *selection, const char *queue, const char *host)
{
    const struct criterion *wanted = &selection->criteria[BY_HOST];
    AUTO(freep) char *label = host_label(host), *name = xasprintf("%s@%s", queue, label);
    bool named = selection->queues.count == 0;
    EACH (char, pattern, &selection->queues)
        named |= catalog_queue_matches(&selection->catalog, pattern, queue, label);
    if (!named || (wanted->value && !is_named_host(selection, wanted->value, label, host)))
        return REFUSED;
    if (selection->resources.count == 0 || map_get(&selection->offering, name))
        return ADMITTED;
    return map_get(&selection->instances, name) ? REFUSED : HOMELESS;
}

static enum verdict verdict_on_instance(const struct selection *selection, const struct acct_line *line,
                                        struct acct_worker *worker)
{
    struct buf *key = &worker->text;
    if (!selection->criteria[BY_HOST].value && selection->queues.count == 0 && selection->resources.count == 0)
        return ADMITTED;
    key->size = 0;
    acct_key_add(key, acct_field(line, ACCT_QNAME));
    acct_key_add(key, acct_field(line, ACCT_HOSTNAME));
    enum verdict *verdict = map_get_bytes(&worker->memo, key->data, key->size);
    if (!verdict) {
        verdict = xmalloc(sizeof *verdict);
        *verdict = judge_instance(selection, key->data, key->data + strlen(key->data) + 1);
        map_put_bytes(&worker->memo, key->data, key->size, verdict);
    }
    return *verdict;
}

/* A name may hold the characters of a pattern, and then matches itself too. */
static bool matches(const struct criterion *criterion, bool (*match)(const char *, const char *), struct slice text,
                    struct acct_worker *worker)
{
    return slice_is(text, criterion->value) ||
           (criterion->is_pattern && match(criterion->value, slice_text(text, &worker->text)));
}

static bool is_within(uint32_t time, uint32_t least, uint32_t most)
{
    return time >= least && (!most || time <= most);
}

static bool is_named(const struct selection *selection, const struct acct_line *line, struct acct_worker *worker)
{
    return (!selection->job.value || selection->bounds.has_job ||
            matches(&selection->job, wildcard_match, acct_field(line, ACCT_JOB_NAME), worker)) &&
           (!selection->tasks.count || ranges_contain(&selection->tasks, acct_count(line, ACCT_TASK_NUMBER)));
}

enum verdict selection_judge(const struct selection *selection, const struct acct_line *line,
                             struct acct_worker *worker)
{
    const struct acct_bounds *bounds = &selection->bounds;
    if (bounds->of_fields && !(is_within(line->start, bounds->least_start, bounds->most_start) &&
                               is_within(line->end, bounds->least_end, bounds->most_end)))
        return REFUSED;
    if (!is_named(selection, line, worker) || (selection->masters_only && acct_is_pe_task(line)))
        return REFUSED;
    for (struct criterion *const *criterion = selection->narrowing; *criterion; criterion++) {
        const struct category_info *category = &categories[*criterion - selection->criteria];
        if (category->is_number ? acct_count(line, category->field) != (*criterion)->number
                                : !matches(*criterion, pattern_match, acct_field(line, category->field), worker))
            return REFUSED;
    }
    return verdict_on_instance(selection, line, worker);
}

bool selection_concerns(const struct selection *selection, const struct acct_line *line, struct acct_worker *worker)
{
    return acct_is_parallel(line) ? is_named(selection, line, worker)
                                  : selection_judge(selection, line, worker) != REFUSED;
}

bool selection_admits(struct selection *selection, const struct acct_line *line, struct acct_worker *worker)
{
    enum verdict verdict = selection_judge(selection, line, worker);
    if (verdict == HOMELESS)
        selection->homeless++;
    return verdict == ADMITTED;
}

int selection_not_found(const struct selection *selection, struct error *err)
{
    const char *job = selection->job.value, *quote = text_is_number(job) ? "" : "\"";
    if (selection->tasks.count == 0)
        return error_set(err, -ENOENT, "error: job %s %s not found", text_is_number(job) ? "id" : "name", job);
    struct range tasks = ranges_hull(&selection->tasks);
    return error_set(err, -ENOENT, "error: Job-array tasks %s%s%s.%u-%u:%u not found", quote, job, quote, tasks.first,
                     tasks.last, tasks.step);
}
