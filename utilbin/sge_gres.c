/* sge_gres: the hosts' resource maps as general resources, such as gpu:k80:4. */
#include "client/flags.h"
#include "client/policies.h"
#include "model/rsmap.h"

struct settings {
    bool total;
    struct strv names;
};

static int add_name(const char *word, void *settings, UNUSED struct error *err)
{
    strv_push(&((struct settings *)settings)->names, word);
    return 0;
}

static const struct flag flags[] = {
    { "-total", NULL, flag_set, offsetof(struct settings, total), "count over the cluster, and not for one host" },
};
static const struct command command = { "sge_gres", "[resource ...]", flags, ARRAY_SIZE(flags), add_name };

/* Appends NAME[:MODEL] for each id of the host's maps, and for each repeat of one. */
static int list_kinds(const struct catalog *catalog, const struct host *host, const struct strv *names,
                      struct strv *out, struct error *err)
{
    EACH (char, pair, &host->complex_values) {
        AUTO(rsmap_free) struct vec ids = { 0 };
        AUTO(freep) char *name = pair_name(pair);
        const struct centry *centry = catalog_find_complex(catalog, name);
        if (!centry || centry->type != TYPE_RSMAP || (names->count && !strv_contains(names, centry->name)))
            continue;
        AUTO(freep) char *property = xasprintf("%s_model", centry->name);
        if (rsmap_parse(name, pair_value(pair), &ids, err) < 0)
            return -EINVAL;
        EACH (struct rsmap_id, id, &ids) {
            const char *model =
                text_or(pairs_get(&id->properties, property), pairs_get(&host->complex_values, property));
            for (uint32_t i = 0; i < id->count; i++)
                strv_push_owned(out, xasprintf("%s%s%s", centry->name, model ? ":" : "", text_or(model, "")));
        }
    }
    return 0;
}

static int compare_texts(const void *a, const void *b)
{
    return strverscmp(*(char *const *)a, *(char *const *)b);
}

static void sort(struct strv *texts)
{
    if (texts->count)
        qsort(texts->items, texts->count, sizeof *texts->items, compare_texts);
}

/* Empties `list` into one line for each kind. */
static void count_kinds(struct strv *list, struct strv *lines)
{
    sort(list);
    for (uint32_t first = 0, end = 1; end <= list->count; end++) {
        if (end < list->count && streq(list->items[first], list->items[end]))
            continue;
        AUTO(freep) char *line = xasprintf("%s:%u", list->items[first], end - first);
        strv_add(lines, line);
        first = end;
    }
    strv_move(list, &(struct strv){ 0 });
}

static int show(struct session *session, const struct settings *settings, struct error *err)
{
    AUTO(catalog_free) struct catalog catalog = { 0 };
    AUTO(strv_free) struct strv list = { 0 }, lines = { 0 };
    if (session_open(session, err) < 0 || catalog_fetch(session, KIND_COMPLEX, NULL, &catalog, err) < 0 ||
        catalog_fetch(session, KIND_HOST, NULL, &catalog, err) < 0)
        return -EIO;
    EACH (char, name, &settings->names) {
        const struct centry *centry = catalog_find(&catalog, KIND_COMPLEX, name);
        if (!centry || centry->type != TYPE_RSMAP)
            return error_set(err, -ENOENT, "\"%s\" is not the name of an RSMAP complex", name);
    }
    MAP_EACH (const struct host, host, &catalog.objects[KIND_HOST]) {
        if (!streq(host->name, GLOBAL) && list_kinds(&catalog, host, &settings->names, &list, err) < 0)
            return -EINVAL;
        if (!settings->total)
            count_kinds(&list, &lines);
    }
    count_kinds(&list, &lines);
    sort(&lines);
    EACH (char, line, &lines)
        puts(line);
    return 0;
}

int main(UNUSED int argc, char **argv)
{
    struct session session = { .fd = -1 };
    struct settings settings = { 0 };
    struct error err;
    int rc = flags_parse(&command, argv + 1, &settings, &err) < 0 ? -EINVAL : show(&session, &settings, &err);
    strv_free(&settings.names);
    return command_finish(&session, rc, &err);
}
