/* The files of the page, and the description of the API, which are built into the program. */
#pragma once

#include <stddef.h>

struct file {
    const char *name, *data, *end;
};

/* NULL if there is none. */
const struct file *file_find(const char *name);
const char *file_type(const struct file *file);

static inline size_t file_size(const struct file *file)
{
    return (size_t)(file->end - file->data);
}
