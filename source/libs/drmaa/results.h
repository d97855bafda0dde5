/* Handing texts, lists and errors to the caller. In this library an int result is a DRMAA_ERRNO code, unless the
 * function takes a struct error. */
#pragma once

#include "base/list.h"
#include "drmaa.h"

#include <locale.h>

/* The caller's buffer for the reason of a failure. */
struct diagnosis {
    char *text;
    size_t size;
};
/* Within a function of drmaa.h. */
#define DIAGNOSIS ((struct diagnosis){ diagnosis, diagnosis_size })

void diagnose(struct diagnosis why, const char *format, ...) PRINTF(2, 3);
/* Words the failure, and yields its code. */
#define fail(why, code, ...) (diagnose(why, __VA_ARGS__), (code))
#define fail_null(why) fail(why, DRMAA_ERRNO_INVALID_ARGUMENT, "%s: an argument is NULL", __func__)

/* A value that does not fit is a failure; the buffer then has its start. */
int copy_out(const char *value, char *buffer, size_t size, struct diagnosis why);
/* The three kinds of list are one. This takes the strings. */
void *list_out(struct strv *strings);

/* Until the end of the scope, numbers have a decimal point, whatever the program's locale. */
#define USE_PLAIN_NUMBERS() AUTO(locale_restore) UNUSED locale_t old_locale = locale_plain()
locale_t locale_plain(void);
void locale_restore(const locale_t *old);
