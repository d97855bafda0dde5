#include "model/job_options.h"

#include "base/text.h"
#include "model/layout.h"
#include "model/pe.h"

static int accept_umask(UNUSED const struct codec *codec, char **text, struct error *err)
{
    unsigned long mask = strtoul(*text, NULL, 8);
    if ((*text)[strspn(*text, "01234567")] || mask > 0777)
        return error_set(err, -EINVAL, "\"%s\" is no umask", *text);
    free(*text);
    *text = xasprintf("%04lo", mask);
    return 0;
}

static const struct codec codec_umask = { .storage = STORE_STRING,
                                          .accept = accept_umask,
                                          .form = "an octal mask such as 027" };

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

const struct job_option *job_option_named(const char *name)
{
    for (const struct job_option *option = job_options; option < job_options + job_option_count; option++)
        if (streq(option->key, name) || streq(option->param, name) || streq(option->alias, name))
            return option;
    return NULL;
}

bool job_option_is_list(const struct job_option *option)
{
    return option->field.codec->storage == STORE_STRINGS && !option->follows;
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

void job_option_copy(const struct job_option *option, const struct job_spec *from, struct job_spec *spec)
{
    const struct field *field = &option->field;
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

bool job_option_is_equal(const struct job_option *option, const struct job_spec *a, const struct job_spec *b)
{
    return option->field.codec->storage == STORE_STRING
               ? streq(*(char **)field_at(&option->field, a), *(char **)field_at(&option->field, b))
               : job_option_number(option, a) == job_option_number(option, b);
}

int job_option_set_checked(const struct job_option *option, const char *text, struct job_spec *spec, struct error *err)
{
    struct field field = option->field;
    field.codec = option->check;
    if (field_parse(&field, spec, text, err) == 0)
        return 0;
    field_explain(&field, option->flag, text, err);
    AUTO(freep) char *words = xstrdup(text_or(text_after(err->text, "error: "), err->text));
    return error_set(err, -EINVAL, "%s", words);
}
