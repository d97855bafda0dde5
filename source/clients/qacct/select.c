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

/* Classic totals and listings go by the last value alone, as in Grid Engine. */
static struct strv list_values(const struct criterion *criterion, bool takes_lists)
{
    AUTO(strv_free) struct strv parts = { 0 };
    struct strv values = { 0 };
    if (!takes_lists && criterion->typed.count > 1)
        advise("qacct: only \"%s\" counts here; with -report a filter may repeat", criterion->value);
    if (!takes_lists && criterion->value)
        strv_push(&values, criterion->value);
    for (uint32_t i = 0; takes_lists && i < criterion->typed.count; i++)
        strv_split_outside_brackets(&parts, criterion->typed.items[i], ",");
    EACH (char, part, &parts)
        strv_add(&values, text_trim(part));
    return values;
}

static int add_choice(const struct cell *cell, enum category category, struct criterion *criterion, const char *text,
                      struct error *err)
{
    struct wanted choice = { .is_pattern = !pattern_is_literal(text) };
    choice.is_number = parse_u32(text, &choice.number);
    int rc = category == BY_GROUP && choice.is_number ? nss_group_name(choice.number, &choice.text) : 0;
    if (rc < 0 && rc != -ENOENT)
        return error_set(err, rc, "error: cannot look up group id %u: %s", choice.number, strerror(-rc));
    if (categories[category].is_number && !choice.is_number)
        return error_set(err, -EINVAL, "error: -%s takes a number, and not \"%s\"", categories[category].key, text);
    if (category == BY_HOST && !choice.is_pattern)
        choice.text = cell ? host_find(cell, text) : host_label(text);
    choice.text = choice.text ? choice.text : xstrdup(text);
    buf_append(&criterion->choices, &choice, sizeof choice);
    text_replace(&criterion->value, choice.text);
    criterion->is_pattern = choice.is_pattern;
    return 0;
}

/* Scripts pass on what qsub -terse prints for an array, 7.1-9:1. As in Grid Engine, the tasks do not select, but for
 * the listings that name runs so. */
static int prepare_jobs(struct selection *selection, struct error *err)
{
    struct criterion *job = &selection->job;
    AUTO(strv_free) struct strv values = list_values(job, selection->is_report);
    EACH (char, value, &values) {
        size_t digits = strspn(value, DIGITS);
        bool has_tasks = digits && value[digits] == '.';
        if (has_tasks && selection->takes_job_tasks && selection->tasks.count == 0 &&
            ranges_parse(value + digits + 1, RANGE_TASKS, &selection->tasks, err) < 0)
            return error_set(err, -EINVAL, "error: \"%s\" is not JOB.TASKS", value);
        struct wanted choice = { xstrndup(value, has_tasks ? digits : strlen(value)) };
        choice.is_pattern = !wildcard_is_literal(choice.text);
        choice.is_number = text_is_number(choice.text) && parse_u32(choice.text, &choice.number);
        buf_append(&job->choices, &choice, sizeof choice);
        text_replace(&job->value, choice.text);
        selection->bounds.has_job = choice.is_number && values.count == 1;
        selection->bounds.job = choice.number;
    }
    return 0;
}

static int load_catalog(struct selection *selection, struct session *session, bool is_needed, struct error *err)
{
    catalog_init(&selection->catalog);
    int rc = !session ? error_set(err, -ENOENT, "SGE_ROOT names no cluster")
                      : catalog_load_policies(session, &selection->catalog, err);
    selection->catalog_failure = rc < 0 ? xstrdup(err->text) : NULL;
    catalog_resolve_groups(&selection->catalog);
    return is_needed ? rc : 0;
}

int selection_prepare(struct selection *selection, struct session *session, struct error *err)
{
    struct criterion **narrowing = selection->narrowing;
    bool has_groups = false;
    for (enum category category = 0; category < CATEGORY_COUNT; category++) {
        struct criterion *criterion = &selection->criteria[category];
        AUTO(strv_free) struct strv values = list_values(criterion, selection->is_report || selection->takes_job_tasks);
        EACH (char, value, &values) {
            if (selection->is_report && category == BY_OWNER && *value == '@')
                return error_set(err, -EINVAL,
                                 "error: a report takes users and patterns, and no access list like \"%s\"", value);
            has_groups |= category == BY_HOST && strchr(value, '@');
            if (add_choice(session ? &session->cell : NULL, category, criterion, value, err) < 0)
                return -EINVAL;
        }
        if (criterion->value && category != BY_HOST)
            *narrowing++ = criterion;
    }
    if (prepare_jobs(selection, err) < 0)
        return -EINVAL;
    if (session)
        hosts_find_in_queues(&session->cell, &selection->queues);
    EACH (char, pattern, &selection->queues)
        has_groups |= strstr(pattern, "@@") != NULL;
    if (!session && (has_groups || selection->resources.count))
        return error_set(err, -ENOENT, "error: host groups and -l need a cluster: set SGE_ROOT and SGE_CELL");
    if (selection->resources.count && (find_instances(session, selection->resources, &selection->offering, err) < 0 ||
                                       find_instances(session, (struct strv){ 0 }, &selection->instances, err) < 0))
        return -EIO;
    return has_groups || selection->is_report ? load_catalog(selection, session, has_groups, err) : 0;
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
    bool is_on_host = !wanted->value;
    ITEMS_EACH (const struct wanted, choice, &wanted->choices)
        is_on_host |= is_named_host(selection, choice->text, label, host);
    if (!named || !is_on_host)
        return REFUSED;
    if (selection->resources.count == 0 || map_get(&selection->offering, name))
        return ADMITTED;
    return map_get(&selection->instances, name) ? REFUSED : HOMELESS;
}

bool selection_names_places(const struct selection *selection)
{
    return selection->criteria[BY_HOST].value || selection->queues.count || selection->resources.count;
}

enum verdict selection_judge_place(const struct selection *selection, struct slice queue, struct slice host,
                                   struct acct_worker *worker)
{
    struct buf *key = &worker->text;
    if (!selection_names_places(selection))
        return ADMITTED;
    key->size = 0;
    acct_key_add(key, queue);
    acct_key_add(key, host);
    enum verdict *verdict = map_get_bytes(&worker->memo, key->data, key->size);
    if (!verdict) {
        verdict = xmalloc(sizeof *verdict);
        *verdict = judge_instance(selection, key->data, key->data + strlen(key->data) + 1);
        map_put_bytes(&worker->memo, key->data, key->size, verdict);
    }
    return *verdict;
}

/* A name may hold the characters of a pattern, and then matches itself too. */
static bool matches(const struct wanted *choice, bool (*match)(const char *, const char *), struct slice text,
                    struct acct_worker *worker)
{
    return slice_is(text, choice->text) || (choice->is_pattern && match(choice->text, slice_text(text, &worker->text)));
}

static bool meets(const struct criterion *criterion, const struct category_info *category, const struct acct_line *line,
                  struct acct_worker *worker)
{
    ITEMS_EACH (const struct wanted, choice, &criterion->choices)
        if (category->is_number ? acct_count(line, category->field) == choice->number
                                : matches(choice, pattern_match, acct_field(line, category->field), worker))
            return true;
    return false;
}

static bool is_within(uint32_t time, uint32_t least, uint32_t most)
{
    return time >= least && (!most || time <= most);
}

static bool is_named(const struct selection *selection, const struct acct_line *line, struct acct_worker *worker)
{
    bool is_job = !selection->job.value;
    ITEMS_EACH (const struct wanted, choice, &selection->job.choices)
        is_job |= choice->is_number ? choice->number == line->job
                                    : matches(choice, wildcard_match, acct_field(line, ACCT_JOB_NAME), worker);
    return is_job && (!selection->tasks.count || ranges_contain(&selection->tasks, acct_count(line, ACCT_TASK_NUMBER)));
}

bool selection_admits_job(const struct selection *selection, const struct acct_line *line, struct acct_worker *worker)
{
    const struct acct_bounds *bounds = &selection->bounds;
    if (bounds->of_fields && !(is_within(line->start, bounds->least_start, bounds->most_start) &&
                               is_within(line->end, bounds->least_end, bounds->most_end)))
        return false;
    if (!is_named(selection, line, worker) || (selection->masters_only && acct_is_pe_task(line)))
        return false;
    for (struct criterion *const *criterion = selection->narrowing; *criterion; criterion++)
        if (!meets(*criterion, &categories[*criterion - selection->criteria], line, worker))
            return false;
    return true;
}

enum verdict selection_judge(const struct selection *selection, const struct acct_line *line,
                             struct acct_worker *worker)
{
    return selection_admits_job(selection, line, worker)
               ? selection_judge_place(selection, acct_field(line, ACCT_QNAME), acct_field(line, ACCT_HOSTNAME), worker)
               : REFUSED;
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

static void describe_list(const char *key, const struct strv *values, struct buf *out)
{
    if (values->count == 0)
        return;
    buf_printf(out, "; %s ", key);
    strv_join(values, ", ", out);
}

static void describe_criterion(const char *key, const struct criterion *criterion, struct buf *out)
{
    AUTO(strv_free) struct strv values = { 0 };
    ITEMS_EACH (const struct wanted, choice, &criterion->choices)
        strv_push(&values, choice->text);
    describe_list(key, &values, out);
}

void selection_describe(const struct selection *selection, struct buf *out)
{
    AUTO(strv_free) struct strv states = { 0 };
    for (enum category category = 0; category < CATEGORY_COUNT; category++)
        describe_criterion(categories[category].key, &selection->criteria[category], out);
    describe_list("queue", &selection->queues, out);
    describe_list("queues that offer", &selection->resources, out);
    describe_criterion("job", &selection->job, out);
    if (selection->tasks.count) {
        buf_puts(out, "; tasks ");
        ranges_format_tasks(&selection->tasks, out);
    }
    for (enum end_state state = 0; state < END_STATE_COUNT; state++)
        if (selection->states >> state & 1)
            strv_push(&states, end_state_name(state));
    describe_list("state", &states, out);
    buf_puts(out, selection->masters_only ? "; without the tasks of parallel jobs" : "");
}
