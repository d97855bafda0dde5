#include "core/classes.h"

#include "core/access.h"
#include "core/check_values.h"
#include "model/job_edit.h"
#include "model/names.h"

/* One variant of a class. */
struct variant {
    const char *name; /* as the job has it */
    struct vec rules;
    struct job_spec values;
};

static void variant_free(struct variant *variant)
{
    class_rules_free(&variant->rules);
    job_spec_clear(&variant->values);
}

/* Whoever submits will be told if a host is unknown. */
static int check_resources(const struct core *core, const struct job_class *class, struct strv *resources,
                           struct error *err)
{
    for (uint32_t i = 0; i < resources->count; i++) {
        AUTO(freep) char *host = host_label(pair_value(resources->items[i]));
        struct job_spec anywhere = { .outside_hosts = { (char *[]){ host, NULL }, 1 } };
        AUTO(strv_free) struct strv one = { 0 };
        strv_push(&one, resources->items[i]);
        if (core_check_resources(&core->catalog, &one, &anywhere, err) < 0) {
            error_wrap(err, 1, REPLY_CLASS_BAD_RESOURCE, "%s%s", resources->items[i], class->name);
            return -EINVAL;
        }
        text_replace(&resources->items[i], one.items[0]);
    }
    pairs_fold(resources);
    return 0;
}

static int read_variant(const struct core *core, const struct job_class *class, const char *variant,
                        struct variant *ret, struct error *err)
{
    if (job_class_rules(class, variant, &ret->rules, err) < 0 ||
        core->output.read_class(&ret->rules, &ret->values, err) < 0)
        return -EINVAL;
    struct request *request = &ret->values.request;
    struct strv *lists[] = { &request->hard, &request->soft, &request->master_hard, &request->slave_hard };
    for (size_t i = 0; i < ARRAY_SIZE(lists); i++)
        if (check_resources(core, class, lists[i], err) < 0)
            return -EINVAL;
    return 0;
}

int class_check_values(const struct core *core, const struct job_class *class, struct error *err)
{
    for (uint32_t i = 0; i <= class->variants.count; i++) {
        AUTO(variant_free) struct variant variant = { 0 };
        if (read_variant(core, class, i ? class->variants.items[i - 1] : JOB_CLASS_DEFAULT_VARIANT, &variant, err) < 0)
            return -EINVAL;
    }
    return 0;
}

static int find_class(const struct core *core, const char *request, const struct job_class **ret, struct error *err)
{
    AUTO(freep) char *name = job_class_name(request);
    *ret = catalog_find(&core->catalog, KIND_JOB_CLASS, name);
    if (*ret && job_class_has_variant(*ret, job_class_variant(request)))
        return 0;
    error_encode(err, 1, REPLY_CLASS_UNKNOWN, "%s", request);
    return blame_option(err, "-jc", request);
}

static int variant_of_job(const struct core *core, const struct job_spec *spec, struct variant *ret, struct error *err)
{
    const struct job_class *class;
    ret->name = spec->request.job_class;
    if (find_class(core, ret->name, &class, err) < 0 ||
        read_variant(core, class, job_class_variant(ret->name), ret, err) < 0)
        return -EINVAL;
    return class_rule_value(class_rule_find(&ret->rules, "xd"))
               ? error_refuse(err, REPLY_CLASS_NEEDS_DOCKER, "%s", ret->name)
               : 0;
}

int class_check_access(const struct core *core, const struct job_spec *spec, struct error *err)
{
    const struct request *request = &spec->request;
    const struct job_class *class;
    if (!request->job_class)
        return core->catalog.config->enforce_class ? error_refuse(err, REPLY_CLASS_MISSING, "") : 0;
    if (find_class(core, request->job_class, &class, err) < 0)
        return -EINVAL;
    if (catalog_admits_user(&core->catalog, &class->access, &request->owner))
        return 0;
    error_encode(err, 1, REPLY_CLASS_CLOSED_TO_USER, "%s%s", class->name, request->owner.user);
    return groups_explain_denial(&core->catalog, &request->owner, err);
}

/* Of a list entry as a job has it. Arguments have no names. */
static char *entry_name(const struct job_option *option, const char *entry)
{
    return option->form == AS_NAMES ? xstrdup(entry) : pair_name(entry);
}

static const char *find_entry(const struct job_option *option, const struct strv *list, const char *name)
{
    return option->form != AS_NAMES ? pairs_get(list, name) : strv_contains(list, name) ? "" : NULL;
}

/* The same, for one as the class writes it. */
static char *written_name(const struct core *core, const struct job_option *option, const char *entry)
{
    size_t length = strcspn(entry, ":/");
    if (option->form == AS_PATHS || option->form == AS_SHELLS)
        return xstrndup(entry, entry[length] == ':' ? length : 0);
    AUTO(freep) char *name = entry_name(option, entry);
    const struct centry *centry = option->form == AS_RESOURCES ? catalog_find_complex(&core->catalog, name) : NULL;
    return centry ? xstrdup(centry->name) : TAKE(name);
}

/* Returns whether the class has the entry. A variable without a value takes the submitter's. */
static bool entry_allows(const struct core *core, const struct class_rule *rule, const char *name, unsigned *ret)
{
    for (uint32_t i = 0; i < rule->entries.count; i++) {
        const char *entry = rule->entries.items[i];
        AUTO(freep) char *own = written_name(core, rule->option, entry);
        *ret =
            rule->entry_allows.items[i] | (rule->option->form == AS_VARIABLES && !strchr(entry, '=') ? MAY_CHANGE : 0);
        if (streq(own, name))
            return true;
    }
    return false;
}

struct comparison {
    const struct core *core;
    const struct variant *variant;
    const struct job_spec *before, *spec;
};

static int refuse(const struct comparison *comparison, const char *deed, const char *key, const char *entry,
                  struct error *err)
{
    return error_refuse(err, REPLY_CLASS_FORBIDS, "%s%s%s%s", comparison->variant->name, deed, key, text_or(entry, ""));
}

static bool may_add(const struct comparison *comparison, const struct class_rule *rule, const char *name)
{
    const struct class_rule *all = class_rule_find(&comparison->variant->rules, "V");
    if (rule->allows & (MAY_ADD | MAY_CHANGE))
        return true;
    return rule->option->form == AS_VARIABLES &&
           (all->allows || class_rule_is_yes(all) ||
            (comparison->spec->interaction && (streq(name, "TERM") || streq(name, "DISPLAY"))));
}

/* An entry without a value, such as a queue, is changed by putting another in its place. */
static int compare_removals(const struct comparison *comparison, const struct class_rule *rule, bool *ret_swaps,
                            struct error *err)
{
    const struct job_option *option = rule->option;
    const struct strv *now = field_at(&option->field, comparison->spec);
    bool has_values = option->form != AS_NAMES && option->form != AS_QUEUES && option->form != AS_ADDRESSES &&
                      option->form != AS_JOBS;
    EACH (char, entry, (const struct strv *)field_at(&option->field, comparison->before)) {
        AUTO(freep) char *name = entry_name(option, entry);
        unsigned allows;
        if (!entry_allows(comparison->core, rule, name, &allows))
            continue;
        const char *value = find_entry(option, now, name);
        bool is_swapped = !value && !has_values && now->count && allows & MAY_CHANGE;
        *ret_swaps |= is_swapped;
        if (!value && !is_swapped && !(allows & MAY_REMOVE) && !(now->count == 0 && rule->allows & MAY_REMOVE))
            return refuse(comparison, "remove", rule->key, name, err);
        if (value && has_values && !streq(value, pair_value(entry)) && !(allows & MAY_CHANGE))
            return refuse(comparison, "change", rule->key, name, err);
    }
    return 0;
}

static int compare_lists(const struct comparison *comparison, const struct class_rule *rule, struct error *err)
{
    const struct job_option *option = rule->option;
    const struct strv *before = field_at(&option->field, comparison->before),
                      *of_class = field_at(&option->field, &comparison->variant->values);
    bool swaps = false;
    if (compare_removals(comparison, rule, &swaps, err) < 0)
        return -EPERM;
    if (!rule->entries.count && may_add(comparison, rule, ""))
        return 0;
    AUTO(map_free) struct map earlier = { 0 };
    EACH (char, entry, before)
        map_put_bytes(&earlier, entry, option->form == AS_NAMES ? strlen(entry) : strcspn(entry, "="), entry);
    EACH (char, entry, (const struct strv *)field_at(&option->field, comparison->spec)) {
        AUTO(freep) char *name = entry_name(option, entry);
        unsigned allows;
        if (map_get_bytes(&earlier, name, strlen(name)))
            continue;
        if (!entry_allows(comparison->core, rule, name, &allows)) {
            if (!swaps && !may_add(comparison, rule, name))
                return refuse(comparison, "add", rule->key, name, err);
        } else if (!(allows & MAY_CHANGE) && option->form != AS_NAMES &&
                   !streq(find_entry(option, of_class, name), pair_value(entry))) { /* it was removed, and comes back */
            return refuse(comparison, "change", rule->key, name, err);
        }
    }
    return 0;
}

/* What a command sets by itself. */
static bool is_by_default(const struct job_option *option, const struct job_spec *spec)
{
    bool of_start = streq(option->key, "b") || streq(option->key, "shell") || streq(option->key, "now");
    return option->form == AS_NAME ? !job_spec_has_own_name(spec) : of_start && (spec->interaction || spec->session);
}

static int compare_values(const struct comparison *comparison, const struct class_rule *rule, struct error *err)
{
    const struct job_option *option = rule->option;
    const char *written = class_rule_value(rule);
    bool is_own_directory = option->form == AS_DIRECTORY && written && !strchr("/~$", *written);
    if (job_option_is_equal(option, comparison->before, comparison->spec) ||
        job_option_is_equal(option, &comparison->variant->values, comparison->spec) ||
        (is_own_directory && comparison->spec->directory))
        return 0;
    if (!written)
        return rule->allows & (MAY_ADD | MAY_CHANGE) || is_by_default(option, comparison->spec)
                   ? 0
                   : refuse(comparison, "set", rule->key, NULL, err);
    bool is_gone = option->form == AS_NAME ? !job_spec_has_own_name(comparison->spec)
                                           : !job_option_is_set(option, comparison->spec);
    unsigned needed = !is_gone                                       ? MAY_CHANGE
                      : option->field.codec->storage == STORE_STRING ? MAY_REMOVE
                                                                     : MAY_CHANGE | MAY_REMOVE; /* or it is 0 or n */
    return rule->allows & needed ? 0
                                 : refuse(comparison, needed == MAY_REMOVE ? "remove" : "change", rule->key, NULL, err);
}

/* Where the class says nothing of the master or the slaves, a request for them must not undo what it says of all. */
static int compare_kin(const struct comparison *comparison, struct error *err)
{
    static const char *const kin[][2] = { { "masterl", "l_hard" }, { "slave_l_hard", "l_hard" },
                                          { "masterq", "q_hard" }, { "master_par", "par" },
                                          { "slave_par", "par" },  { "bamount", "binding" } };
    for (size_t i = 0; i < ARRAY_SIZE(kin); i++) {
        const struct job_option *option = job_option_find(kin[i][0]);
        const struct class_rule *own = class_rule_find(&comparison->variant->rules, kin[i][0]),
                                *rule = class_rule_find(&comparison->variant->rules, kin[i][1]);
        bool is_open = rule->allows & (MAY_ADD | MAY_CHANGE);
        if ((own && own->specified) || !job_option_is_set(option, comparison->spec))
            continue;
        if (!job_option_is_list(option)) {
            if (!is_open && !job_option_is_equal(option, comparison->before, comparison->spec))
                return refuse(comparison, "change", rule->key, NULL, err);
            continue;
        }
        EACH (char, entry, (const struct strv *)field_at(&option->field, comparison->spec)) {
            AUTO(freep) char *name = pair_name(entry);
            unsigned allows;
            bool is_listed = entry_allows(comparison->core, rule, name, &allows);
            if (!strv_contains(field_at(&option->field, comparison->before), entry) &&
                !strv_contains(field_at(&rule->option->field, comparison->spec), entry) &&
                (is_listed ? !(allows & MAY_CHANGE) : !is_open))
                return refuse(comparison, is_listed ? "change" : "add", rule->key, name, err);
        }
    }
    return 0;
}

int class_check_job(const struct core *core, const struct job_spec *before, struct job_spec *spec, struct error *err)
{
    AUTO(variant_free) struct variant variant = { 0 };
    if (!spec->request.job_class)
        return 0;
    if (variant_of_job(core, spec, &variant, err) < 0 ||
        core_check_all_resources(&core->catalog, &spec->request, spec, err) < 0)
        return -EINVAL;
    struct comparison comparison = { core, &variant, before ? before : &variant.values, spec };
    const struct class_rule *command = class_rule_find(&variant.rules, "CMDNAME");
    if (!before && command->entries.count && !streq(class_rule_value(command), spec->command)) {
        if (!(command->allows & MAY_CHANGE))
            return refuse(&comparison, "change", command->key, NULL, err);
        strv_free(&variant.values.arguments);
    }
    EACH (struct class_rule, rule, &variant.rules)
        if (rule->option && !(rule->option->form == AS_SLOTS && !spec->request.pe) &&
            (job_option_is_list(rule->option) ? compare_lists : compare_values)(&comparison, rule, err) < 0)
            return -EPERM;
    return compare_kin(&comparison, err);
}

int class_check_joining(const struct core *core, const struct job_spec *spec, struct error *err)
{
    static const char *const unasked[] = { "A", "M", "P", "hold" };
    AUTO(variant_free) struct variant variant = { 0 };
    AUTO(job_spec_freep) struct job_spec *asked = object_copy(&job_spec_type, spec);
    if (variant_of_job(core, spec, &variant, err) < 0)
        return -EINVAL;
    for (size_t i = 0; i < ARRAY_SIZE(unasked); i++)
        job_option_copy(job_option_find(unasked[i]), &variant.values, asked);
    return class_check_job(core, NULL, asked, err);
}

static void impose_list(const struct core *core, const struct class_rule *rule, const struct job_spec *values,
                        struct job_spec *spec)
{
    const struct job_option *option = rule->option;
    struct strv *list = field_at(&option->field, spec);
    bool is_whole = option->form == AS_QUEUES || option->form == AS_ADDRESSES || option->form == AS_NAMES;
    if (is_whole && (list->count == 0 || !(rule->allows & (MAY_ADD | MAY_CHANGE))))
        job_option_copy(option, values, spec);
    EACH (char, entry, is_whole ? &(struct strv){ 0 } : (const struct strv *)field_at(&option->field, values)) {
        AUTO(freep) char *name = pair_name(entry);
        unsigned allows = 0;
        entry_allows(core, rule, name, &allows);
        bool is_submitters = option->form == AS_VARIABLES && !strv_contains(&rule->entries, entry);
        if (!is_submitters && (!pairs_get(list, name) || !(allows & MAY_CHANGE)))
            pairs_put(list, entry);
    }
}

int class_impose(const struct core *core, struct job_spec *spec, struct error *err)
{
    AUTO(variant_free) struct variant variant = { 0 };
    if (!spec->request.job_class)
        return 0;
    if (variant_of_job(core, spec, &variant, err) < 0 ||
        core_check_all_resources(&core->catalog, &spec->request, spec, err) < 0)
        return -EINVAL;
    EACH (struct class_rule, rule, &variant.rules) {
        const struct job_option *option = rule->option;
        if (!option || !rule->entries.count || !(option->commands & FOR_QALTER) ||
            (option->form == AS_DIRECTORY && !strchr("/~$", *class_rule_value(rule))))
            continue;
        if (job_option_is_list(option))
            impose_list(core, rule, &variant.values, spec);
        else if (!(rule->allows & MAY_CHANGE) || !job_option_is_set(option, spec) || is_by_default(option, spec))
            job_option_copy(option, &variant.values, spec);
    }
    job_spec_settle_pe(spec);
    return 0;
}
