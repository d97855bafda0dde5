/* TEST(name) { ... } defines a test, and registers it with CUnit in the suite of its file.
 * Each test starts in an empty directory of its own. */
#pragma once

#include "base/list.h"
#include "base/text.h"

#include <CUnit/CUnit.h>

void unit_register(const char *file, const char *name, void (*test)(void));
void unit_check_text(const char *actual, const char *expected, bool whole, const char *file, unsigned line);

#define TEST(name) \
    static void name(void); \
    __attribute__((constructor)) static void register_##name(void) \
    { \
        unit_register(__FILE__, #name, name); \
    } \
    static void name(void)

/* Unlike CUnit's own, these show both texts, and take NULL. */
#define ASSERT_TEXT(actual, expected) unit_check_text(actual, expected, true, __FILE__, __LINE__)
#define ASSERT_CONTAINS(actual, part) unit_check_text(actual, part, false, __FILE__, __LINE__)

/* A number below the bound, from a sequence that starts anew with each test. */
uint32_t draw(uint32_t bound);

/* These results last until the next call of either. */
const char *joined(const struct strv *list, const char *separator);
const char *kept(char *owned);
/* Writes a file in the test's directory, and returns its name. */
const char *given_file(const char *name, const char *text);
