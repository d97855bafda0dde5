#include "files.h"

#include "base/text.h"

#define EMBED(symbol, name, path) \
    __asm__(".pushsection .rodata\n" #symbol "_data: .incbin \"" path "\"\n" #symbol "_end: .popsection"); \
    extern __attribute__((visibility("hidden"))) const char symbol##_data[], symbol##_end[];
#include "files.inc"
#undef EMBED

#define EMBED(symbol, name, path) { name, symbol##_data, symbol##_end },
static const struct file files[] = {
#include "files.inc"
};

const struct file *file_find(const char *name)
{
    for (size_t i = 0; i < ARRAY_SIZE(files); i++)
        if (streq(files[i].name, name))
            return &files[i];
    return NULL;
}

const char *file_type(const struct file *file)
{
    static const char *const types[][2] = { { ".html", "text/html; charset=utf-8" },
                                            { ".js", "text/javascript; charset=utf-8" },
                                            { ".css", "text/css; charset=utf-8" },
                                            { ".svg", "image/svg+xml" },
                                            { ".json", "application/json" } };
    for (size_t i = 0; i < ARRAY_SIZE(types); i++)
        if (streq(strrchr(file->name, '.'), types[i][0]))
            return types[i][1];
    return "application/octet-stream";
}
