#include "model/job_edit.h"

#include "base/text.h"
#include "model/catalog.h"

const struct job_option *job_edit_option(const char *edit)
{
    AUTO(freep) char *key = xstrndup(edit, strcspn(edit, " "));
    const struct job_option *option = job_option_find(key);
    return option && job_option_is_list(option) ? option : NULL;
}

/* Variables are folded only at the end, so one may be there several times. */
static void drop_entry(const struct catalog *catalog, const struct job_option *option, struct strv *list,
                       const char *name)
{
    const struct centry *centry = catalog && option->form == AS_RESOURCES ? catalog_find_complex(catalog, name) : NULL;
    if (option->form == AS_NAMES) {
        strv_remove(list, name);
        return;
    }
    pairs_fold(list);
    pairs_remove(list, centry ? centry->name : name);
    if (centry)
        pairs_remove(list, centry->shortcut);
}

void job_list_put(const struct job_option *option, struct strv *list, const char *entry)
{
    /* qmaster lets the last of a resource's name and its shortcut count. */
    if (option->form == AS_RESOURCES)
        pairs_remove(list, entry);
    if (option->form == AS_RESOURCES || option->form == AS_NAMES || option->form == AS_VARIABLES)
        strv_push(list, entry);
    else
        pairs_put(list, entry);
}

/* It keeps its place, under its full name. */
static bool put_known_resource(const struct catalog *catalog, struct strv *list, const char *entry)
{
    AUTO(freep) char *name = pair_name(entry);
    const struct centry *centry = catalog ? catalog_find_complex(catalog, name) : NULL;
    if (!centry)
        return false;
    AUTO(freep) char *full = xasprintf("%s%s", centry->name, entry + strlen(name));
    if (!streq(centry->shortcut, centry->name))
        pairs_remove(list, centry->shortcut);
    pairs_put(list, full);
    return true;
}

/* An entry that the list lacks is added, since nobody can tell whether Univa would refuse. */
static void swap_entry(struct strv *list, const char *both)
{
    const char *new = both + strcspn(both, "\n");
    AUTO(freep) char *old = xstrndup(both, (size_t)(new - both));
    uint32_t place = 0;
    new += *new != '\0';
    while (place < list->count && !streq(list->items[place], old))
        place++;
    if (place < list->count)
        text_replace(&list->items[place], new);
    else
        strv_push(list, new);
}

int job_edit_apply(const struct catalog *catalog, const char *edit, struct job_spec *spec, struct error *err)
{
    const struct job_option *option = job_edit_option(edit);
    if (!option)
        return error_set(err, -EINVAL, "denied: \"%.*s\" is no list of a job", (int)strcspn(edit, " "), edit);
    struct strv *list = field_at(&option->field, spec);
    const char *mark = edit + strlen(option->key) + (edit[strlen(option->key)] != '\0');
    if (!*mark) {
        strv_free(list);
    } else if (*mark == EDIT_SWAP) {
        swap_entry(list, mark + 1);
    } else if (*mark == EDIT_DROP) {
        drop_entry(catalog, option, list, mark + 1);
    } else if (option->form != AS_RESOURCES || !put_known_resource(catalog, list, mark + 1)) {
        job_list_put(option, list, mark + 1);
    }
    return 0;
}

static bool is_edited(const struct strv *edits, const struct job_option *option)
{
    EACH (char, edit, edits)
        if (job_edit_option(edit) == option)
            return true;
    return false;
}

int job_options_apply(const struct catalog *catalog, const struct strv *changes, const struct strv *edits,
                      const struct job_spec *from, struct job_spec *spec, struct error *err)
{
    bool changed[JOB_MOST_OPTIONS] = { false };
    EACH (char, key, changes) {
        const struct job_option *option = job_option_find(key);
        if (!option || !job_option_is_alterable(option) || changed[option - job_options])
            continue;
        changed[option - job_options] = true;
        /* A context changes only by edits. */
        if (option->form != AS_CONTEXT && (job_option_is_set(option, from) || !is_edited(edits, option)))
            job_option_copy(option, from, spec);
        for (option++; option < job_options + job_option_count && option->follows; option++)
            job_option_copy(option, from, spec);
    }
    EACH (char, edit, edits) {
        const struct job_option *option = job_edit_option(edit);
        if (option && !changed[option - job_options])
            return error_set(err, -EINVAL, "denied: \"%s\" is not among the changes", option->key);
        if (job_edit_apply(catalog, edit, spec, err) < 0)
            return -EINVAL;
    }
    if (edits->count)
        pairs_fold(&spec->variables);
    return 0;
}
