#include "wire/host_names.h"

#include "base/text.h"
#include "model/keyfile.h"

static const char *const roles[KIND_COUNT] = {
    [KIND_HOST] = "execution", [KIND_ADMIN_HOST] = "admin", [KIND_SUBMIT_HOST] = "submit"
};

void host_names_format(const struct catalog *catalog, struct buf *out)
{
    buf_puts(out, "# Written by sge_qmaster; see host_aliases(5).\n");
    for (enum kind kind = 0; kind < KIND_COUNT; kind++) {
        if (!roles[kind])
            continue;
        MAP_EACH (const void, host, &catalog->objects[kind])
            if (!streq(object_name(host), GLOBAL))
                buf_printf(out, "%s %s\n", object_name(host), roles[kind]);
    }
}

void host_names_add(struct host_names *names, enum kind kind, const char *label)
{
    if (kind < KIND_COUNT && roles[kind] && !streq(label, GLOBAL))
        counter_add(&names->ranks, label, kind == KIND_HOST ? RANK_EXECUTES : RANK_LISTED);
}

void host_names_read(const char *path, struct host_names *ret)
{
    AUTO(keylines_free) struct vec lines = { 0 };
    keylines_read(path, &lines, &(struct error){ 0 });
    EACH (struct keyline, line, &lines)
        host_names_add(ret, streq(line->value, roles[KIND_HOST]) ? KIND_HOST : KIND_SUBMIT_HOST, line->key);
}

uint32_t host_names_rank(const struct host_names *names, const char *label)
{
    return counter_get(&names->ranks, label);
}

void host_names_free(struct host_names *names)
{
    MAP_EACH (uint32_t, rank, &names->ranks)
        free(rank);
    map_free(&names->ranks);
}
