/* sge_gpus: finds a host's GPUs, and prints or applies their resource map. */
#include "cards.h"
#include "client/aliases.h"
#include "client/flags.h"
#include "client/policies.h"
#include "model/edit.h"
#include "model/rsmap.h"

#include <ctype.h>

#define RESOURCE "gpu"
#define MODEL RESOURCE "_model"
#define MEMORY RESOURCE "_memory"

struct settings {
    bool apply;
    char *host, *xml;
};

static const struct flag flags[] = {
    { "-apply", NULL, flag_set, offsetof(struct settings, apply), "give the map to the host, and add its complexes" },
    { "-host", "name", flag_text, offsetof(struct settings, host), "the host for -apply, if it is not this one" },
    { "-xml", "file", flag_text, offsetof(struct settings, xml), "read a topology from lstopo, and not this host" },
};
static const struct command command = { "sge_gpus", "", flags, ARRAY_SIZE(flags), NULL };

/* One word that is safe in a map, a request and a shell: "NVIDIA H100 80GB HBM3" becomes H100_80GB_HBM3. */
static void put_word(struct buf *out, const char *key, const char *text)
{
    AUTO(freep) char *copy = xstrdup(text_or(text, ""));
    AUTO(strv_free) struct strv words = { 0 };
    for (char *at = copy; *at; at++)
        *at = isalnum((unsigned char)*at) || strchr("-.", *at) ? *at : ' ';
    strv_split(&words, copy, " ");
    if (words.count > 1 && (streq(words.items[0], "NVIDIA") || streq(words.items[0], "AMD")))
        strv_remove_at(&words, 0);
    for (uint32_t i = 0; i < words.count; i++) {
        if (i == 0)
            buf_printf(out, ",%s=", key);
        buf_printf(out, "%s%s", i ? "_" : "", words.items[i]);
    }
}

/* Files that all of NVIDIA's cards share stay outside the map, and so open to every job. */
static void put_card(struct buf *out, uint32_t number, const struct card *card)
{
    buf_printf(out, "%s" RESOURCE "%u[" RSMAP_DEVICES "=", number ? " " : "", number);
    if (card->vendor == VENDOR_NVIDIA)
        buf_printf(out, "/dev/nvidia%d:rw", card->minor);
    else
        buf_puts(out, "/dev/kfd:rw");
    EACH (char, name, &card->drm_files)
        buf_printf(out, ";/dev/dri/%s:rw", name);
    put_word(out, RSMAP_UUID, card->uuid);
    put_word(out, MODEL, card->model);
    if (card->memory_bytes >= MIB)
        buf_printf(out, "," MEMORY "=%" PRIu64 "M", card->memory_bytes / MIB);
    if (card->numa_node != UNKNOWN)
        buf_printf(out, "," RSMAP_NUMA "=%d", card->numa_node);
    buf_putc(out, ']');
}

static bool has_driver(struct card *card)
{
    if (card->vendor == VENDOR_NVIDIA && card->minor == UNKNOWN && card->nvml_index != UNKNOWN) {
        card->minor = card->nvml_index;
        fprintf(stderr, "the card at %s is taken to be /dev/nvidia%d; only its driver can tell\n", card->address,
                card->minor);
    }
    EACH (char, name, &card->drm_files)
        if (card->vendor == VENDOR_AMD && text_after(name, "renderD"))
            return true;
    return card->minor != UNKNOWN;
}

/* *map stays empty if there is no card. */
static int discover(const char *xml, struct buf *map, struct error *err)
{
    AUTO(cards_free) struct vec cards = { 0 };
    AUTO(buf_free) struct buf ids = { 0 };
    uint32_t count = 0;
    if (cards_from_hwloc(xml, &cards, err) < 0)
        return -EIO;
    if (!xml) {
        cards_from_kernel(&cards);
        if (cards_from_nvml(&cards, err) < 0)
            return -EIO;
    }
    EACH (struct card, card, &cards) {
        if (has_driver(card))
            put_card(&ids, count++, card);
        else
            fprintf(stderr, "the card at %s is left out: no driver offers it for computing\n", card->address);
    }
    if (count)
        buf_printf(map, RESOURCE "=%u(%s)", count, buf_text(&ids));
    return 0;
}

/* A complex that is there already stays as it is. */
static int add_complexes(struct session *session, const struct catalog *catalog, struct error *err)
{
    static const char *const lines[][2] = { { RESOURCE, RESOURCE " RSMAP <= YES HOST NONE 0" },
                                            { MODEL, MODEL " CSTRING == YES NO NONE 0" },
                                            { MEMORY, MEMORY " MEMORY <= YES NO 0 0" } };
    for (size_t i = 0; i < ARRAY_SIZE(lines); i++) {
        const struct centry *there = catalog_find_complex(catalog, lines[i][0]);
        if (there && (i == 0 ? there->type != TYPE_RSMAP : there->consumable != CONSUMABLE_NO))
            return error_set(err, -EEXIST, "the complex \"%s\" exists, and %s; change it with qconf -mc", there->name,
                             i == 0 ? "is no RSMAP" : "is a consumable");
    }
    for (size_t i = 0; i < ARRAY_SIZE(lines) && !session->status; i++) {
        AUTO(centry_freep) struct centry *centry = NULL;
        AUTO(object_request_clear) struct object_request request = { .kind = KIND_COMPLEX, .mode = PUT_ADD };
        if (catalog_find_complex(catalog, lines[i][0]))
            continue;
        if (centry_parse(lines[i][0], lines[i][1], &centry, err) < 0)
            return -EINVAL;
        object_pack(&centry_type, centry, &request.data);
        if (session_call(session, MSG_OBJECT_PUT, &request, NULL, NULL, err) < 0)
            return -EIO;
    }
    return 0;
}

static int apply(struct session *session, const char *name, char *map, struct error *err)
{
    AUTO(catalog_free) struct catalog catalog = { 0 };
    if (session_open(session, err) < 0)
        return -EIO;
    AUTO(freep) char *host = name ? host_find(&session->cell, name) : xstrdup(session->cell.host);
    if (catalog_fetch(session, KIND_COMPLEX, NULL, &catalog, err) < 0 ||
        catalog_fetch(session, KIND_HOST, host, &catalog, err) < 0)
        return -EIO;
    if (map_count(&catalog.objects[KIND_HOST]) == 0 || streq(host, GLOBAL))
        return error_set(err, -ENOENT, "%s is not an execution host", host);
    int rc = add_complexes(session, &catalog, err);
    const struct edit edit = { KIND_HOST, EDIT_MODIFY, host, "complex_values", map };
    return rc < 0 || session->status ? rc : session_call(session, MSG_OBJECT_EDIT, &edit, NULL, NULL, err);
}

static int run(struct session *session, const struct settings *settings, struct error *err)
{
    AUTO(buf_free) struct buf map = { 0 };
    if (settings->host && !settings->apply)
        return error_set(err, -EINVAL, "-host needs -apply");
    if (discover(settings->xml, &map, err) < 0)
        return -EIO;
    if (settings->apply)
        return map.size ? apply(session, settings->host, map.data, err)
                        : error_set(err, -ENODEV, "no GPU was found, so nothing is changed");
    if (map.size)
        puts(map.data);
    else
        advise("No GPU was found.");
    return 0;
}

int main(UNUSED int argc, char **argv)
{
    struct session session = { .fd = -1 };
    struct settings settings = { 0 };
    struct error err;
    int rc = flags_parse(&command, argv + 1, &settings, &err) < 0 ? -EINVAL : run(&session, &settings, &err);
    free(settings.host);
    free(settings.xml);
    return command_finish(&session, rc, &err);
}
