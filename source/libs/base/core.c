#include "base/core.h"

#include <stdarg.h>
#include <sys/random.h>

static void *checked(void *memory)
{
    if (!memory) {
        fprintf(stderr, "%s: out of memory\n", program_invocation_short_name);
        abort();
    }
    return memory;
}

void *xmalloc(size_t size)
{
    return checked(malloc(size ? size : 1));
}

void *xcalloc(size_t count, size_t size)
{
    return checked(calloc(count ? count : 1, size ? size : 1));
}

void *xreallocarray(void *memory, size_t count, size_t size)
{
    return checked(reallocarray(memory, count ? count : 1, size));
}

char *xstrdup(const char *text)
{
    return text ? checked(strdup(text)) : NULL;
}

char *xstrndup(const char *text, size_t length)
{
    return checked(strndup(text, length));
}

char *xasprintf(const char *format, ...)
{
    char *text;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    return checked(length < 0 ? NULL : text);
}

void random_fill(void *memory, size_t size)
{
    if (getentropy(memory, size) < 0) {
        perror("getentropy");
        abort();
    }
}

void error_format(struct error *err, int exit_status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(err->text, sizeof err->text, format, arguments);
    va_end(arguments);
    err->exit_status = exit_status;
    err->code = 0;
}

void error_prefix(struct error *err, const char *format, ...)
{
    struct error inner = *err;
    char words[sizeof err->text];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(words, sizeof words, format, arguments);
    va_end(arguments);
    error_format(err, inner.exit_status, "%s%s", words, inner.text);
}

int error_from_errno(struct error *err, const char *format, ...)
{
    int code = errno;
    char words[sizeof err->text];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(words, sizeof words, format, arguments);
    va_end(arguments);
    error_format(err, 1, "%s: %s", words, strerror(code));
    return -code;
}
