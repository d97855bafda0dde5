/* What qmaster tells a command: a code, and the names and figures that go with it. The command has the words. */
#pragma once

#include "model/object.h"
#include "model/reply_codes.h"
#include "model/wait_codes.h"

#include <stdarg.h>

struct reason {
    uint32_t code; /* an enum reply_code or an enum wait_code; 0 for none */
    struct strv arguments;
};
DECLARE_OBJECT(reason)
extern const struct codec codec_reason, codec_reasons;

/* In each of these the format is one conversion for each argument, and nothing else: %s, %d, %u, %lu or %g. */
struct reason reason_make(uint32_t code, const char *format, ...) PRINTF(2, 3);
void reasons_add(struct vec *reasons, uint32_t code, const char *format, ...) PRINTF(3, 4);
void error_encode(struct error *err, int exit_status, uint32_t code, const char *format, ...) PRINTF(4, 5);
struct reason reason_of_list(uint32_t code, const char *format, va_list values) PRINTF(2, 0);

/* Like error_set(), with a code in the place of words. */
#define error_refuse(err, ...) (error_encode(err, 1, __VA_ARGS__), -EINVAL)
#define error_refuse_with(err, exit_status, ...) (error_encode(err, exit_status, __VA_ARGS__), -EINVAL)

/* Appends the code and the arguments of another reason, for a wording that takes it in. */
void reason_nest(struct reason *reason, const struct reason *inner);
/* Gives the error a new code, in which the old is nested. */
void error_wrap(struct error *err, int exit_status, uint32_t code, const char *format, ...) PRINTF(4, 5);

/* An error that has words, as those of the parsers do, becomes REPLY_TEXT. */
struct reason reason_of_error(const struct error *err);
void reasons_free(struct vec *reasons);
