#include "client/option_edits.h"

#include "base/text.h"
#include "client/lookup.h"
#include "model/implicit.h"
#include "model/job_edit.h"

static bool is_of_pairs(const struct job_option *option)
{
    enum option_form form = option->form;
    return form == AS_RESOURCES || form == AS_VARIABLES || form == AS_CONTEXT || form == AS_PATHS || form == AS_SHELLS;
}

static char *word_edit(const struct use *use, const struct job_option *option)
{
    bool is_path = option->form == AS_PATHS || option->form == AS_SHELLS;
    const char *name = is_path && strcaseeq(use->second, "NONE") ? "" : use->second, *value = use->third;
    if (!value)
        return xasprintf("%s %c%s", option->key, EDIT_DROP, name);
    if (is_of_pairs(option) && (*value || option->form == AS_VARIABLES)) {
        AUTO(freep) char *pair = xasprintf("%s=%s", name, value);
        AUTO(freep) char *classic = option->form == AS_RESOURCES ? resource_with_classic_unit(pair) : TAKE(pair);
        return xasprintf("%s %c%s", option->key, EDIT_PUT, classic);
    }
    return *value && streq(use->name, "-mods") ? xasprintf("%s %c%s\n%s", option->key, EDIT_SWAP, name, value)
                                               : xasprintf("%s %c%s", option->key, EDIT_PUT, name);
}

static int check_entry(const struct use *use, const struct job_option *option, struct error *err)
{
    bool is_path = option->form == AS_PATHS || option->form == AS_SHELLS;
    if (is_path ? use->third && !*use->third : !*use->second && option->form != AS_NAMES)
        return error_usage(err, BAD_VALUE, "%s %s needs %s", use->name, use->value,
                           is_path ? "a host, or \"\" for any, and a path" : "the name of an entry");
    if (is_of_pairs(option) && strchr(use->second, '='))
        return error_usage(err, BAD_VALUE, "%s %s takes a name and a value apart, not \"%s\"", use->name, use->value,
                           use->second);
    return 0;
}

/* Only qmaster knows that `-clears l_hard mfree` means m_mem_free. */
static int edit_new_job(const struct use *use, const struct job_option *option, const char *edit, struct error *err)
{
    struct submission *submission = use->submission;
    AUTO(catalog_free) struct catalog complexes = { 0 };
    const struct strv *list = field_at(&option->field, &submission->spec);
    if (option->form == AS_NAMES) /* the arguments are not known yet; see submission_complete() */
        return 0;
    if (option->form == AS_RESOURCES && !use->third && list->count && !pairs_get(list, use->second) &&
        submission->cell && lookup_objects(submission->cell, KIND_COMPLEX, WITH_IMPLICIT, &complexes, err) < 0)
        return -EIO;
    return job_edit_apply(&complexes, edit, &submission->spec, err);
}

/* Under -scope, l_hard, q_hard and par mean those of the master or the slaves. */
static const struct job_option *find_row(const struct use *use)
{
    const struct job_option *named = job_option_named(use->value);
    enum scope scope = use->submission->scope;
    if (!named || named->scope != SCOPE_GLOBAL || scope <= SCOPE_GLOBAL)
        return named;
    for (const struct job_option *row = job_options; row < job_options + job_option_count; row++)
        if (row->scope == scope && streq(row->flag, named->flag))
            return named->under == UNDER_SOFT ? named : row;
    return named;
}

int option_edit_list(const struct use *use, struct error *err)
{
    struct submission *submission = use->submission;
    const struct job_option *option = find_row(use);
    if (streq(use->value, "rou"))
        return 0;
    if (!option || !job_option_is_list(option))
        return error_usage(
            err, BAD_VALUE,
            "%s: \"%s\" is none of l_hard, l_soft, masterl, slave_l_hard, q_hard, q_soft, masterq, slave_q_hard, v, "
            "ac, M, e, o, i, S, hold_jid and its kin, and CMDARG",
            use->name, use->value);
    if (check_entry(use, option, err) < 0)
        return -EINVAL;
    char *edit = word_edit(use, option);
    strv_push_owned(&submission->edits, edit);
    if (submission->command != COMMAND_QALTER)
        return edit_new_job(use, option, edit, err);
    strv_add(&submission->changes, option->key);
    return 0;
}

static void clear_row(struct submission *submission, const struct job_option *option)
{
    field_clear(&option->field, &submission->spec);
    submission->given[option - job_options] = true;
    if (job_option_is_list(option))
        strv_push(&submission->edits, option->key);
    if (submission->command == COMMAND_QALTER)
        strv_add(&submission->changes, (option - option->follows)->key);
}

int option_clear_parameter(const struct use *use, struct error *err)
{
    struct submission *submission = use->submission;
    const struct job_option *option = find_row(use);
    bool is_new = submission->command != COMMAND_QALTER;
    if (is_new && streq(use->value, "V")) {
        submission->all_variables = false;
        submission->clears_all_variables = true;
        return 0;
    }
    if (streq(use->value, "rou") || streq(use->value, "rdi"))
        return 0;
    if (!option || !(option->commands >> submission->command & 1) || (!is_new && option->form == AS_VALIDATION))
        return error_usage(err, BAD_VALUE, "-clearp: \"%s\" is no parameter that can be removed%s", use->value,
                           is_new ? "" : " from a job that was submitted");
    clear_row(submission, option);
    if (option->form == AS_PE || option->form == AS_SLOTS) /* neither means anything alone */
        clear_row(submission, option->form == AS_PE ? option + 1 : option - 1);
    return 0;
}
