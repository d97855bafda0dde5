#include "client/classes.h"

#include "base/text.h"
#include "client/lookup.h"
#include "client/option_values.h"
#include "model/implicit.h"
#include "model/job_class.h"
#include "model/job_edit.h"

static int read_scalar(const struct class_rule *rule, struct submission *submission, struct error *err)
{
    enum option_form form = rule->option->form;
    const char *value = class_rule_value(rule);
    bool is_truth = field_accepts(&(struct field){ .codec = &codec_bool }, value), yes = class_rule_is_yes(rule);
    if (form == AS_PE) {
        text_replace(&submission->spec.request.pe, value);
        return 0;
    }
    if (form == AS_FLAG || form == AS_HOLD || (form == AS_DIRECTORY && is_truth)) {
        if (!is_truth && !(form == AS_HOLD && streq(value, "u")))
            return error_set(err, -EINVAL, "\"%s\" is neither true nor false", value);
        return is_truth && !yes ? 0 : option_set(submission, rule->option, NULL, err);
    }
    if (is_truth && (form == AS_YES || form == AS_NO || form == AS_CHOICE))
        value = yes ? "y" : "n";
    return option_set(submission, rule->option, value, err);
}

static int read_rule(const struct class_rule *rule, struct submission *submission, struct error *err)
{
    AUTO(buf_free) struct buf list = { 0 };
    if (!job_option_is_list(rule->option))
        return read_scalar(rule, submission, err);
    if (rule->option->form == AS_NAMES) {
        strv_extend(field_at(&rule->option->field, &submission->spec), &rule->entries);
        return 0;
    }
    strv_join(&rule->entries, ",", &list);
    return option_set(submission, rule->option, buf_text(&list), err);
}

int class_read_values(const struct vec *rules, struct job_spec *ret, struct error *err)
{
    AUTO(submission_free) struct submission submission = { 0 };
    int rc = 0;
    EACH (struct class_rule, rule, rules)
        if (rc == 0 && rule->option && rule->entries.count && (rc = read_rule(rule, &submission, err)) < 0)
            error_prefix(err, "Error during parsing of attribute value of %s: ", rule->key);
    *ret = submission.spec;
    submission.spec = (struct job_spec){ 0 };
    return rc;
}

int class_fetch_rules(const struct cell *cell, const char *request, struct vec *ret, struct error *err)
{
    AUTO(catalog_free) struct catalog catalog = { 0 };
    AUTO(freep) char *name = job_class_name(request);
    int rc = lookup_objects(cell, KIND_JOB_CLASS, name, &catalog, err);
    const struct job_class *class = catalog_find(&catalog, KIND_JOB_CLASS, name);
    return rc < 0 || !class ? rc : job_class_rules(class, job_class_variant(request), ret, err);
}

/* What a command sets by itself gives way to the class. Whether there is a script has been settled by now. */
static bool is_chosen(const struct submission *submission, const struct job_option *option)
{
    if (submission->given[option - job_options] || streq(option->key, "b"))
        return true;
    if (option->form == AS_NAME)
        return job_spec_has_own_name(&submission->spec);
    return job_option_is_set(option, &submission->spec) && !streq(option->key, "now") && !streq(option->key, "shell");
}

static bool is_from_environment(const struct submission *submission, const char *entry)
{
    AUTO(freep) char *name = pair_name(entry);
    return submission->all_variables && streq(getenv(name), pair_value(entry));
}

static bool replaces_list(const struct submission *submission, const struct job_option *option)
{
    return submission->given[option - job_options] &&
           (option->form == AS_QUEUES || option->form == AS_ADDRESSES || option->form == AS_NAMES);
}

/* The class's entries, then the edits once more, and then the job's own entries. */
static int put_list_under(const struct job_option *option, struct job_spec *class, struct submission *submission,
                          struct error *err)
{
    AUTO(catalog_free) struct catalog complexes = { 0 };
    struct strv *list = field_at(&option->field, class), *own = field_at(&option->field, &submission->spec);
    if (replaces_list(submission, option))
        return 0;
    EACH (char, edit, &submission->edits) {
        if (job_edit_option(edit) != option)
            continue;
        bool drops =
            option->form == AS_RESOURCES && edit[strlen(option->key)] && edit[strlen(option->key) + 1] == EDIT_DROP;
        if ((drops && submission->cell && !map_count(&complexes.objects[KIND_COMPLEX]) &&
             lookup_objects(submission->cell, KIND_COMPLEX, WITH_IMPLICIT, &complexes, err) < 0) ||
            job_edit_apply(&complexes, edit, class, err) < 0)
            return -EINVAL;
    }
    uint32_t of_class = list->count;
    EACH (char, entry, option->form == AS_NAMES ? &(struct strv){ 0 } : own) {
        AUTO(freep) char *name = pair_name(entry);
        if (option->form != AS_VARIABLES || !is_from_environment(submission, entry) ||
            !pairs_get(&(struct strv){ list->items, of_class }, name))
            job_list_put(option, list, entry);
    }
    if (option->form == AS_VARIABLES)
        pairs_fold(list);
    strv_move(own, list);
    return 0;
}

static int follow_environment_rule(const struct class_rule *rule, struct submission *submission, struct error *err)
{
    bool yes = class_rule_is_yes(rule),
         differs = yes ? submission->clears_all_variables && !submission->all_variables : submission->all_variables;
    if (differs && !rule->allows)
        return error_set(err, -EPERM, "job rejected: job class \"%s\" does not allow to change V",
                         submission->spec.request.job_class);
    submission->all_variables |= yes && !submission->clears_all_variables;
    return 0;
}

int class_put_under(const struct vec *rules, struct submission *submission, struct error *err)
{
    AUTO(job_spec_clear) struct job_spec class = { 0 };
    struct job_spec *spec = &submission->spec;
    if (rules->count == 0)
        return 0;
    const char *command = class_rule_value(class_rule_find(rules, "CMDNAME"));
    if (class_read_values(rules, &class, err) < 0)
        return -EINVAL;
    if (command && !streq(command, spec->command)) /* those are not the arguments of this one */
        strv_free(&class.arguments);
    EACH (struct class_rule, rule, rules) {
        if (!rule->option || !rule->entries.count)
            continue;
        if (!job_option_is_list(rule->option) && !is_chosen(submission, rule->option))
            job_option_copy(rule->option, &class, spec);
        else if (job_option_is_list(rule->option) && put_list_under(rule->option, &class, submission, err) < 0)
            return -EINVAL;
    }
    job_spec_settle_pe(spec);
    return follow_environment_rule(class_rule_find(rules, "V"), submission, err);
}
