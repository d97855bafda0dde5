#include "model/reason.h"

#include "base/text.h"
#include "model/codecs.h"

MESSAGE(reason, MEMBER(1, struct reason, code, codec_u32), MEMBER(2, struct reason, arguments, codec_strings))

const struct codec codec_reason = CODEC_OBJECT(reason_type), codec_reasons = CODEC_OBJECTS(reason_type);

struct reason reason_of_list(uint32_t code, const char *format, va_list values)
{
    struct reason reason = { code };
    for (; (format = strchr(format, '%')); format++) {
        struct buf text = { 0 };
        if (format[1] == 's')
            buf_puts(&text, text_or(va_arg(values, const char *), ""));
        else if (format[1] == 'd')
            buf_printf(&text, "%d", va_arg(values, int));
        else if (format[1] == 'g')
            buf_printf(&text, "%.15g", va_arg(values, double));
        else
            buf_put_unsigned(&text, format[1] == 'u' ? va_arg(values, unsigned) : va_arg(values, unsigned long), 0);
        strv_push_owned(&reason.arguments, buf_take(&text));
    }
    return reason;
}

struct reason reason_make(uint32_t code, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    struct reason reason = reason_of_list(code, format, values);
    va_end(values);
    return reason;
}

void reasons_add(struct vec *reasons, uint32_t code, const char *format, ...)
{
    struct reason *reason = xmalloc(sizeof *reason);
    va_list values;
    va_start(values, format);
    *reason = reason_of_list(code, format, values);
    va_end(values);
    vec_push(reasons, reason);
}

void reasons_free(struct vec *reasons)
{
    EACH (struct reason, reason, reasons)
        object_free(&reason_type, reason);
    vec_free(reasons);
}

/* The arguments lie in the text, each with its NUL. A long one is cut, so that all have room. */
static void error_take(struct error *err, int exit_status, struct reason given)
{
    AUTO(reason_clear) struct reason reason = given;
    *err = (struct error){ .exit_status = exit_status, .code = reason.code };
    char *at = err->text;
    EACH (char, argument, &reason.arguments) {
        size_t room = (size_t)(err->text + sizeof err->text - at) / (reason.arguments.count - err->argument_count++);
        size_t length = strnlen(argument, room - 1);
        memcpy(at, argument, length);
        at += length + 1;
    }
}

void error_encode(struct error *err, int exit_status, uint32_t code, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    error_take(err, exit_status, reason_of_list(code, format, values));
    va_end(values);
}

void reason_nest(struct reason *reason, const struct reason *inner)
{
    strv_push_owned(&reason->arguments, xasprintf("%u", inner->code));
    strv_extend(&reason->arguments, &inner->arguments);
}

void error_wrap(struct error *err, int exit_status, uint32_t code, const char *format, ...)
{
    AUTO(reason_clear) struct reason inner = reason_of_error(err);
    va_list values;
    va_start(values, format);
    struct reason reason = reason_of_list(code, format, values);
    va_end(values);
    reason_nest(&reason, &inner);
    error_take(err, exit_status, reason);
}

struct reason reason_of_error(const struct error *err)
{
    struct reason reason = { err->code ? err->code : REPLY_TEXT };
    const char *at = err->text;
    for (unsigned left = err->code ? err->argument_count : 1; left; left--, at += strlen(at) + 1)
        strv_push(&reason.arguments, at);
    return reason;
}
