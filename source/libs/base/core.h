/* What every file needs: a few macros, allocation that cannot fail, and errors with text for people. */
#pragma once

#include <errno.h>
#include <inttypes.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#define CONTAINER_OF(pointer, type, member) ((type *)((char *)(pointer)-offsetof(type, member)))
#define PRINTF(format_index, first) __attribute__((format(printf, format_index, first)))
#define UNUSED __attribute__((unused))

/* Calls release(&variable) when the variable goes out of scope. */
#define AUTO(release) __attribute__((cleanup(release)))

/* Yields the pointer and nulls the variable, so that its AUTO() does nothing. */
#define TAKE(variable) \
    __extension__({ \
        __typeof__(variable) taken_ = (variable); \
        (variable) = NULL; \
        taken_; \
    })

#define KIB ((size_t)1024)
#define MIB (1024 * KIB)

static inline void freep(void *variable)
{
    free(*(void **)variable);
}

static inline void closep(const int *fd)
{
    if (*fd >= 0)
        close(*fd);
}

/* For files that were only read. */
static inline void fclosep(FILE **file)
{
    if (*file)
        fclose(*file);
}

static inline int take_fd(int *fd)
{
    int taken = *fd;
    *fd = -1;
    return taken;
}

/* These end the process when memory runs out: all that matters is on disk, and a restart recovers it. */
void *xmalloc(size_t size) __attribute__((returns_nonnull));
void *xcalloc(size_t count, size_t size) __attribute__((returns_nonnull));
void *xreallocarray(void *memory, size_t count, size_t size) __attribute__((returns_nonnull));
char *xstrdup(const char *text); /* NULL stays NULL */
char *xstrndup(const char *text, size_t length) __attribute__((returns_nonnull));
char *xasprintf(const char *format, ...) PRINTF(1, 2) __attribute__((returns_nonnull));
void random_fill(void *memory, size_t size);

/* An error is worded once, where the facts are known, and printed or logged at the program's edge. */
struct error {
    int exit_status; /* what a command exits with; 1 unless Grid Engine has a number for this error */
    char text[2048];
    unsigned code, argument_count; /* within qmaster, which has codes in the place of words; see model/reason.h */
};

void error_format(struct error *err, int exit_status, const char *format, ...) PRINTF(3, 4);
/* Puts more words in front of the text. */
void error_prefix(struct error *err, const char *format, ...) PRINTF(2, 3);
/* Sets the text to "<words>: <strerror(errno)>" and returns -errno. */
int error_from_errno(struct error *err, const char *format, ...) PRINTF(2, 3);

/* Each words an error and yields a negative errno. They are macros so that analysers see the sign. */
#define error_set(err, code, ...) (error_format(err, 1, __VA_ARGS__), (code))
#define error_usage(err, exit_status, ...) (error_format(err, exit_status, __VA_ARGS__), -EINVAL)
#define error_errno(err, ...) \
    __extension__({ \
        int code_ = error_from_errno(err, __VA_ARGS__); \
        code_ < 0 ? code_ : -EIO; \
    })
