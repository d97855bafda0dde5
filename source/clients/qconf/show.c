/* qconf's show options. */
#include "client/status.h"
#include "host_sets.h"
#include "model/keyfile.h"
#include "qconf.h"

#define BULK_SEPARATOR "================================================================================\n"

/* An instance has its host in the place of the host list. */
static void format_instance(const struct call *call, const struct queue *values, const char *host, struct buf *out)
{
    AUTO(strv_free) struct strv pairs = { 0 };
    object_describe(&queue_type, values, &pairs);
    free(pairs.items[1]);
    pairs.items[1] = xasprintf("hostname=%s", host);
    pairs_to_text(call, values, &pairs, out);
}

/* An execution host also shows what it reports. */
static int format_host(const struct call *call, const struct host *host, struct buf *out, struct error *err)
{
    AUTO(query_clear) struct query query = { .parts = QUERY_HOSTS };
    AUTO(status_free) struct status status = { 0 };
    AUTO(strv_free) struct strv own = { 0 }, pairs = { 0 };
    AUTO(buf_free) struct buf load = { 0 };
    strv_push(&query.hosts, host->name);
    if (streq(host->name, "template"))
        text_replace(&query.hosts.items[0], GLOBAL);
    if (status_fetch(call->session, &query, &status, err) < 0)
        return -EIO;
    const struct strv *values = &((struct host_row *)status.hosts.items[status.hosts.count - 1])->load;
    strv_join(values, ",", &load);
    object_describe(&host_type, host, &own);
    EACH (char, pair, &own) {
        strv_push(&pairs, pair);
        if (text_after(pair, "complex_values=")) {
            pairs_set(&pairs, "load_values", load.size ? load.data : "NONE");
            pairs_set(&pairs, "processors", text_or(pairs_get(values, "num_proc"), "0"));
        }
    }
    pairs_to_text(call, host, &pairs, out);
    return 0;
}

/* `host` is that of a queue instance, or NULL. */
static int format_object(const struct call *call, void *object, const char *host, struct buf *out, struct error *err)
{
    object_apply_value_form(call, object);
    if (call->json) {
        object_to_json(call, object, host);
    } else if (host) {
        format_instance(call, object, host, out);
    } else if (call->kind == KIND_HOST) {
        return format_host(call, object, out, err);
    } else if (call->kind == KIND_CONFIG) {
        buf_printf(out, "#%s:\n", object_name(object));
        object_to_text(call, object, out);
        buf_putc(out, '\n');
    } else {
        object_to_text(call, object, out);
    }
    return 0;
}

static int show_one(const struct call *call, const char *name, bool first, struct error *err)
{
    AUTO(fetched_free) struct fetched found = { 0 };
    AUTO(buf_free) struct buf out = { 0 };
    if (call->kind == KIND_HOST && streq(name, "template")) { /* what scripts start a new host from */
        found.kind = KIND_HOST;
        vec_push(&found.objects, object_new(&host_type));
    } else if (fetch_existing(call->session, call->kind, name, &found, err) < 0) {
        return -ENOENT;
    }
    for (uint32_t i = 0; i < found.objects.count; i++) {
        if (!call->json && call->kind != KIND_CONFIG && (!first || i))
            buf_putc(&out, '\n');
        if (format_object(call, found.objects.items[i], i < found.hosts.count ? found.hosts.items[i] : NULL, &out,
                          err) < 0)
            return -EIO;
    }
    status_flush(&out, true);
    return 0;
}

int show_objects(const struct call *call, struct error *err)
{
    AUTO(strv_free) struct strv names = call_names(call, 0);
    if (call->kind != KIND_QUEUE && host_sets_select(call->kind, &names, err) < 0)
        return -EIO;
    if (names.count == 0 && call->kind == KIND_QUEUE) {
        AUTO(queue_freep) struct queue *template = object_new(&queue_type);
        AUTO(buf_free) struct buf out = { 0 };
        if (fill_queue_template(call->session, template, err) < 0)
            return -EIO;
        object_apply_value_form(call, template);
        if (call->json)
            object_to_json(call, template, NULL);
        else
            object_to_text(call, template, &out);
        status_flush(&out, true);
    } else if (names.count == 0) {
        strv_push(&names, call->kind == KIND_CONFIG ? GLOBAL : SCHED_CONFIG_NAME);
    }
    for (uint32_t i = 0; i < names.count; i++)
        if (show_one(call, names.items[i], i == 0, err) < 0)
            return -ENOENT;
    return 0;
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(object_name(*(void *const *)a), object_name(*(void *const *)b));
}

static int refuse_empty_list(enum kind kind, struct error *err)
{
    static const char *const nouns[KIND_COUNT] = {
        [KIND_QUEUE] = "cqueue list",
        [KIND_HOST] = "execution host",
        [KIND_HOSTGROUP] = "host group list",
        [KIND_USERSET] = "userset list",
        [KIND_PROJECT] = "project list",
        [KIND_USER] = "user list",
        [KIND_CONFIG] = "config",
        [KIND_CHECKPOINT] = "ckpt interface definition",
        [KIND_QUOTA] = "resource quota set list",
    };
    return error_set(err, -ENOENT, "no %s defined", text_or(nouns[kind], kinds[kind].noun));
}

/* Univa's bulk listing. */
int show_all(const struct call *call, struct error *err)
{
    AUTO(fetched_free) struct fetched all = { 0 };
    AUTO(buf_free) struct buf out = { 0 };
    if (fetch(call->session, call->kind, NULL, &all, err) < 0)
        return -EIO;
    EACH (void, object, &all.objects) {
        buf_puts(&out, call->json || object == all.objects.items[0] ? "" : BULK_SEPARATOR);
        if (format_object(call, object, NULL, &out, err) < 0)
            return -EIO;
    }
    status_flush(&out, true);
    return all.objects.count || call->json ? 0 : refuse_empty_list(call->kind, err);
}

int show_names(const struct call *call, struct error *err)
{
    AUTO(fetched_free) struct fetched all = { 0 };
    bool any = call->json != NULL;
    if (fetch(call->session, call->kind, NULL, &all, err) < 0)
        return -EIO;
    vec_sort(&all.objects, compare_names);
    EACH (void, object, &all.objects) {
        if (!kinds[call->kind].named_by_host || !streq(object_name(object), GLOBAL)) {
            show_name(call, object_name(object));
            any = true;
        }
    }
    return any ? 0 : refuse_empty_list(call->kind, err);
}

struct seen {
    struct map groups, hosts;
};

/* Prints the tree; or, if `seen` is given, each of its leaves once. */
static int walk_group(const struct call *call, const char *name, int depth, struct seen *seen, struct error *err)
{
    AUTO(fetched_free) struct fetched found = { 0 };
    bool is_group = depth == 0 || *name == '@';
    if (is_group && seen && map_put(&seen->groups, name, seen))
        return 0;
    if (is_group && fetch_existing(call->session, KIND_HOSTGROUP, name, &found, err) < 0)
        return -ENOENT;
    if (call->json && !seen && is_group)
        object_to_json(call, found.objects.items[0], NULL);
    else if (call->json && seen && !is_group && !map_put(&seen->hosts, name, seen))
        show_name(call, name);
    else if (!call->json && !seen)
        printf("%*s%s\n", 3 * depth, "", name);
    else if (!call->json && !is_group && !map_put(&seen->hosts, name, seen))
        printf("%s%s", map_count(&seen->hosts) > 1 ? " " : "", name);
    EACH (struct hostgroup, group, &found.objects)
        EACH (char, member, &group->members)
            if (walk_group(call, member, depth + 1, seen, err) < 0)
                return -ENOENT;
    return 0;
}

int show_group_tree(const struct call *call, struct error *err)
{
    return walk_group(call, call->arguments[0], 0, NULL, err);
}

int show_group_hosts(const struct call *call, struct error *err)
{
    struct seen seen = { 0 };
    int rc = walk_group(call, call->arguments[0], 0, &seen, err);
    if (rc == 0 && !call->json)
        putchar('\n');
    map_free(&seen.groups);
    map_free(&seen.hosts);
    return rc;
}
