/* What a run's grants from resource maps mean on this host: variables that name them, and the devices that it may
 * open. */
#include "model/devices.h"
#include "base/file.h"
#include "execd.h"
#include "model/rsmap.h"

#include <fts.h>
#include <sys/sysmacros.h>

#define NVIDIA_PREFIX "/dev/nvidia"

static bool is_here(const struct launch *launch, const struct map_grant *grant)
{
    return grant->global || streq(grant->host, launch->host);
}

static const char *devices_of(const struct map_grant *grant)
{
    return text_or(pairs_get(&grant->properties, RSMAP_DEVICES), "");
}

/* A device under whatever name; 0 for anything else. */
static dev_t character_device(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISCHR(status.st_mode) ? status.st_rdev : 0;
}

/* The mode that the list gives the device, or NULL. */
static const char *mode_in(const struct strv *devices, const char *path)
{
    struct stat wanted, listed;
    EACH (char, entry, stat(path, &wanted) == 0 ? devices : &(struct strv){ 0 }) {
        AUTO(freep) char *name = pair_name(entry);
        if (stat(name, &listed) == 0 && listed.st_rdev == wanted.st_rdev &&
            !((listed.st_mode ^ wanted.st_mode) & S_IFMT))
            return pair_value(entry);
    }
    return NULL;
}

static void allow_siblings(const struct strv *mapped, const struct ids *majors, bool any_block, struct strv *allowed)
{
    FTS *walk = fts_open((char *[]){ "/dev", NULL }, FTS_PHYSICAL | FTS_XDEV | FTS_NOCHDIR, NULL);
    for (const FTSENT *entry; walk && (entry = fts_read(walk));) {
        mode_t type = entry->fts_info == FTS_DEFAULT ? entry->fts_statp->st_mode & S_IFMT : 0;
        bool concerned = type == S_IFBLK && any_block;
        for (uint32_t i = 0; type == S_IFCHR && i < majors->count; i++)
            concerned |= majors->items[i] == major(entry->fts_statp->st_rdev);
        if (concerned && !strpbrk(entry->fts_path, BLANKS "=") && !mode_in(mapped, entry->fts_path))
            pairs_set(allowed, entry->fts_path, "rw");
    }
    if (walk)
        fts_close(walk);
}

/* systemd knows only lists of what is allowed. So all else is listed: by its driver's number, and file by file for the
 * drivers of mapped devices. The dynamic numbers are for drivers that load while the job runs, as nvidia-uvm does. */
static void allow_unmapped(const struct strv *mapped, struct strv *allowed)
{
    static const struct range dynamic[] = { { 234, 254, 1 }, { 496, 511, 1 } };
    AUTO(ids_free) struct ids taken = { 0 }, others = { 0 };
    AUTO(buf_free) struct buf drivers = { 0 };
    bool any_block = false;
    struct stat status;
    EACH (char, entry, mapped) {
        AUTO(freep) char *path = pair_name(entry);
        any_block |= stat(path, &status) == 0 && S_ISBLK(status.st_mode);
        if (character_device(path))
            ids_add(&taken, major(character_device(path)));
    }
    file_read(AT_FDCWD, "/proc/devices", MIB, &drivers); /* without it the fence is only narrower */
    for (const char *line = strchr(buf_text(&drivers), '\n'); line && line[1] != '\n'; line = strchr(line + 1, '\n'))
        ids_add(&others, (uint32_t)strtoul(line, NULL, 10));
    for (size_t i = 0; i < ARRAY_SIZE(dynamic); i++)
        for (uint32_t number = dynamic[i].first; number <= dynamic[i].last; number++)
            ids_add(&others, number);
    for (uint32_t i = 0; i < taken.count; i++)
        ids_remove(&others, taken.items[i]);
    for (uint32_t i = 0; i < others.count; i++)
        strv_push_owned(allowed, xasprintf("char-%u=rw", others.items[i]));
    if (!any_block)
        strv_push(allowed, "block-*=rw");
    allow_siblings(mapped, &taken, any_block, allowed);
}

/* Links are followed here, once, so that a user cannot turn one elsewhere after it is checked. */
static void narrow(const struct strv *wished, const struct strv *mapped, const struct strv *granted,
                   struct strv *allowed)
{
    EACH (char, entry, wished) {
        AUTO(freep) char *name = pair_name(entry), *path = realpath(name, NULL);
        struct stat status;
        if (!path || lstat(path, &status) < 0 || !(S_ISCHR(status.st_mode) || S_ISBLK(status.st_mode)) ||
            !text_after(path, "/dev/"))
            continue;
        const char *wish = pair_value(entry),
                   *most = mode_in(mapped, path) ? text_or(mode_in(granted, path), "") : "rw";
        const char *mode = streq(most, "rw") ? wish : streq(wish, "rw") || streq(wish, most) ? most : "";
        if (*mode)
            pairs_set(allowed, path, mode);
    }
}

int devices_fence(const struct job_spec *spec, struct launch *launch, struct error *err)
{
    const struct strv *mapped = &launch->order.mapped_devices;
    AUTO(strv_free) struct strv wished = { 0 }, granted = { 0 };
    if (devices_parse(text_or(pairs_get(&spec->variables, DEVICES_VARIABLE), ""), &wished, err) < 0)
        return -EINVAL;
    EACH (struct map_grant, grant, &launch->order.map_grants)
        if (is_here(launch, grant) && devices_parse(devices_of(grant), &granted, err) < 0)
            return -EINVAL;
    launch->fenced = wished.count || mapped->count;
    if (wished.count) {
        narrow(&wished, mapped, &granted, &launch->devices);
    } else if (mapped->count && launch->slice) {
        strv_extend(&launch->devices, &granted);
        allow_unmapped(mapped, &launch->devices);
    }
    return 0;
}

static const char *visibility_variable(const struct map_grant *grant)
{
    const char *devices = devices_of(grant), *uuid = text_or(pairs_get(&grant->properties, RSMAP_UUID), "");
    if (strstr(devices, "/dev/kfd") || (strstr(devices, "/dev/dri/") && !strstr(devices, NVIDIA_PREFIX)))
        return "ROCR_VISIBLE_DEVICES";
    return strstr(devices, NVIDIA_PREFIX) || text_after(uuid, "GPU-") || text_after(uuid, "MIG-") ||
                   strcasestr(grant->resource, "gpu")
               ? "CUDA_VISIBLE_DEVICES"
               : NULL;
}

/* Behind a fence the driver counts only the cards that can be opened. Without one, a card goes by the number of its
 * device file, or else by that at the end of its id. */
static char *card_name(const struct map_grant *grant, bool fenced, uint32_t cards_before)
{
    const char *digits = grant->id + strlen(grant->id);
    if (pairs_get(&grant->properties, RSMAP_UUID))
        return xstrdup(pairs_get(&grant->properties, RSMAP_UUID));
    if (fenced && *devices_of(grant))
        return xasprintf("%u", cards_before);
    for (const char *at = devices_of(grant); (at = strstr(at, NVIDIA_PREFIX));)
        if (strspn(at += strlen(NVIDIA_PREFIX), DIGITS))
            return xstrndup(at, strspn(at, DIGITS));
    while (digits > grant->id && strchr(DIGITS, digits[-1]))
        digits--;
    return xstrdup(*digits && !text_after(grant->id, "GPU-") && !text_after(grant->id, "MIG-") ? digits : grant->id);
}

static void append_to(struct strv *variables, const char *name, const char *separator, const char *word)
{
    const char *before = text_or(pairs_get(variables, name), "");
    AUTO(freep) char *value = xasprintf("%s%s%s", before, *before ? separator : "", word);
    pairs_set(variables, name, value);
}

void devices_announce(struct launch *launch, bool fenced)
{
    AUTO(strv_free) struct strv cards = { 0 };
    EACH (char, entry, &launch->order.mapped_devices) /* a job that was granted no card sees none */
        if (text_after(entry, NVIDIA_PREFIX) || text_after(entry, "/dev/kfd"))
            pairs_set(&launch->variables,
                      text_after(entry, NVIDIA_PREFIX) ? "CUDA_VISIBLE_DEVICES" : "ROCR_VISIBLE_DEVICES", "");
    EACH (struct map_grant, grant, &launch->order.map_grants) {
        AUTO(freep) char *name = xasprintf("SGE_HGR_%s", grant->resource),
                         *card = card_name(grant, fenced, cards.count),
                         *identity = xasprintf("%s %s", grant->resource, grant->id);
        if (!is_here(launch, grant))
            continue;
        append_to(&launch->variables, name, " ", grant->id);
        if (visibility_variable(grant) && strv_add(&cards, identity))
            append_to(&launch->variables, visibility_variable(grant), ",", card);
    }
}
