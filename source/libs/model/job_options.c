#include "model/job_options.h"

#include "base/text.h"
#include "model/catalog.h"

/* clang-format off */
#define JOB_OPTION(tag, member, ...) \
    { .field = MEMBER(tag, struct job_spec, member, CODEC_OF(struct job_spec, member)), __VA_ARGS__ },
#define REQUEST_OPTION(tag, member, ...) JOB_OPTION(tag, request.member, __VA_ARGS__)
const struct job_option job_options[] = {
#include "model/job_options.def"
};
/* clang-format on */
const size_t job_option_count = ARRAY_SIZE(job_options);
_Static_assert(ARRAY_SIZE(job_options) <= JOB_MOST_OPTIONS, "a walk has no room for all rows");

static const struct job_option *find(const char *key, size_t length)
{
    for (const struct job_option *option = job_options; option < job_options + job_option_count; option++)
        if (*option->key == *key && strncmp(option->key, key, length) == 0 && !option->key[length])
            return option;
    return NULL;
}

const struct job_option *job_option_find(const char *key)
{
    return find(key, strlen(key));
}

bool job_option_is_alterable(const struct job_option *option)
{
    return (option->commands & FOR_QALTER) && !option->follows && option->form != AS_VALIDATION;
}

int64_t job_option_number(const struct job_option *option, const struct job_spec *spec)
{
    const void *member = field_at(&option->field, spec);
    switch (option->field.codec->storage) {
    case STORE_BOOL:
        return *(const bool *)member;
    case STORE_U32:
        return *(const uint32_t *)member;
    case STORE_I32:
        return *(const int32_t *)member;
    case STORE_U64:
        return (int64_t) * (const uint64_t *)member;
    default:
        return 0;
    }
}

bool job_option_is_set(const struct job_option *option, const struct job_spec *spec)
{
    const void *member = field_at(&option->field, spec);
    if (option->field.codec->storage == STORE_STRING)
        return *(char *const *)member != NULL;
    if (option->field.codec->storage == STORE_STRINGS)
        return ((const struct strv *)member)->count > 0;
    return job_option_number(option, spec) != 0;
}

const char *job_option_letter(const char *key)
{
    const struct job_option *option = job_option_find(key);
    return option && (option->under || option->form == AS_PE || option->form == AS_SLOTS) ? option->flag + 1 : key;
}

const struct job_option *job_options_next(struct option_walk *walk, const char **keys)
{
    const struct job_option *option = job_options;
    if (**keys == '*') {
        while (option < job_options + job_option_count && walk->named[option - job_options])
            option++;
    } else if (**keys) {
        size_t length = strcspn(*keys, " ");
        if (!(option = find(*keys, length)))
            abort(); /* a wrong view */
        *keys += length + ((*keys)[length] == ' ');
    } else {
        return NULL;
    }
    if (option == job_options + job_option_count)
        return NULL;
    walk->named[option - job_options] = true;
    return option;
}

static void copy_member(const struct field *field, const struct job_spec *from, struct job_spec *spec)
{
    const void *source = field_at(field, from);
    void *target = field_at(field, spec);
    switch (field->codec->storage) {
    case STORE_STRING:
        text_replace(target, *(char *const *)source);
        break;
    case STORE_STRINGS:
        strv_free(target);
        strv_extend(target, source);
        break;
    case STORE_BOOL:
        *(bool *)target = *(const bool *)source;
        break;
    case STORE_U32:
    case STORE_I32:
        *(uint32_t *)target = *(const uint32_t *)source;
        break;
    case STORE_U64:
        *(uint64_t *)target = *(const uint64_t *)source;
        break;
    default:
        abort(); /* a wrong table; the unit tests change each row */
    }
}

static bool is_edited(const struct strv *edits, const char *key)
{
    EACH (char, edit, edits)
        if (text_after(edit, key) && edit[strlen(key)] == ' ')
            return true;
    return false;
}

static int apply_edit(const struct catalog *catalog, const struct strv *changes, const char *edit,
                      struct job_spec *spec, struct error *err)
{
    size_t length = strcspn(edit, " ");
    const struct job_option *option = find(edit, length);
    if (!option || (option->form != AS_RESOURCES && option->form != AS_CONTEXT && option->form != AS_VARIABLES) ||
        !strv_contains(changes, option->key))
        return error_set(err, -EINVAL, "denied: \"%.*s\" is none of l_hard, l_soft, ac and v", (int)length, edit);
    struct strv *list = field_at(&option->field, spec);
    const char *entry = edit[length] ? edit + length + 1 : NULL;
    if (!entry) {
        strv_free(list);
    } else if (*entry == '-') {
        const struct centry *centry = option->form == AS_RESOURCES ? catalog_find_complex(catalog, entry + 1) : NULL;
        pairs_remove(list, centry ? centry->name : entry + 1);
    } else {
        pairs_put(list, entry);
    }
    return 0;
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
        if (option->form != AS_CONTEXT && !is_edited(edits, key)) /* a context changes only by edits */
            copy_member(&option->field, from, spec);
        for (option++; option < job_options + job_option_count && option->follows; option++)
            copy_member(&option->field, from, spec);
    }
    EACH (char, edit, edits)
        if (apply_edit(catalog, changes, edit, spec, err) < 0)
            return -EINVAL;
    return 0;
}
