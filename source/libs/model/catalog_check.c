/* What must hold before a configuration object is put or removed. References come from the field tables. */
#include "model/catalog.h"

#include "base/pattern.h"
#include "base/text.h"
#include "model/budget.h"
#include "model/implicit.h"
#include "model/job_class.h"
#include "model/names.h"
#include "model/policy_check.h"
#include "model/rsmap.h"

#define MOST_VARIANTS 256

struct reference {
    enum kind from, to;
    const char *holder, *name;
    const char *value; /* of a complex */
};

struct visit {
    int (*check)(const struct visit *visit, const struct reference *reference, struct error *err);
    const struct catalog *catalog;
    enum kind kind; /* of the object that is being removed or changed */
    const void *object;
    const struct queue *checked; /* the queue that is being replaced: what stays of its overrides needs no visit */
};

static bool is_of_interest(const struct visit *visit, const struct field *field)
{
    return field->refers && (!visit->kind || field->refers == visit->kind ||
                             (field->refers == KIND_HOSTGROUP && visit->kind == KIND_HOST));
}

/* Those of the ids of a resource map. */
static int visit_properties(const struct visit *visit, struct reference reference, struct error *err)
{
    AUTO(rsmap_free) struct vec ids = { 0 };
    const struct centry *map = catalog_find_complex(visit->catalog, reference.name);
    if (!map || map->type != TYPE_RSMAP || rsmap_parse(map->name, reference.value, &ids, &(struct error){ 0 }) < 0)
        return 0;
    EACH (struct rsmap_id, id, &ids) {
        EACH (char, property, &id->properties) {
            AUTO(freep) char *name = pair_name(property);
            reference.name = name;
            reference.value = pair_value(property);
            if (!rsmap_is_own_property(name) && visit->check(visit, &reference, err) < 0)
                return -EINVAL;
        }
    }
    return 0;
}

/* Of default_jc or a jc_list. The value is the variant. */
static int visit_classes(const struct visit *visit, struct reference reference, const char *list, struct error *err)
{
    AUTO(strv_free) struct strv entries = { 0 };
    strv_split(&entries, text_or(list, ""), LIST_SEPARATORS);
    EACH (char, entry, &entries) {
        AUTO(freep) char *name = job_class_name(entry);
        bool is_keyword = streq(entry, NO_JOB_CLASS) || streq(entry, ANY_JOB_CLASS) || strcaseeq(entry, "NONE");
        reference.name = name;
        reference.value = job_class_variant(entry);
        if ((reference.from == KIND_CONFIG || (!is_keyword && pattern_is_literal(entry))) &&
            visit->check(visit, &reference, err) < 0)
            return -EINVAL;
    }
    return 0;
}

static int visit_field(const struct visit *visit, struct reference reference, const struct field *field,
                       const void *object, struct error *err)
{
    if (!is_of_interest(visit, field))
        return 0;
    reference.to = field->refers;
    if (field->refers == KIND_JOB_CLASS)
        return visit_classes(visit, reference, *(char **)field_at(field, object), err);
    if (field->codec->storage == STORE_STRING) {
        reference.name = *(char **)field_at(field, object);
        return reference.name ? visit->check(visit, &reference, err) : 0;
    }
    EACH (char, item, (struct strv *)field_at(field, object)) {
        AUTO(freep) char *name = pair_name(item);
        reference.name = name;
        reference.value = pair_value(item);
        reference.to = field->refers == KIND_HOSTGROUP && *name != '@' ? KIND_HOST : field->refers;
        if (visit->check(visit, &reference, err) < 0 || (visit->kind == KIND_COMPLEX && reference.to == KIND_COMPLEX &&
                                                         visit_properties(visit, reference, err) < 0))
            return -EINVAL;
    }
    return 0;
}

static int visit_overrides(const struct visit *visit, struct reference reference, const struct queue *queue,
                           struct error *err)
{
    struct override_change change =
        queue_compare_overrides(visit->checked ? &visit->checked->overrides : &(struct vec){ 0 }, &queue->overrides);
    for (uint32_t i = change.first; i < change.first + change.added; i++) {
        const struct override *override = queue->overrides.items[i];
        const struct field *field = object_field(&queue_type, override->attribute);
        if (!field || !override->target || !override->value)
            return error_set(err, -EINVAL, "malformed override in queue \"%s\"", queue->name);
        if (!visit->kind || is_of_interest(visit, field)) {
            AUTO(queue_clear) struct queue values = { 0 };
            if (field_parse(field, &values, override->value, err) < 0 ||
                visit_field(visit, reference, field, &values, err) < 0)
                return -EINVAL;
        }
        reference.to = KIND_HOSTGROUP;
        reference.name = override->target;
        if (*override->target == '@' && visit->check(visit, &reference, err) < 0)
            return -EINVAL;
    }
    return 0;
}

static enum kind kind_in_class(const struct class_rule *rule)
{
    return rule->option && rule->option->form == AS_RESOURCES ? KIND_COMPLEX
           : streq(rule->key, "P")                            ? KIND_PROJECT
           : streq(rule->key, "pe_name")                      ? KIND_PE
           : streq(rule->key, "ckpt")                         ? KIND_CHECKPOINT
                                                              : KIND_NONE;
}

/* Only its complexes must be there when it is put; whoever submits is told of the rest. */
static int visit_variant(const struct visit *visit, struct reference reference, const struct job_class *class,
                         const char *variant, struct error *err)
{
    AUTO(class_rules_free) struct vec rules = { 0 };
    if (job_class_rules(class, variant, &rules, err) < 0)
        return visit->kind ? 0 : -EINVAL;
    EACH (struct class_rule, rule, &rules) {
        reference.to = kind_in_class(rule);
        EACH (char, entry,
              reference.to == (visit->kind ? visit->kind : KIND_COMPLEX) ? &rule->entries : &(struct strv){ 0 }) {
            AUTO(freep) char *name = pair_name(entry);
            reference.name = name;
            if (visit->check(visit, &reference, err) < 0)
                return -EINVAL;
        }
    }
    return 0;
}

static int visit_variants(const struct visit *visit, struct reference reference, const struct job_class *class,
                          struct error *err)
{
    EACH (char, variant, &class->variants)
        if (visit_variant(visit, reference, class, variant, err) < 0)
            return -EINVAL;
    return visit_variant(visit, reference, class, JOB_CLASS_DEFAULT_VARIANT, err);
}

static int visit_exempt_groups(const struct visit *visit, struct reference reference, const struct config *config,
                               struct error *err)
{
    static const struct field field = { .name = "POWER_EXEMPT", .refers = KIND_HOSTGROUP };
    reference.to = KIND_HOSTGROUP;
    EACH (char, pattern, &config->qmaster.power.exempt) {
        reference.name = pattern;
        if (is_of_interest(visit, &field) && *pattern == '@' && pattern_is_literal(pattern) &&
            visit->check(visit, &reference, err) < 0)
            return -EINVAL;
    }
    return 0;
}

static int visit_references(const struct visit *visit, enum kind kind, const void *object, struct error *err)
{
    struct reference reference = { .from = kind, .holder = object_name(object) };
    const struct object_type *type = kinds[kind].type;
    AUTO(config_freep) struct config *config = NULL;
    if (kind == KIND_CONFIG) {
        if (config_build(object, NULL, &config, err) < 0)
            return -EINVAL;
        type = &config_type;
        object = config;
    }
    for (size_t i = 0; i < type->count; i++)
        if (visit_field(visit, reference, &type->fields[i], object, err) < 0)
            return -EINVAL;
    return kind == KIND_QUEUE       ? visit_overrides(visit, reference, object, err)
           : kind == KIND_JOB_CLASS ? visit_variants(visit, reference, object, err)
           : kind == KIND_CONFIG    ? visit_exempt_groups(visit, reference, config, err)
                                    : 0;
}

static bool may_refer(const struct visit *visit, enum kind kind)
{
    const struct object_type *type = kind == KIND_CONFIG ? &config_type : kinds[kind].type;
    for (size_t i = 0; i < type->count; i++)
        if (is_of_interest(visit, &type->fields[i]))
            return true;
    return kind == KIND_JOB_CLASS || (kind == KIND_CONFIG && visit->kind == KIND_HOSTGROUP);
}

static int visit_everything(const struct visit *visit, struct error *err)
{
    for (enum kind kind = KIND_NONE + 1; kind < KIND_COUNT; kind++)
        if (may_refer(visit, kind))
            MAP_EACH (void, object, &visit->catalog->objects[kind])
                if (visit_references(visit, kind, object, err) < 0)
                    return -EINVAL;
    return 0;
}

static int check_map(const struct catalog *catalog, const struct reference *reference, struct error *err)
{
    AUTO(rsmap_free) struct vec ids = { 0 };
    if (reference->from == KIND_QUEUE)
        return error_set(err, -EINVAL, "RSMAP complex \"%s\" belongs to hosts, not to queues", reference->name);
    if (rsmap_parse(reference->name, reference->value, &ids, err) < 0)
        return -EINVAL;
    EACH (struct rsmap_id, id, &ids) {
        EACH (char, property, &id->properties) {
            AUTO(freep) char *name = pair_name(property);
            const struct centry *centry = catalog_find(catalog, KIND_COMPLEX, name);
            if (!centry && !rsmap_is_own_property(name))
                return error_set(err, -ENOENT, "denied: the property \"%s\" of \"%s\" is not a complex attribute", name,
                                 id->name);
            if (centry && centry_measure(centry, pair_value(property), &(double){ 0 }, err) < 0)
                return -EINVAL;
        }
    }
    return 0;
}

static int check_exists(const struct visit *visit, const struct reference *reference, struct error *err)
{
    const char *name = reference->name;
    if (reference->to == KIND_HOST) /* qmaster adds the hosts that a queue or a group names */
        return streq(name, GLOBAL) ? error_set(err, -EINVAL, "denied: \"global\" is not a real host") : 0;
    if (reference->to == KIND_COMPLEX) {
        const struct centry *centry = catalog_find_complex(visit->catalog, name);
        double ignored;
        if (centry && reference->from == KIND_JOB_CLASS) /* qmaster checks its value as a request */
            return 0;
        if (centry && centry->type == TYPE_RSMAP)
            return check_map(visit->catalog, reference, err);
        if (centry)
            return centry_measure(centry, reference->value, &ignored, err);
        if (reference->from == KIND_HOST)
            return error_set(err, -ENOENT, "denied: attribute \"%s\" is not a complex attribute", name);
    } else if (catalog_find(visit->catalog, reference->to, name)) {
        if (reference->to == KIND_JOB_CLASS &&
            !job_class_has_variant(catalog_find(visit->catalog, reference->to, name), reference->value))
            return error_set(err, -ENOENT, "Job class \"%s\" has no variant \"%s\"", name, reference->value);
        return 0;
    }
    if (reference->to == KIND_HOSTGROUP || reference->from == KIND_USER)
        return error_set(err, -ENOENT, "denied: %s \"%s\" does not exist", kinds[reference->to].noun, name);
    return error_set(err, -ENOENT, "%s \"%s\" does not exist", kinds[reference->to].title, name);
}

static bool refers_to_subject(const struct visit *visit, const struct reference *reference)
{
    if (reference->to != visit->kind)
        return false;
    return streq(reference->name, object_name(visit->object)) ||
           (visit->kind == KIND_COMPLEX && streq(reference->name, ((const struct centry *)visit->object)->shortcut));
}

static int check_unused(const struct visit *visit, const struct reference *reference, struct error *err)
{
    const char *name = object_name(visit->object), *holder = reference->holder;
    const char *from = reference->from == KIND_QUEUE  ? "queue"
                       : reference->from == KIND_HOST ? "host"
                                                      : kinds[reference->from].noun;
    if (!refers_to_subject(visit, reference))
        return 0;
    switch (reference->to) {
    case KIND_HOST:
        return error_set(err, -EBUSY, "Host object \"%s\" is still referenced in %s \"%s\".", name,
                         kinds[reference->from].noun, holder);
    case KIND_HOSTGROUP:
        return error_set(err, -EBUSY, "denied: these %s still reference \"%s\": %s",
                         reference->from == KIND_QUEUE    ? "cluster queues"
                         : reference->from == KIND_CONFIG ? "configurations"
                                                          : "hostgroups",
                         name, holder);
    case KIND_USERSET:
        return error_set(err, -EBUSY, "denied: userset \"%s\" is still referenced in user list of %s \"%s\"", name,
                         from, holder);
    case KIND_CALENDAR:
        return error_set(err, -EBUSY, "denied: Calendar \"%s\" is still referenced in %s \"%s\"", name, from, holder);
    case KIND_PROJECT:
        if (reference->from == KIND_QUEUE || reference->from == KIND_HOST)
            return error_set(err, -EBUSY, "denied: project \"%s\" is still referenced in projects of %s \"%s\"", name,
                             from, holder);
        return error_set(err, -EBUSY, "project \"%s\" is still referenced by %s \"%s\"", name, from, holder);
    default:
        return error_set(err, -EBUSY, "denied: %s \"%s\" is still referenced in %s \"%s\".", kinds[reference->to].title,
                         name, from, holder);
    }
}

static int check_value_still_fits(const struct visit *visit, const struct reference *reference, struct error *err)
{
    double ignored;
    if (!refers_to_subject(visit, reference) || centry_measure(visit->object, reference->value, &ignored, err) == 0)
        return 0;
    error_prefix(err, "denied: in %s \"%s\", ", kinds[reference->from].noun, reference->holder);
    return -EINVAL;
}

static int check_complex(const struct catalog *catalog, const void *object, struct error *err)
{
    const struct centry *centry = object;
    if (centry_check(centry, err) < 0)
        return -EINVAL;
    MAP_EACH (const struct centry, other, &catalog->objects[KIND_COMPLEX])
        if (!streq(other->name, centry->name) && !other->is_implicit &&
            ((streq(other->shortcut, centry->shortcut) && !strcaseeq(centry->shortcut, "NONE")) ||
             streq(other->shortcut, centry->name) || streq(other->name, centry->shortcut)))
            return error_set(err, -EEXIST, "complex with name %s or shortcut %s already exists", centry->name,
                             centry->shortcut);
    const struct centry *old = catalog_find(catalog, KIND_COMPLEX, centry->name);
    if (!old || (old->type == centry->type && !old->consumable == !centry->consumable))
        return 0;
    return visit_everything(&(struct visit){ check_value_still_fits, catalog, KIND_COMPLEX, centry }, err);
}

/* The levels of groups from this one down, as they would be with `changed` in place; more than the limit for a cycle.
 * `known` counts them by name, so that a group which many share is walked once. */
static uint32_t group_depth(const struct catalog *catalog, const struct hostgroup *changed, const char *name,
                            uint32_t above, struct map *known)
{
    const struct hostgroup *group = streq(name, changed->name) ? changed : catalog_find(catalog, KIND_HOSTGROUP, name);
    uint32_t depth = above > HOSTGROUP_MOST_NESTING ? above : counter_get(known, name);
    if (depth)
        return depth;
    for (uint32_t i = 0; group && i < group->members.count && depth < HOSTGROUP_MOST_NESTING; i++) {
        if (*group->members.items[i] == '@') {
            uint32_t below = group_depth(catalog, changed, group->members.items[i], above + 1, known);
            depth = MAX(depth, below);
        }
    }
    counter_add(known, name, depth + 1);
    return depth + 1;
}

static int check_hostgroup(const struct catalog *catalog, const void *object, struct error *err)
{
    const struct hostgroup *group = object;
    AUTO(map_free) struct map known = { 0 };
    if (*group->name != '@')
        return error_set(err, -EINVAL, "Hostgroup name \"%s\" is not valid: it must start with @", group->name);
    EACH (char, name, &group->members)
        if (*name == '@' && group_depth(catalog, group, name, 1, &known) >= HOSTGROUP_MOST_NESTING)
            return error_set(err, -ELOOP, "Hostgroup \"%s\" in specification of \"%s\" would create a cycle", name,
                             group->name);
    if (map_count(&known) == 0 || !catalog_find(catalog, KIND_HOSTGROUP, group->name))
        return 0; /* it has no group in it, or is in none, so no other grows deeper */
    MAP_EACH (const struct hostgroup, other, &catalog->objects[KIND_HOSTGROUP])
        if (group_depth(catalog, group, other->name, 0, &known) > HOSTGROUP_MOST_NESTING)
            return error_set(err, -ELOOP, "host groups may nest at most %d deep", HOSTGROUP_MOST_NESTING);
    return 0;
}

static int check_queue(const struct catalog *catalog, const void *object, struct error *err)
{
    const struct queue *queue = object;
    if (queue->priority < -20 || queue->priority > 20)
        return error_set(err, -EINVAL, "priority not in range -20 to +20");
    if (!queue->tmpdir || !queue->shell)
        return error_set(err, -EINVAL, "a queue needs a tmpdir and a shell");
    return check_subordinates(catalog, queue, err);
}

static int check_pe(UNUSED const struct catalog *catalog, const void *object, struct error *err)
{
    const struct pe *pe = object;
    if (!pe->allocation_rule || !pe->urgency_slots)
        return error_set(err, -EINVAL, "a parallel environment needs an allocation_rule and urgency_slots");
    return 0;
}

static int check_variant_stays(const struct visit *visit, const struct reference *reference, struct error *err)
{
    if (!refers_to_subject(visit, reference) || job_class_has_variant(visit->object, reference->value))
        return 0;
    return error_set(err, -EBUSY, "denied: the variant \"%s.%s\" is still referenced in %s \"%s\".", reference->name,
                     reference->value, kinds[reference->from].noun, reference->holder);
}

static int check_job_class(const struct catalog *catalog, const void *object, struct error *err)
{
    const struct job_class *class = object;
    if (strchr(class->name, '.') || streq(class->name, NO_JOB_CLASS) || streq(class->name, ANY_JOB_CLASS))
        return error_set(err, -EINVAL, "Job class name contains a dot, or is a keyword: \"%s\"", class->name);
    if (class->variants.count > MOST_VARIANTS)
        return error_set(err, -E2BIG, "a job class may have at most %d variants", MOST_VARIANTS);
    EACH (char, variant, &class->variants)
        if (name_check_object(variant, err) < 0)
            return -EINVAL;
    return visit_everything(&(struct visit){ check_variant_stays, catalog, KIND_JOB_CLASS, class }, err);
}

static int check_sched_config(const struct catalog *catalog, const void *object, struct error *err)
{
    const struct sched_config *config = object;
    AUTO(strv_free) struct strv terms = { 0 };
    if (!streq(config->name, SCHED_CONFIG_NAME))
        return error_set(err, -EINVAL, "there is only one scheduler configuration");
    if (load_formula_parse(sched_config_formula(config), &terms, err) < 0)
        return -EINVAL;
    EACH (char, term, &terms) {
        AUTO(freep) char *name = pair_name(term);
        const struct centry *centry = catalog_find_complex(catalog, name);
        if (*name && (!centry || !centry_is_numeric(centry)))
            return error_set(err, -EINVAL, "\"%s\" in %s is not a numeric complex attribute", name,
                             config->host_sort_formula ? "host_sort_formula" : "load_formula");
    }
    return 0;
}

int catalog_check_put(const struct catalog *catalog, enum kind kind, const void *object, struct error *err)
{
    static int (*const checks[KIND_COUNT])(const struct catalog *, const void *, struct error *) = {
        [KIND_QUEUE] = check_queue,
        [KIND_HOSTGROUP] = check_hostgroup,
        [KIND_PE] = check_pe,
        [KIND_COMPLEX] = check_complex,
        [KIND_JOB_CLASS] = check_job_class,
        [KIND_SCHED_CONFIG] = check_sched_config,
        [KIND_CALENDAR] = check_calendar,
        [KIND_QUOTA] = check_quota_set,
        [KIND_SHARE_TREE] = check_share_tree,
        [KIND_BUDGET] = check_budget,
        [KIND_USERSET] = check_userset_of_budgets,
    };
    const char *name = text_or(object_name(object), "NONE");
    bool of_user = kind == KIND_USER || kind == KIND_MANAGER || kind == KIND_OPERATOR;
    if (!object_name(object) || (streq(name, "template") && kind != KIND_JOB_CLASS))
        return error_set(err, -EINVAL, "Keyword (\"%s\") not allowed as objectname",
                         object_name(object) ? "TEMPLATE" : "NONE");
    if (strlen(name) > NAME_MOST_BYTES)
        return error_set(err, -EINVAL, "a name may have at most %d bytes", NAME_MOST_BYTES);
    if (kind == KIND_HOSTGROUP      ? check_host_or_group(name, err) < 0
        : kinds[kind].named_by_host ? name_check_host(name, err) < 0
        : kind == KIND_COMPLEX      ? centry_check_name(name, err) < 0
                                    : !of_user && !streq(name, JOB_CLASS_TEMPLATE) && name_check_object(name, err) < 0)
        return -EINVAL;
    struct visit visit = { check_exists, catalog,
                           .checked = kind == KIND_QUEUE ? catalog_find(catalog, kind, name) : NULL };
    if (visit_references(&visit, kind, object, err) < 0)
        return -EINVAL;
    return checks[kind] ? checks[kind](catalog, object, err) : 0;
}

static int check_host_in_no_queue(const struct catalog *catalog, const char *host, struct error *err)
{
    MAP_EACH (const struct queue, queue, &catalog->objects[KIND_QUEUE])
        EACH (char, name, &queue->hosts)
            if (catalog_group_has_host(catalog, name, host))
                return error_set(err, -EBUSY, "Host object \"%s\" is still referenced in cluster queue \"%s\".", host,
                                 queue->name);
    return 0;
}

int catalog_check_remove(const struct catalog *catalog, enum kind kind, const char *name, struct error *err)
{
    const void *object = catalog_find(catalog, kind, name);
    if (!object)
        return error_set(err, -ENOENT, "denied: %s \"%s\" does not exist", kinds[kind].noun, name);
    if (kind == KIND_HOST && streq(name, GLOBAL))
        return error_set(err, -EPERM, "denied: pseudo host \"global\" may not be deleted");
    if (kind == KIND_MANAGER && streq(name, "root"))
        return error_set(err, -EPERM, "may not remove user \"root\" from manager list");
    if (kind == KIND_SCHED_CONFIG || (kind == KIND_CONFIG && streq(name, GLOBAL)) ||
        (kind == KIND_COMPLEX && centry_is_builtin(name)) || object_is_implicit(kind, object) ||
        (kind == KIND_JOB_CLASS && streq(name, JOB_CLASS_TEMPLATE)) ||
        (kind == KIND_USERSET && streq(name, DEFAULT_DEPARTMENT)))
        return error_set(err, -EPERM, "denied: the built-in %s \"%s\" may not be deleted", kinds[kind].noun, name);
    const struct budget *budget = kind == KIND_USERSET ? budget_of_userset(catalog, name) : NULL;
    if (budget)
        return error_set(err, -EBUSY, "denied: userset \"%s\" is still referenced in budget \"%s\"", name,
                         budget->name);
    if ((kind == KIND_HOST && check_host_in_no_queue(catalog, name, err) < 0) ||
        check_unused_by_policies(catalog, kind, name, err) < 0)
        return -EBUSY;
    return visit_everything(&(struct visit){ check_unused, catalog, kind, object }, err);
}
