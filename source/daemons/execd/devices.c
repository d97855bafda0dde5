#include "devices.h"

#include "base/file.h"
#include "base/map.h"
#include "base/number.h"
#include "base/text.h"
#include "model/card.h"
#include "model/devices.h"
#include "model/rsmap.h"

#include <fts.h>
#include <sys/sysmacros.h>

#define NVIDIA_MAJOR 195
#define NVIDIA_MODESET NVIDIA_PREFIX "-modeset"
#define NVIDIA_MODESET_MINOR 254
#define DRM_MAJOR 226
#define INFINIBAND_MAJOR 231

static bool is_here(const struct launch *launch, const struct map_grant *grant)
{
    return grant->global || streq(grant->host, launch->host);
}

static const char *devices_of(const struct map_grant *grant)
{
    return text_or(pairs_get(&grant->properties, RSMAP_DEVICES), "");
}

/* The numbers that a card's file will have. It may not be made until the card's first use. 0 for other files. */
static dev_t numbers_by_name(const char *path)
{
    const char *drm = text_after(path, DRM_PREFIX);
    uint32_t minor;
    if (card_number_of_file(path, &minor))
        return makedev(NVIDIA_MAJOR, minor);
    if (streq(path, NVIDIA_CONTROL) || streq(path, NVIDIA_MODESET))
        return makedev(NVIDIA_MAJOR, streq(path, NVIDIA_CONTROL) ? NVIDIA_CONTROL_MINOR : NVIDIA_MODESET_MINOR);
    if (drm && parse_u32(text_or(text_after(drm, "renderD"), text_or(text_after(drm, "card"), "")), &minor))
        return makedev(DRM_MAJOR, minor);
    return 0;
}

/* The driver of a character device, or 0. A card whose file appears later must not be open to all from then on. */
static uint32_t major_of(const char *path)
{
    struct stat status;
    if (stat(path, &status) == 0)
        return S_ISCHR(status.st_mode) ? major(status.st_rdev) : 0;
    return text_after(path, NVIDIA_PREFIX) ? NVIDIA_MAJOR : text_after(path, DRM_PREFIX) ? DRM_MAJOR : 0;
}

/* A driver's helper makes its files from within the job, which needs the mode `m`. systemd passes over a file that is
 * absent, and takes its numbers. */
static void allow_file(const char *path, const char *mode, struct strv *allowed)
{
    dev_t numbers = access(path, F_OK) < 0 ? numbers_by_name(path) : 0;
    strv_push_owned(allowed, xasprintf("%s=%sm", path, mode));
    if (numbers)
        strv_push_owned(allowed, xasprintf("/dev/char/%u:%u=%sm", major(numbers), minor(numbers), mode));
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
            allow_file(entry->fts_path, "rw", allowed);
    }
    if (walk)
        fts_close(walk);
}

/* systemd 239 knows drivers only by their names, and later ones by their numbers too. Only a number can allow a driver
 * that loads while the job runs: one of these, or one that gets a dynamic number, as nvidia-uvm does. */
static void allow_drivers(const struct ids *taken, struct strv *allowed)
{
    static const struct range late[] = { { NVIDIA_MAJOR, NVIDIA_MAJOR, 1 },
                                         { DRM_MAJOR, DRM_MAJOR, 1 },
                                         { INFINIBAND_MAJOR, INFINIBAND_MAJOR, 1 },
                                         { 234, 254, 1 },
                                         { 496, 511, 1 } };
    AUTO(buf_free) struct buf text = { 0 };
    AUTO(strv_free) struct strv names = { 0 }, taken_names = { 0 };
    AUTO(ids_free) struct ids numbers = { 0 };
    char name[64];
    file_read(AT_FDCWD, "/proc/devices", MIB, &text); /* without it the fence is only narrower */
    for (char *line = strchr(buf_text(&text), '\n'); line && line[1] != '\n'; line = strchr(line + 1, '\n')) {
        uint32_t number = (uint32_t)strtoul(line, &line, 10);
        if (sscanf(line, "%63s", name) == 1)
            strv_add(ids_contain(taken, number) ? &taken_names : &names, name);
        ids_add(&numbers, number);
    }
    strv_add(&names, "nvidia-uvm"); /* the shepherd may yet load it */
    for (size_t i = 0; i < ARRAY_SIZE(late); i++)
        for (uint32_t number = late[i].first; number <= late[i].last; number++)
            ids_add(&numbers, number);
    EACH (char, driver, &names)
        if (!strv_contains(&taken_names, driver) && !strpbrk(driver, "=*?["))
            strv_push_owned(allowed, xasprintf("char-%s=rwm", driver));
    for (uint32_t i = 0; i < numbers.count; i++)
        if (!ids_contain(taken, numbers.items[i]))
            strv_push_owned(allowed, xasprintf("char-%u=rwm", numbers.items[i]));
}

/* systemd knows only lists of what is allowed. So all else is listed: by its driver, and file by file for the drivers
 * of mapped devices. */
static void allow_unmapped(const struct strv *mapped, struct strv *allowed)
{
    static const char *const common[] = { NVIDIA_CONTROL, NVIDIA_MODESET };
    AUTO(ids_free) struct ids taken = { 0 };
    bool any_block = false;
    struct stat status;
    EACH (char, entry, mapped) {
        AUTO(freep) char *path = pair_name(entry);
        any_block |= stat(path, &status) == 0 && S_ISBLK(status.st_mode);
        if (major_of(path))
            ids_add(&taken, major_of(path));
    }
    allow_drivers(&taken, allowed);
    if (!any_block)
        strv_push(allowed, "block-*=rwm");
    allow_siblings(mapped, &taken, any_block, allowed);
    for (size_t i = 0; i < ARRAY_SIZE(common); i++)
        if (ids_contain(&taken, NVIDIA_MAJOR) && access(common[i], F_OK) < 0 && !pairs_get(mapped, common[i]))
            allow_file(common[i], "rw", allowed);
}

/* Whether the path is a device's, and only root can make it another's. It is checked from the top down. */
static bool is_settled_device(const char *path)
{
    struct stat status;
    for (const char *slash = path; (slash = strchr(slash + 1, '/'));) {
        AUTO(freep) char *directory = xstrndup(path, (size_t)(slash - path));
        if (lstat(directory, &status) < 0 || !S_ISDIR(status.st_mode) || status.st_uid != 0 ||
            (status.st_mode & (S_IWGRP | S_IWOTH)))
            return false;
    }
    return text_after(path, "/dev/") && lstat(path, &status) == 0 &&
           (S_ISCHR(status.st_mode) || S_ISBLK(status.st_mode));
}

/* Links are followed here, once, so that a user cannot turn one elsewhere after it is checked. */
static void narrow(const struct strv *wished, const struct strv *mapped, const struct strv *granted,
                   struct strv *allowed)
{
    EACH (char, entry, wished) {
        AUTO(freep) char *name = pair_name(entry), *path = realpath(name, NULL);
        if (!path || !is_settled_device(path))
            continue;
        const char *wish = pair_value(entry),
                   *most = mode_in(mapped, path) ? text_or(mode_in(granted, path), "") : "rw";
        const char *mode = streq(most, "rw") ? wish : streq(wish, "rw") || streq(wish, most) ? most : "";
        if (*mode)
            pairs_set(allowed, path, mode);
    }
}

static int list_granted(const struct launch *launch, struct strv *out, struct error *err)
{
    EACH (struct map_grant, grant, &launch->order.map_grants)
        if (is_here(launch, grant) && devices_parse(devices_of(grant), out, err) < 0)
            return -EINVAL;
    return 0;
}

int devices_fence(const struct job_spec *spec, struct launch *launch, struct error *err)
{
    const struct strv *mapped = &launch->order.mapped_devices;
    AUTO(strv_free) struct strv wished = { 0 }, granted = { 0 };
    if (devices_parse(text_or(pairs_get(&spec->variables, DEVICES_VARIABLE), ""), &wished, err) < 0)
        return -EINVAL;
    if (list_granted(launch, &granted, err) < 0)
        return -ENODEV;
    launch->fenced = wished.count || mapped->count;
    if (wished.count) {
        narrow(&wished, mapped, &granted, &launch->devices);
    } else if (mapped->count && launch->slice) {
        EACH (char, entry, &granted) {
            AUTO(freep) char *path = pair_name(entry);
            allow_file(path, pair_value(entry), &launch->devices);
        }
        allow_unmapped(mapped, &launch->devices);
    }
    return 0;
}

/* Without a UUID, a card goes by the number of its device file, or else by that at the end of its id. A driver counts
 * only the cards that can be opened, so those that are `hidden` behind a fence shift the numbers. */
static char *card_name(const struct card *card, bool has_files, const struct strv *hidden, uint32_t cards_before)
{
    uint32_t other, shift = 0;
    if (card->uuid)
        return xstrdup(card->uuid);
    if (card->devices.count && card->has_number) {
        EACH (char, path, hidden)
            shift += card_number_of_file(path, &other) && other < card->number;
        return xasprintf("%u", card->number - MIN(card->number, shift));
    }
    if (hidden->count && has_files)
        return xasprintf("%u", cards_before);
    return xstrdup(*card->digits ? card->digits : card->id);
}

static void announce_cards(struct launch *launch, const char *variable, const struct strv *hidden)
{
    AUTO(strv_free) struct strv seen = { 0 }, names = { 0 };
    AUTO(buf_free) struct buf text = { 0 };
    EACH (struct map_grant, grant, &launch->order.map_grants) {
        AUTO(card_clear) struct card card = card_of(grant->resource, grant->global, grant->id, &grant->properties);
        if (!is_here(launch, grant) || !streq(card.variable, variable) ||
            !strv_add(&seen, text_or(card.uuid, *devices_of(grant) ? devices_of(grant) : grant->id)))
            continue;
        AUTO(freep) char *name = card_name(&card, *devices_of(grant), hidden, names.count);
        strv_add(&names, name);
        if (!card.uuid && streq(variable, CUDA_VARIABLE)) /* CUDA would count from the fastest card */
            pairs_set(&launch->variables, "CUDA_DEVICE_ORDER", "PCI_BUS_ID");
    }
    strv_join(&names, ",", &text);
    if (names.count)
        pairs_set(&launch->variables, variable, buf_text(&text));
}

static void announce_ids(struct launch *launch)
{
    AUTO(map_free) struct map lists = { 0 };
    EACH (struct map_grant, grant, &launch->order.map_grants) {
        struct buf *list = map_get(&lists, grant->resource);
        if (!is_here(launch, grant))
            continue;
        if (!list)
            map_put(&lists, grant->resource, list = xcalloc(1, sizeof *list));
        if (list->size)
            buf_printf(list, " %s", grant->id);
        else
            buf_printf(list, "SGE_HGR_%s=%s", grant->resource, grant->id);
    }
    MAP_EACH (struct buf, list, &lists) {
        strv_push_owned(&launch->variables, buf_take(list));
        free(list);
    }
}

void devices_announce(struct launch *launch, bool fenced)
{
    AUTO(strv_free) struct strv granted = { 0 }, hidden = { 0 };
    list_granted(launch, &granted, &(struct error){ 0 }); /* devices_fence() has checked them */
    EACH (char, entry, &launch->order.mapped_devices) {
        AUTO(freep) char *path = pair_name(entry);
        if (fenced && !pairs_get(&granted, path))
            strv_push(&hidden, path);
    }
    strv_extend(&launch->variables, &launch->order.variables);
    announce_ids(launch);
    announce_cards(launch, CUDA_VARIABLE, &hidden);
    announce_cards(launch, ROCR_VARIABLE, &hidden);
    if (streq(pairs_get(&launch->variables, ROCR_VARIABLE), "") && !pairs_get(&launch->variables, CUDA_VARIABLE))
        pairs_set(&launch->variables, CUDA_VARIABLE, ""); /* HIP reads it too, so only a job without any card gets it */
}
