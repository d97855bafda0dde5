/* unit [PART]: runs the tests whose file or name holds PART, or all, and ends with "N passed, N failed". */
#include "unit.h"

#include "base/file.h"

struct entry {
    const char *file, *name;
    void (*test)(void);
};

static struct vec entries;
static uint64_t seed;

void unit_register(const char *file, const char *name, void (*test)(void))
{
    struct entry *entry = xmalloc(sizeof *entry);
    *entry = (struct entry){ basename(file), name, test };
    vec_push(&entries, entry);
}

void unit_check_text(const char *actual, const char *expected, bool whole, const char *file, unsigned line)
{
    bool right = whole ? streq(actual, expected) : actual && strstr(actual, expected);
    AUTO(freep) char *text = xasprintf("got <%s>, wanted <%s>", text_or(actual, "NULL"), text_or(expected, "NULL"));
    CU_assertImplementation(right, line, text, file, "", CU_FALSE);
}

uint32_t draw(uint32_t bound)
{
    seed = seed * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(seed >> 33) % bound;
}

const char *kept(char *owned)
{
    static char *last;
    free(last);
    return last = owned;
}

const char *joined(const struct strv *list, const char *separator)
{
    struct buf text = { 0 };
    strv_join(list, separator, &text);
    return kept(buf_take(&text));
}

const char *given_file(const char *name, const char *text)
{
    CU_ASSERT_FATAL(file_write(AT_FDCWD, name, 0644, text, strlen(text)) == 0);
    return name;
}

static bool passes(const struct entry *entry)
{
    AUTO(freep) char *directory = xasprintf("%s/sge-unit.XXXXXX", text_or(getenv("TMPDIR"), "/tmp"));
    CU_pSuite suite = CU_get_suite(entry->file) ? CU_get_suite(entry->file) : CU_add_suite(entry->file, NULL, NULL);
    CU_pTest test = CU_add_test(suite, entry->name, entry->test);
    seed = 1;
    bool passed = mkdtemp(directory) && chdir(directory) == 0 && CU_run_test(suite, test) == CUE_SUCCESS &&
                  CU_get_number_of_failures() == 0 && CU_get_number_of_asserts() > 0;
    if (!passed)
        printf("FAIL %s: %s\n", entry->file, entry->name);
    for (CU_pFailureRecord failure = CU_get_failure_list(); failure; failure = failure->pNext)
        printf("  line %u: %s\n", failure->uiLineNumber, failure->strCondition);
    return tree_remove(AT_FDCWD, directory) == 0 && passed;
}

int main(int argc, char **argv)
{
    unsigned counts[2] = { 0 };
    setlinebuf(stdout);
    if (setenv("TZ", "UTC", 1) < 0 || CU_initialize_registry() != CUE_SUCCESS)
        return 2;
    EACH (struct entry, entry, &entries)
        if (argc < 2 || strstr(entry->file, argv[1]) || strstr(entry->name, argv[1]))
            counts[passes(entry)]++;
    printf("%u passed, %u failed\n", counts[true], counts[false]);
    return counts[false] > 0;
}
