#include "model/implicit.h"

#include "base/text.h"

static const struct {
    const char *name, *shortcut, *columns;
} entries[] = {
    { MEMORY_COMPLEX, "mfree", "MEMORY <= YES YES 0 0" },
    { "m_mem_total", "mtotal", "MEMORY <= YES NO 0 0" },
    { "m_mem_used", "mused", "MEMORY >= YES NO 0 0" },
    { RUN_TIME_COMPLEX, RUN_TIME_COMPLEX, "TIME <= YES NO 0:0:0 0" },
};

bool implicit_is_named(const char *name)
{
    for (size_t i = 0; i < ARRAY_SIZE(entries); i++)
        if (streq(entries[i].name, name) || streq(entries[i].shortcut, name))
            return true;
    return false;
}

static bool is_taken(const struct map *complexes, const char *name)
{
    MAP_EACH (const struct centry, centry, complexes)
        if (!centry->is_implicit && (streq(centry->name, name) || streq(centry->shortcut, name)))
            return true;
    return false;
}

void implicit_settle(struct map *complexes)
{
    for (size_t i = 0; i < ARRAY_SIZE(entries); i++) {
        const char *name = entries[i].name;
        struct centry *centry = map_get(complexes, name);
        if (centry && centry->is_implicit)
            object_free(&centry_type, map_remove(complexes, name));
        if (is_taken(complexes, name))
            continue;
        AUTO(freep) char *columns = xasprintf(
            "%s %s", is_taken(complexes, entries[i].shortcut) ? name : entries[i].shortcut, entries[i].columns);
        if (centry_parse(name, columns, &centry, &(struct error){ 0 }) < 0)
            abort(); /* a wrong table */
        centry->is_implicit = true;
        map_put(complexes, name, centry);
    }
}
