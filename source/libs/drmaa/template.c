#include "template.h"

#include "membership.h"

struct drmaa_job_template_s {
    struct settings settings;
};

static const struct {
    const char *name;
    const char *choices[2];
} attributes[ATTRIBUTE_COUNT] = {
    [ATTRIBUTE_COMMAND] = { DRMAA_REMOTE_COMMAND },
    [ATTRIBUTE_STATE] = { DRMAA_JS_STATE, { DRMAA_SUBMISSION_STATE_ACTIVE, DRMAA_SUBMISSION_STATE_HOLD } },
    [ATTRIBUTE_DIRECTORY] = { DRMAA_WD },
    [ATTRIBUTE_CATEGORY] = { DRMAA_JOB_CATEGORY },
    [ATTRIBUTE_NATIVE] = { DRMAA_NATIVE_SPECIFICATION },
    [ATTRIBUTE_BLOCK_EMAIL] = { DRMAA_BLOCK_EMAIL, { "0", "1" } },
    [ATTRIBUTE_START_TIME] = { DRMAA_START_TIME },
    [ATTRIBUTE_NAME] = { DRMAA_JOB_NAME },
    [ATTRIBUTE_INPUT] = { DRMAA_INPUT_PATH },
    [ATTRIBUTE_OUTPUT] = { DRMAA_OUTPUT_PATH },
    [ATTRIBUTE_ERRORS] = { DRMAA_ERROR_PATH },
    [ATTRIBUTE_JOIN] = { DRMAA_JOIN_FILES, { "y", "n" } },
    [ATTRIBUTE_AS_EUID] = { DRMAA_SUBMIT_AS_EUID, { "y", "n" } },
    [ATTRIBUTE_ARGUMENTS] = { DRMAA_V_ARGV },
    [ATTRIBUTE_VARIABLES] = { DRMAA_V_ENV },
    [ATTRIBUTE_EMAIL] = { DRMAA_V_EMAIL },
};

/* Templates are used under the lock of the session, which is held only for a copy. */
#define HOLD_SESSION() \
    AUTO(membership_release) struct membership *membership = membership_acquire(DIAGNOSIS); \
    if (!membership) \
        return DRMAA_ERRNO_NO_ACTIVE_SESSION; \
    HOLD_LOCK(membership)

const char *attribute_name(enum attribute attribute)
{
    return attributes[attribute].name;
}

void settings_free(struct settings *settings)
{
    for (int i = 0; i < ATTRIBUTE_COUNT; i++)
        strv_free(&settings->values[i]);
}

void template_read(const drmaa_job_template_t *jt, struct settings *ret)
{
    for (int i = 0; i < ATTRIBUTE_COUNT; i++) {
        ret->given[i] = jt->settings.given[i];
        strv_extend(&ret->values[i], &jt->settings.values[i]);
    }
}

static int find(const char *name, bool list, enum attribute *ret, struct diagnosis why)
{
    for (*ret = 0; *ret < ATTRIBUTE_COUNT; ++*ret)
        if (streq(name, attributes[*ret].name) && list == (*ret >= ATTRIBUTE_ARGUMENTS))
            return 0;
    return fail(why, DRMAA_ERRNO_INVALID_ARGUMENT, "there is no %s attribute \"%s\"", list ? "vector" : "scalar", name);
}

static int check(enum attribute attribute, const char *value, struct diagnosis why)
{
    const char *name = attributes[attribute].name, *const *choices = attributes[attribute].choices;
    if (*choices && !streq(value, choices[0]) && !streq(value, choices[1]))
        return fail(why, DRMAA_ERRNO_INVALID_ATTRIBUTE_VALUE, "%s is \"%s\" or \"%s\", and not \"%s\"", name,
                    choices[0], choices[1], value);
    if (attribute == ATTRIBUTE_VARIABLES && (!*value || *value == '='))
        return fail(why, DRMAA_ERRNO_INVALID_ATTRIBUTE_FORMAT, "the entry \"%s\" of %s has no name", value, name);
    return 0;
}

static int set(drmaa_job_template_t *jt, const char *name, const char *const *values, bool list, struct diagnosis why)
{
    AUTO(strv_free) struct strv copies = { 0 };
    enum attribute attribute;
    int code = find(name, list, &attribute, why);
    for (; code == 0 && *values; values++) {
        code = check(attribute, *values, why);
        strv_push(&copies, *values);
    }
    if (code)
        return code;
    strv_move(&jt->settings.values[attribute], &copies);
    jt->settings.given[attribute] = true;
    return 0;
}

static int find_given(const drmaa_job_template_t *jt, const char *name, bool list, enum attribute *ret,
                      struct diagnosis why)
{
    if (find(name, list, ret, why)) /* Grid Engine has one code for both */
        return DRMAA_ERRNO_INVALID_ATTRIBUTE_VALUE;
    return jt->settings.given[*ret] ? 0 : fail(why, DRMAA_ERRNO_INVALID_ATTRIBUTE_VALUE, "%s has not been set", name);
}

int drmaa_allocate_job_template(drmaa_job_template_t **jt, char *diagnosis, size_t diagnosis_size)
{
    HOLD_SESSION();
    if (!jt)
        return fail_null(DIAGNOSIS);
    *jt = xcalloc(1, sizeof **jt);
    return 0;
}

/* This needs no session: a garbage collector may come to a template after drmaa_exit(). */
int drmaa_delete_job_template(drmaa_job_template_t *jt, char *diagnosis, size_t diagnosis_size)
{
    if (!jt)
        return fail_null(DIAGNOSIS);
    settings_free(&jt->settings);
    free(jt);
    return 0;
}

int drmaa_set_attribute(drmaa_job_template_t *jt, const char *name, const char *value, char *diagnosis,
                        size_t diagnosis_size)
{
    HOLD_SESSION();
    return jt && name && value ? set(jt, name, (const char *[]){ value, NULL }, false, DIAGNOSIS)
                               : fail_null(DIAGNOSIS);
}

int drmaa_set_vector_attribute(drmaa_job_template_t *jt, const char *name, const char *values[], char *diagnosis,
                               size_t diagnosis_size)
{
    HOLD_SESSION();
    return jt && name && values ? set(jt, name, values, true, DIAGNOSIS) : fail_null(DIAGNOSIS);
}

int drmaa_get_attribute(drmaa_job_template_t *jt, const char *name, char *value, size_t size, char *diagnosis,
                        size_t diagnosis_size)
{
    HOLD_SESSION();
    enum attribute attribute;
    int code = jt && name ? find_given(jt, name, false, &attribute, DIAGNOSIS) : fail_null(DIAGNOSIS);
    return code ? code : copy_out(jt->settings.values[attribute].items[0], value, size, DIAGNOSIS);
}

int drmaa_get_vector_attribute(drmaa_job_template_t *jt, const char *name, drmaa_attr_values_t **values,
                               char *diagnosis, size_t diagnosis_size)
{
    HOLD_SESSION();
    struct strv copies = { 0 };
    enum attribute attribute;
    int code = jt && name && values ? find_given(jt, name, true, &attribute, DIAGNOSIS) : fail_null(DIAGNOSIS);
    if (code)
        return code;
    strv_extend(&copies, &jt->settings.values[attribute]);
    *values = list_out(&copies);
    return 0;
}

static int list_names(drmaa_attr_names_t **ret, enum attribute first, enum attribute end, struct diagnosis why)
{
    struct strv names = { 0 };
    if (!ret)
        return fail(why, DRMAA_ERRNO_INVALID_ARGUMENT, "the place for the names is NULL");
    for (; first < end; first++)
        strv_push(&names, attributes[first].name);
    *ret = list_out(&names);
    return 0;
}

int drmaa_get_attribute_names(drmaa_attr_names_t **names, char *diagnosis, size_t diagnosis_size)
{
    HOLD_SESSION();
    return list_names(names, 0, ATTRIBUTE_ARGUMENTS, DIAGNOSIS);
}

int drmaa_get_vector_attribute_names(drmaa_attr_names_t **names, char *diagnosis, size_t diagnosis_size)
{
    HOLD_SESSION();
    return list_names(names, ATTRIBUTE_ARGUMENTS, ATTRIBUTE_COUNT, DIAGNOSIS);
}
