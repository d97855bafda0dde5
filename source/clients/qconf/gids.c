/* Keeping this cluster's gid_range apart from that of the cluster whose folder is loaded. An execution daemon kills
 * every process that has the group of a job of its own, and a host may run both daemons for a while. */
#include "base/range.h"
#include "folder.h"

#include <grp.h>

#define KEY "gid_range"
#define FIRST_GID 20000U
#define STEP 1000U
#define MOST_GIDS 10000U
/* For nobody, systemd's passing users and Debian's own. */
#define RESERVED ((struct range){ 60000, 65535, 1 })

static void add_ranges(const char *text, struct ranges *out)
{
    AUTO(ranges_free) struct ranges ranges = { 0 };
    if (text)
        ranges_parse(text, RANGE_TASKS, &ranges, &(struct error){ 0 }); /* "none" has none */
    for (uint32_t i = 0; i < ranges.count; i++)
        ranges_push(out, ranges.items[i]);
}

/* NULL for a host that takes the global one. */
static const char *range_of(const struct config_text *config)
{
    const char *text = config ? pairs_get(&config->entries, KEY) : NULL;
    return !text && config && streq(config->name, GLOBAL) ? object_field(&config_type, KEY)->initial : text;
}

static void add_all_ranges(const struct catalog *catalog, struct ranges *out)
{
    MAP_EACH (const struct config_text, config, &catalog->objects[KIND_CONFIG])
        add_ranges(range_of(config), out);
}

static bool meets(struct range range, const struct ranges *others)
{
    for (const struct range *other = others->items; other < others->items + others->count; other++)
        if (range.first <= other->last && other->first <= range.last)
            return true;
    return false;
}

/* How many ids the text has, if any of them is among the others; and else 0. */
static uint32_t size_if_meets(const char *text, const struct ranges *others)
{
    AUTO(ranges_free) struct ranges ranges = { 0 };
    uint32_t size = 0;
    bool met = false;
    add_ranges(text, &ranges);
    for (uint32_t i = 0; i < ranges.count; i++) {
        size = MIN(size + range_size(ranges.items[i]), MOST_GIDS);
        met |= meets(ranges.items[i], others);
    }
    return met ? size : 0;
}

/* Each is asked for, since a directory service may refuse to list them. */
static bool has_group(struct range range)
{
    for (uint32_t gid = range.first; gid <= range.last; gid++)
        if (getgrgid(gid))
            return true;
    return false;
}

/* NULL if there is none. */
static char *take_unused(uint32_t size, struct ranges *taken)
{
    for (uint32_t first = FIRST_GID; first < RANGE_MAX - MOST_GIDS; first += STEP) {
        struct range range = { first, first + size - 1, 1 };
        if (!meets(range, taken) && !has_group(range)) {
            ranges_push(taken, range);
            return xasprintf("%u-%u", range.first, range.last);
        }
    }
    return NULL;
}

/* Hosts that the folder has no configuration for may have one here. */
static void want_colliding_hosts(struct folder *folder, const struct catalog *present, const struct ranges *old,
                                 bool deleting)
{
    MAP_EACH (const struct config_text, own, &present->objects[KIND_CONFIG])
        if (!deleting && !catalog_find(&folder->wanted, KIND_CONFIG, own->name) && size_if_meets(range_of(own), old))
            catalog_put(&folder->wanted, KIND_CONFIG, object_copy(&config_text_type, own));
}

void folder_avoid_old_gids(struct folder *folder, const struct catalog *present, bool deleting)
{
    AUTO(ranges_free) struct ranges old = { 0 }, taken = { 0 };
    AUTO(strv_free) struct strv successors = { 0 }; /* old=new: hosts that had one range get one again */
    add_all_ranges(&folder->wanted, &old);
    add_all_ranges(&folder->wanted, &taken);
    add_all_ranges(present, &taken);
    ranges_push(&taken, RESERVED);
    want_colliding_hosts(folder, present, &old, deleting);
    MAP_EACH (struct config_text, wanted, &folder->wanted.objects[KIND_CONFIG]) {
        AUTO(freep) char *theirs = xstrdup(range_of(wanted));
        const char *ours = range_of(catalog_find(present, KIND_CONFIG, wanted->name));
        uint32_t size = size_if_meets(theirs, &old);
        if (size && ours && !size_if_meets(ours, &old) && !strcaseeq(ours, "none")) {
            pairs_set(&wanted->entries, KEY, ours);
        } else if (size) {
            AUTO(freep) char *unused =
                pairs_get(&successors, theirs) ? xstrdup(pairs_get(&successors, theirs)) : take_unused(size, &taken);
            if (!unused) {
                folder_complain(folder, wanted->name, &(struct error){ .text = "the old " KEY " leaves no group ids" });
                continue;
            }
            pairs_set(&successors, theirs, unused);
            pairs_set(&wanted->entries, KEY, unused);
            printf("leave the " KEY " %s of \"%s\" to the old cluster, and use %s\n", theirs, wanted->name, unused);
        }
    }
}
