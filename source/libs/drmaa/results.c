#include "results.h"

#include "base/version.h"

#include <stdarg.h>
#include <stdatomic.h>

struct list {
    struct strv strings;
    atomic_uint_fast64_t next;
};

void diagnose(struct diagnosis why, const char *format, ...)
{
    if (!why.text || why.size == 0)
        return;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(why.text, why.size, format, arguments);
    va_end(arguments);
}

int copy_out(const char *value, char *buffer, size_t size, struct diagnosis why)
{
    size_t needed = strlen(value) + 1;
    if (!buffer)
        return fail(why, DRMAA_ERRNO_INVALID_ARGUMENT, "the buffer for the result is NULL");
    snprintf(buffer, size, "%s", value);
    if (needed > size)
        return fail(why, DRMAA_ERRNO_INVALID_ARGUMENT, "the buffer has %zu bytes, and it takes %zu to hold \"%s\"",
                    size, needed, value);
    return 0;
}

locale_t locale_plain(void)
{
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    return plain ? uselocale(plain) : (locale_t)0;
}

void locale_restore(const locale_t *old)
{
    if (*old)
        freelocale(uselocale(*old));
}

void *list_out(struct strv *strings)
{
    struct list *list = xcalloc(1, sizeof *list);
    strv_move(&list->strings, strings);
    return list;
}

static int list_next(struct list *list, char *value, size_t size)
{
    if (!list)
        return DRMAA_ERRNO_INVALID_ARGUMENT;
    uint_fast64_t index = list->next++;
    if (index >= list->strings.count)
        return DRMAA_ERRNO_NO_MORE_ELEMENTS;
    return value ? copy_out(list->strings.items[index], value, size, (struct diagnosis){ 0 }) : 0;
}

static int list_count(const struct list *list, int *count)
{
    if (!list || !count)
        return DRMAA_ERRNO_INVALID_ARGUMENT;
    *count = (int)list->strings.count;
    return 0;
}

static void list_free(struct list *list)
{
    if (list)
        strv_free(&list->strings);
    free(list);
}

#define LIST_FUNCTIONS(type, one, many) \
    int drmaa_get_next_##one(type *list, char *value, size_t size) \
    { \
        return list_next((struct list *)list, value, size); \
    } \
    int drmaa_get_num_##many(type *list, int *count) \
    { \
        return list_count((struct list *)list, count); \
    } \
    void drmaa_release_##many(type *list) \
    { \
        list_free((struct list *)list); \
    }

LIST_FUNCTIONS(drmaa_attr_names_t, attr_name, attr_names)
LIST_FUNCTIONS(drmaa_attr_values_t, attr_value, attr_values)
LIST_FUNCTIONS(drmaa_job_ids_t, job_id, job_ids)

int drmaa_version(unsigned int *major, unsigned int *minor, char *diagnosis, size_t diagnosis_size)
{
    if (!major || !minor)
        return fail_null(DIAGNOSIS);
    *major = 1;
    *minor = 0;
    return 0;
}

int drmaa_get_DRM_system(char *name, size_t size, char *diagnosis, size_t diagnosis_size)
{
    return copy_out(PRODUCT_BANNER, name, size, DIAGNOSIS);
}

int drmaa_get_DRMAA_implementation(char *name, size_t size, char *diagnosis, size_t diagnosis_size)
{
    return drmaa_get_DRM_system(name, size, diagnosis, diagnosis_size);
}

const char *drmaa_strerror(int code)
{
    static const char *const texts[DRMAA_NO_ERRNO] = {
        [DRMAA_ERRNO_SUCCESS] = "Success",
        [DRMAA_ERRNO_INTERNAL_ERROR] = "A system call failed",
        [DRMAA_ERRNO_DRM_COMMUNICATION_FAILURE] = "qmaster cannot be reached",
        [DRMAA_ERRNO_AUTH_FAILURE] = "Permission denied",
        [DRMAA_ERRNO_INVALID_ARGUMENT] = "An argument is invalid",
        [DRMAA_ERRNO_NO_ACTIVE_SESSION] = "No active session",
        [DRMAA_ERRNO_NO_MEMORY] = "Out of memory",
        [DRMAA_ERRNO_INVALID_CONTACT_STRING] = "The contact string is invalid",
        [DRMAA_ERRNO_DEFAULT_CONTACT_STRING_ERROR] = "The default contact string does not work",
        [DRMAA_ERRNO_NO_DEFAULT_CONTACT_STRING_SELECTED] = "No contact string was chosen",
        [DRMAA_ERRNO_DRMS_INIT_FAILED] = "The cluster cannot be found",
        [DRMAA_ERRNO_ALREADY_ACTIVE_SESSION] = "A session is active already",
        [DRMAA_ERRNO_DRMS_EXIT_ERROR] = "The session could not be closed",
        [DRMAA_ERRNO_INVALID_ATTRIBUTE_FORMAT] = "An attribute has the wrong format",
        [DRMAA_ERRNO_INVALID_ATTRIBUTE_VALUE] = "An attribute has an invalid value",
        [DRMAA_ERRNO_CONFLICTING_ATTRIBUTE_VALUES] = "Attributes contradict each other",
        [DRMAA_ERRNO_TRY_LATER] = "The job cannot be taken now; try again later",
        [DRMAA_ERRNO_DENIED_BY_DRM] = "The job was refused",
        [DRMAA_ERRNO_INVALID_JOB] = "There is no such job",
        [DRMAA_ERRNO_RESUME_INCONSISTENT_STATE] = "The job is not suspended",
        [DRMAA_ERRNO_SUSPEND_INCONSISTENT_STATE] = "The job is not running",
        [DRMAA_ERRNO_HOLD_INCONSISTENT_STATE] = "The job cannot be held",
        [DRMAA_ERRNO_RELEASE_INCONSISTENT_STATE] = "The job is not held",
        [DRMAA_ERRNO_EXIT_TIMEOUT] = "The wait timed out",
        [DRMAA_ERRNO_NO_RUSAGE] = "The job has ended, but it is not known how",
        [DRMAA_ERRNO_NO_MORE_ELEMENTS] = "The list has no more elements",
    };
    return code >= 0 && code < DRMAA_NO_ERRNO ? texts[code] : NULL;
}
