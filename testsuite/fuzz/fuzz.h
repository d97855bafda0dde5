/* What the fuzz targets share. Each runs in an empty directory. */
#pragma once

#include "base/file.h"
#include "base/text.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* A property of the code under test. */
#define REQUIRE(condition) ((condition) ? (void)0 : abort())

/* For parsers that take a path. */
static inline const char *as_file(const uint8_t *data, size_t size)
{
    REQUIRE(file_write(AT_FDCWD, "input", 0600, data, size) == 0);
    return "input";
}
