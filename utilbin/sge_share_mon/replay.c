/* The share tree of a given moment, from the accounting records of the jobs until then. */
#include "acct/index.h"
#include "acct/requests.h"
#include "base/clock.h"
#include "base/number.h"
#include "client/policies.h"
#include "share_mon.h"

struct history {
    struct usage_policy policy;
    bool reserved, requested;
    uint32_t since, at;
};

/* That of one owner and project, which are its key. */
struct tally {
    struct acct_group group;
    struct consumption decayed, lifetime;
    uint32_t running, waiting;
};

static struct consumption charge(const struct history *history, const struct acct_line *line)
{
    struct usage_facts facts = {
        .measured = { { acct_number(line, ACCT_CPU), acct_number(line, ACCT_MEM), acct_number(line, ACCT_IO) } },
        .ended = acct_until(line) <= history->at,
    };
    /* What a parallel job holds is charged with its own record, and not again with its tasks'. */
    if (!acct_is_pe_task(line)) {
        facts.seconds = acct_until(line) - line->start;
        facts.slots = acct_count(line, ACCT_SLOTS);
    }
    if ((history->reserved || history->requested) && facts.slots > 0) {
        static const char *const limits[] = { "h_vmem", "s_vmem", "m_mem_free" };
        facts.requested_seconds = acct_request(line, "h_rt");
        for (size_t i = 0; i < ARRAY_SIZE(limits); i++) {
            double bytes = acct_request(line, limits[i]);
            if (bytes > 0 && (facts.bytes_a_slot == 0 || bytes < facts.bytes_a_slot))
                facts.bytes_a_slot = bytes;
        }
    }
    return usage_charge(&facts, history->reserved, history->requested);
}

/* A run's usage comes evenly over its time, and only the part between the two moments counts. */
static void book(const struct history *history, const struct acct_line *line, struct tally *tally)
{
    uint32_t until = acct_until(line), start = MAX(line->start, history->since), end = MIN(until, history->at);
    if (start > end)
        return;
    struct consumption usage = charge(history, line);
    for (enum usage_kind kind = 0; kind < USAGE_KINDS && until > line->start; kind++)
        usage.of[kind] *= (double)(end - start) / (until - line->start);
    struct consumption left =
        usage_decay(&history->policy, usage, start * USEC_PER_SEC, end * USEC_PER_SEC, history->at * USEC_PER_SEC);
    for (enum usage_kind kind = 0; kind < USAGE_KINDS; kind++) {
        tally->decayed.of[kind] += left.of[kind];
        tally->lifetime.of[kind] += usage.of[kind];
    }
}

static bool add_record(const struct acct_line *line, struct acct_worker *worker, void *context)
{
    const struct history *history = context;
    if (!line->start || MIN(line->submitted, line->start) > history->at || acct_until(line) < history->since)
        return false;
    worker->key.size = 0;
    acct_key_add(&worker->key, acct_field(line, ACCT_OWNER));
    acct_key_add(&worker->key, acct_field(line, ACCT_PROJECT));
    struct tally *tally = acct_group(worker, line, sizeof *tally);
    if (!acct_is_pe_task(line) && acct_until(line) > history->at)
        ++*(line->start > history->at ? &tally->waiting : &tally->running);
    book(history, line, tally);
    return false;
}

static void merge(void *into, void *from)
{
    struct tally *tally = into, *more = from;
    tally->running += more->running;
    tally->waiting += more->waiting;
    for (enum usage_kind kind = 0; kind < USAGE_KINDS; kind++) {
        tally->decayed.of[kind] += more->decayed.of[kind];
        tally->lifetime.of[kind] += more->lifetime.of[kind];
    }
}

static const char *project_of(const struct tally *tally)
{
    const char *project = acct_key_part(&tally->group, 1);
    return streq(project, "NONE") ? NULL : project;
}

/* The tallies come in the order of their first records, as qmaster's accounts do. */
static void describe(const struct catalog *catalog, const struct share_tree *tree, const struct map *tallies,
                     uint64_t at_usec, struct vec *rows)
{
    AUTO(vec_free) struct vec in_order = acct_groups_in_order(tallies);
    AUTO(map_free) struct map projects = { 0 };
    AUTO(live_tree_free) struct live_tree live;
    MAP_EACH (void, project, &catalog->objects[KIND_PROJECT])
        map_put(&projects, object_name(project), project);
    EACH (struct tally, tally, &in_order)
        if (project_of(tally)) /* the cluster may have it no more */
            map_put(&projects, project_of(tally), tally);
    live_tree_build(&live, tree, catalog_sched_config(catalog), &projects, &(struct map){ 0 }, at_usec);
    EACH (struct tally, tally, &in_order)
        branch_add(&live, live_tree_leaf(&live, acct_key_part(&tally->group, 0), project_of(tally)), tally->running,
                   tally->waiting, &tally->decayed, &tally->lifetime);
    live_tree_describe(&live, at_usec, rows);
}

/* With a tree and files of one's own, no cell is needed: the configuration is then that of a new cluster. */
static int load_policies(const struct settings *settings, struct session *session, struct catalog *catalog,
                         struct error *err)
{
    catalog_init(catalog);
    if ((getenv("SGE_ROOT") || !settings->tree_file || settings->files.count == 0) &&
        (session_open(session, err) < 0 || catalog_load_policies(session, catalog, err) < 0))
        return -EIO;
    if (settings->tree_file) {
        AUTO(share_tree_freep) struct share_tree *tree = object_new(&share_tree_type);
        if (share_tree_read(settings->tree_file, tree, err) < 0)
            return -EINVAL;
        text_replace(&tree->name, SHARE_TREE_NAME);
        catalog_put(catalog, KIND_SHARE_TREE, TAKE(tree));
    }
    if (settings->halftime) {
        struct sched_config *config = catalog_find(catalog, KIND_SCHED_CONFIG, SCHED_CONFIG_NAME);
        if (!parse_u32(settings->halftime, &config->halftime))
            return error_set(err, -EINVAL, "error: -halftime takes whole hours, and not \"%s\"", settings->halftime);
        text_replace(&config->halflife_decay_list, NULL);
    }
    return 0;
}

static int read_files(const struct settings *settings, const struct cell *cell, struct acct_scan *scan,
                      struct error *err)
{
    if (settings->files.count == 0) {
        AUTO(freep) char *path = cell_path(cell, ACCOUNTING_FILE);
        int rc = acct_scan_file(scan, path, err);
        acct_print_damage(&scan->damage, path, true);
        return rc == -ENOENT ? 0 : rc;
    }
    EACH (char, path, &settings->files) {
        if (acct_scan_file(scan, path, err) < 0)
            return -EIO;
        acct_print_damage(&scan->damage, path, false);
    }
    return 0;
}

int replay(const struct settings *settings, struct session *session, struct vec *rows, struct error *err)
{
    AUTO(catalog_free) struct catalog catalog = { 0 };
    if (settings->since_usec > settings->at_usec)
        return error_set(err, -EINVAL, "error: -since is later than the moment to show");
    if (load_policies(settings, session, &catalog, err) < 0)
        return -EIO;
    const struct share_tree *tree = catalog_find(&catalog, KIND_SHARE_TREE, SHARE_TREE_NAME);
    struct history history = { .policy = usage_policy_of(catalog_sched_config(&catalog)),
                               .reserved = catalog.config->execd.sharetree_reserved_usage,
                               .requested = catalog.config->execd.sharetree_requested_usage,
                               .since = (uint32_t)MIN(settings->since_usec / USEC_PER_SEC, UINT32_MAX),
                               .at = (uint32_t)MIN(settings->at_usec / USEC_PER_SEC, UINT32_MAX) };
    AUTO(acct_scan_free) struct acct_scan scan = {
        .bounds.least_end = history.since, .progress = true, .context = &history, .visit = add_record, .merge = merge
    };
    if (!tree || tree->nodes.count == 0)
        return 0;
    if (read_files(settings, &session->cell, &scan, err) < 0)
        return -EIO;
    describe(&catalog, tree, &scan.groups, settings->at_usec, rows);
    return 0;
}
