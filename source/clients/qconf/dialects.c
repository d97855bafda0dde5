#include "dialects.h"

#define LAST NULL

const struct manners *manners_of(const struct session *session)
{
    static const struct manners manners[DIALECT_COUNT] = {
        [DIALECT_SGE] = { .complex_columns = CENTRY_COLUMNS },
        [DIALECT_OCS] = { .upserts = true,
                          .has_user_leaves = true,
                          .is_foreign = true,
                          .omitted = "(non-zero) ",
                          .complex_columns = CENTRY_COLUMNS },
        [DIALECT_UGE] = { .is_foreign = true, .lists_implicit = true, .complex_columns = CENTRY_COLUMNS + 2 },
    };
    return &manners[session->cell.dialect];
}

void dialect_reword(const struct session *session, char *message)
{
    const char *omitted = manners_of(session)->omitted;
    char *at = omitted ? strstr(message, omitted) : NULL;
    if (at)
        memmove(at, at + strlen(omitted), strlen(at + strlen(omitted)) + 1);
}

/* A key that a dialect shows, whether the object has it or not; or, without a value, hides while it has its default. */
struct key {
    enum dialect dialect;
    enum kind kind;
    const char *name, *usual, *after;
    const char *replaces;                      /* a key of ours, which is hidden */
    const char *(*derive)(const void *object); /* from that; NULL for the usual value */
};

static const char *derive_formula(const void *config)
{
    return *sched_config_formula(config) ? sched_config_formula(config) : "NONE";
}

static bool is_by_seq_no_alone(const struct sched_config *config)
{
    return config->queue_sort == SORT_BY_SEQNO && !config->weight_queue_host_sort && !config->weight_queue_seqno;
}

static const char *derive_load_weight(const void *config)
{
    return is_by_seq_no_alone(config) ? "1.000000" : NULL;
}

static const char *derive_seq_no_weight(const void *config)
{
    return is_by_seq_no_alone(config) ? "10.000000" : NULL;
}

/* clang-format off */
#define OCS(kind, ...) { DIALECT_OCS, KIND_##kind, __VA_ARGS__ }
#define UGE(kind, ...) { DIALECT_UGE, KIND_##kind, __VA_ARGS__ }
static const struct key keys[] = {
    OCS(CONFIG, "mail_tag",           "none", "administrator_mail"),
    OCS(CONFIG, "binding_params",     "enabled=true,implicit=false,mode=default,default_unit=C,on_any_host=false,filter=NONE",
                                      "reporting_params"),
    OCS(CONFIG, "port_range",         "none", "rsh_daemon"),
    OCS(CONFIG, "jsv_params",         "none", "jsv_url"),
    OCS(CONFIG, "gdi_request_limits", "none", LAST),
    OCS(PE, "qsort_args"),
    OCS(PE, "ign_sreq_on_mhost",   "FALSE", LAST),
    OCS(PE, "master_forks_slaves", "FALSE", LAST),
    OCS(PE, "daemon_forks_slaves", "FALSE", LAST),

    UGE(CONFIG, "default_jc",     "none",  "xprojects"),
    UGE(CONFIG, "enforce_jc",     "false", "default_jc"),
    UGE(CONFIG, "port_range",     "none",  "rsh_daemon"),
    UGE(CONFIG, "cgroups_params", "cgroup_path=none cpuset=false mount=false freezer=false freeze_pe_tasks=false "
                                  "killing=false forced_numa=false h_vmem_limit=false m_mem_free_hard=false "
                                  "m_mem_free_soft=false min_memory_limit=0", LAST),
    UGE(CONFIG, "lost_job_timeout",           "00:00:00", LAST),
    UGE(CONFIG, "enable_lost_job_reschedule", "false",    LAST),
    UGE(QUEUE, "processors"),
    UGE(QUEUE, "jc_list",            "NO_JC,ANY_JC", "pe_list"),
    UGE(QUEUE, "rerun_limit",        "0",            "rerun"),
    UGE(QUEUE, "rerun_limit_action", "NONE",         "rerun_limit"),
    UGE(QUEUE, "d_rt",               "INFINITY",     "h_rt"),
    UGE(PE, "qsort_args"),
    UGE(PE, "per_pe_task_prolog",  "NONE",  "stop_proc_args"),
    UGE(PE, "per_pe_task_epilog",  "NONE",  "per_pe_task_prolog"),
    UGE(PE, "daemon_forks_slaves", "FALSE", LAST),
    UGE(PE, "master_forks_slaves", "FALSE", LAST),
    UGE(HOST, "license_constraints",      "NONE", LAST),
    UGE(HOST, "license_oversubscription", "NONE", LAST),
    UGE(COMPLEX, "aapre",    "NO",       "urgency"),
    UGE(COMPLEX, "affinity", "0.000000", "aapre"),
    UGE(SCHED_CONFIG, "host_sort_formula",      "np_load_avg", "load_adjustment_decay_time", "load_formula", derive_formula),
    UGE(SCHED_CONFIG, "fair_urgency_list",      "NONE",        "weight_priority"),
    UGE(SCHED_CONFIG, "backfilling",            "ON",          "default_duration"),
    UGE(SCHED_CONFIG, "prioritize_preemptees",           "FALSE",    LAST),
    UGE(SCHED_CONFIG, "preemptees_keep_resources",       "FALSE",    LAST),
    UGE(SCHED_CONFIG, "max_preemptees",                  "0",        LAST),
    UGE(SCHED_CONFIG, "preemption_distance",             "00:15:00", LAST),
    UGE(SCHED_CONFIG, "preemption_priority_adjustments", "NONE",     LAST),
    UGE(SCHED_CONFIG, "weight_host_affinity",   "100.000000", LAST),
    UGE(SCHED_CONFIG, "weight_host_sort",       "1.000000",   LAST),
    UGE(SCHED_CONFIG, "weight_queue_affinity",  "100.000000", LAST),
    UGE(SCHED_CONFIG, "weight_queue_host_sort", "10.000000",  LAST, "queue_sort_method", derive_load_weight),
    UGE(SCHED_CONFIG, "weight_queue_seqno",     "1.000000",   LAST, "queue_sort_method", derive_seq_no_weight),
};

/* An entry that a dialect shows first in a list. */
static const struct key first_entries[] = {
    UGE(SCHED_CONFIG, "usage_weight_list", "wallclock=0.000000"),
};
/* clang-format on */

#define KEYS_OF(call, table) keys_of((call), (table), ARRAY_SIZE(table))

static struct vec keys_of(const struct call *call, const struct key *table, size_t count)
{
    struct vec found = { 0 };
    for (const struct key *key = table; key < table + count; key++)
        if (key->dialect == call->session->cell.dialect && key->kind == call->kind)
            vec_push(&found, (void *)key);
    return found;
}

bool layout_exists(const struct call *call)
{
    AUTO(vec_free) struct vec found = KEYS_OF(call, keys);
    return found.count > 0;
}

/* A local configuration has only what it sets. */
static bool has_layout(const struct call *call, const void *object)
{
    return layout_exists(call) && (call->kind != KIND_CONFIG || streq(object_name(object), GLOBAL));
}

/* Takes the pair. Without that neighbour it comes last. */
static void insert_after(struct strv *pairs, const char *neighbour, char *pair)
{
    uint32_t place = pairs->count;
    for (uint32_t i = 0; neighbour && i < pairs->count; i++)
        if (pair_value(pairs->items[i]) == pairs_get(pairs, neighbour))
            place = i + 1;
    strv_push_owned(pairs, pair);
    memmove((void *)(pairs->items + place + 1), (void *)(pairs->items + place),
            (pairs->count - 1 - place) * sizeof pair);
    pairs->items[place] = pair;
}

static void place_key(const struct key *key, const void *object, struct strv *pairs)
{
    const char *own = pairs_get(pairs, key->name), *derived = key->derive ? key->derive(object) : NULL;
    if (!key->usual) {
        if (own && field_is_usual(object_field(kinds[key->kind].type, key->name), own))
            pairs_remove(pairs, key->name);
        return;
    }
    char *pair = xasprintf("%s=%s", key->name, text_or(own, text_or(derived, key->usual)));
    pairs_remove(pairs, key->name);
    insert_after(pairs, key->after, pair);
    if (key->replaces)
        pairs_remove(pairs, key->replaces);
}

static void place_first_entry(const struct key *key, struct strv *pairs)
{
    AUTO(strv_free) struct strv own = { 0 }, entries = { 0 };
    AUTO(buf_free) struct buf list = { 0 };
    strv_split(&own, text_or(pairs_get(pairs, key->name), ""), ",");
    strv_remove(&own, "NONE");
    strv_push(&entries, key->usual);
    strv_extend(&entries, &own);
    pairs_fold(&entries);
    strv_join(&entries, ",", &list);
    pairs_set(pairs, key->name, buf_text(&list));
}

bool layout_apply(const struct call *call, const void *object, struct strv *pairs)
{
    AUTO(vec_free) struct vec placed = KEYS_OF(call, keys), lists = KEYS_OF(call, first_entries);
    if (!has_layout(call, object))
        return false;
    EACH (const struct key, key, &placed)
        place_key(key, object, pairs);
    EACH (const struct key, key, &lists)
        place_first_entry(key, pairs);
    return true;
}

static struct keyline *find_line(const struct vec *lines, const char *key)
{
    EACH (struct keyline, line, lines)
        if (streq(line->key, key))
            return line;
    return NULL;
}

static bool is_as_shown(const struct vec *lines, const struct strv *shown, const char *key)
{
    const struct keyline *line = find_line(lines, key);
    return line && streq(line->value, pairs_get(shown, key));
}

/* NULL takes the line out. */
static void set_line(struct vec *lines, const char *key, const char *value)
{
    AUTO(keylines_free) struct vec dropped = { 0 };
    struct keyline *line = find_line(lines, key);
    if (line) {
        vec_remove(lines, line);
        vec_push(&dropped, line);
    }
    if (value)
        keylines_add(lines, key, value);
}

void layout_undo(const struct call *call, const void *old, const struct strv *own, struct vec *lines)
{
    AUTO(strv_free) struct strv shown = { 0 }, changed = { 0 };
    AUTO(vec_free) struct vec placed = KEYS_OF(call, keys), lists = KEYS_OF(call, first_entries);
    strv_extend(&shown, own);
    if (!layout_apply(call, old, &shown))
        return;
    EACH (const struct key, key, &placed)
        if (key->replaces && !is_as_shown(lines, &shown, key->name))
            strv_push(&changed, key->replaces);
    EACH (const struct key, key, &placed) {
        if (!is_as_shown(lines, &shown, key->name) || (key->replaces && strv_contains(&changed, key->replaces)))
            continue;
        if (!pairs_get(own, key->name))
            set_line(lines, key->name, NULL);
        if (key->replaces && !find_line(lines, key->replaces))
            set_line(lines, key->replaces, pairs_get(own, key->replaces));
    }
    EACH (const struct key, key, &lists)
        if (is_as_shown(lines, &shown, key->name))
            set_line(lines, key->name, pairs_get(own, key->name));
}
