#include "wire/host_names.h"

#include "base/text.h"
#include "model/keyfile.h"

#define EXECUTES "execution"

static enum host_rank ranks[] = { HOST_UNKNOWN, HOST_LISTED, HOST_EXECUTES };

void host_names_format(const struct catalog *catalog, struct buf *out)
{
    buf_puts(out, "# Written by sge_qmaster; see host_aliases(5).\n");
    MAP_EACH (const struct member, host, &catalog->objects[KIND_ADMIN_HOST])
        buf_printf(out, "%s admin\n", host->name);
    MAP_EACH (const struct member, host, &catalog->objects[KIND_SUBMIT_HOST])
        buf_printf(out, "%s submit\n", host->name);
    MAP_EACH (const struct host, host, &catalog->objects[KIND_HOST])
        if (!streq(host->name, GLOBAL))
            buf_printf(out, "%s " EXECUTES "\n", host->name);
}

void host_names_read(const char *path, struct host_names *ret)
{
    AUTO(keylines_free) struct vec lines = { 0 };
    keylines_read(path, &lines, &(struct error){ 0 });
    EACH (struct keyline, line, &lines)
        map_put(&ret->ranks, line->key, &ranks[streq(line->value, EXECUTES) ? HOST_EXECUTES : HOST_LISTED]);
}

enum host_rank host_names_rank(const struct host_names *names, const char *label)
{
    const enum host_rank *rank = map_get(&names->ranks, label);
    return rank ? *rank : HOST_UNKNOWN;
}

void host_names_free(struct host_names *names)
{
    map_free(&names->ranks);
}
