#include "host_sets.h"

#include "base/host_list.h"
#include "base/pattern.h"
#include "model/names.h"

static struct session *session;

void host_sets_open(struct session *own)
{
    session = own;
}

static bool is_one_host(const char *name)
{
    return *name != '@' && pattern_is_literal(name);
}

static int add_matching(enum kind kind, const char *pattern, struct strv *out, struct error *err)
{
    AUTO(fetched_free) struct fetched hosts = { 0 }, groups = { 0 };
    AUTO(catalog_free) struct catalog catalog = { 0 };
    if (fetch(session, kind, NULL, &hosts, err) < 0 ||
        (strchr(pattern, '@') && fetch(session, KIND_HOSTGROUP, NULL, &groups, err) < 0))
        return -EIO;
    EACH (void, group, &groups.objects)
        catalog_put(&catalog, KIND_HOSTGROUP, object_copy(&hostgroup_type, group));
    EACH (void, host, &hosts.objects)
        if (!streq(object_name(host), GLOBAL) && catalog_host_matches(&catalog, pattern, object_name(host)))
            strv_push(out, object_name(host));
    return 0;
}

/* A queue may have values for a host that it no longer has. */
static int add_instances(const char *pattern, struct strv *out, struct error *err)
{
    const char *where = strchr(pattern, '@') + 1;
    AUTO(freep) char *queue_part = xstrndup(pattern, strcspn(pattern, "@"));
    AUTO(fetched_free) struct fetched instances = { 0 }, queues = { 0 };
    if (fetch(session, KIND_QUEUE, pattern, &instances, err) < 0 ||
        fetch(session, KIND_QUEUE, queue_part, &queues, err) < 0)
        return -EIO;
    for (uint32_t i = 0; i < instances.hosts.count; i++)
        strv_push_owned(out, xasprintf("%s@%s", object_name(instances.objects.items[i]), instances.hosts.items[i]));
    EACH (struct queue, queue, &queues.objects)
        EACH (struct override, override, &queue->overrides)
            if (*override->target != '@' && host_matches(where, override->target))
                strv_push_owned(out, xasprintf("%s@%s", queue->name, override->target));
    return 0;
}

/* QUEUE@@GROUP has values of its own. */
static bool names_instances(const char *name)
{
    const char *at = strchr(name, '@');
    return at && !strchr(at + 1, '@') && !pattern_is_literal(name);
}

int host_sets_select(enum kind kind, struct strv *names, struct error *err)
{
    AUTO(strv_free) struct strv all = { 0 };
    bool any = false;
    EACH (char, name, names) {
        uint32_t count = all.count;
        if (kind == KIND_QUEUE
                ? names_instances(name) && add_instances(name, &all, err) < 0
                : kinds[kind].named_by_host && !is_one_host(name) && add_matching(kind, name, &all, err) < 0)
            return -EIO;
        any |= all.count > count;
        if (all.count == count)
            strv_push(&all, name);
    }
    if (any) /* the sets may overlap */
        pairs_fold(&all);
    strv_move(names, &all);
    return 0;
}

static int expand_one(const char *word, struct strv *out, struct error *err)
{
    uint32_t count = out->count;
    if (host_list_split(out, word, err) < 0)
        return -EINVAL;
    if (out->count == count || is_one_host(out->items[count]))
        return 0;
    while (out->count > count)
        strv_remove_at(out, out->count - 1);
    if (add_matching(KIND_HOST, word, out, err) < 0)
        return -EIO;
    if (out->count == count)
        strv_push(out, word);
    return 0;
}

int host_sets_expand(struct strv *names, struct error *err)
{
    AUTO(strv_free) struct strv all = { 0 };
    EACH (char, name, names)
        if (expand_one(name, &all, err) < 0)
            return -EINVAL;
    if (all.count > names->count)
        pairs_fold(&all);
    strv_move(names, &all);
    return 0;
}

static int expand_unless_group(const char *word, struct strv *out, struct error *err)
{
    if (*word != '@' && !pattern_is_literal(word))
        return expand_one(word, out, err);
    strv_push(out, word);
    return 0;
}

static int expand_list(char **value, struct error *err)
{
    AUTO(strv_free) struct strv words = { 0 }, hosts = { 0 };
    AUTO(buf_free) struct buf text = { 0 };
    host_list_words(&words, *value);
    EACH (char, word, &words)
        if (expand_unless_group(word, &hosts, err) < 0)
            return -EINVAL;
    strv_join(&hosts, " ", &text);
    text_replace(value, buf_text(&text));
    return 0;
}

/* What is malformed is left for the parser to refuse. */
static int expand_overrides(char **value, struct error *err)
{
    AUTO(freep) char *plain = NULL;
    AUTO(strv_free) struct strv pairs = { 0 };
    AUTO(buf_free) struct buf text = { 0 };
    bool any = false;
    if (queue_split_overrides(*value, &plain, &pairs, err) < 0)
        return 0;
    buf_puts(&text, plain);
    EACH (char, pair, &pairs) {
        AUTO(freep) char *target = pair_name(pair);
        AUTO(strv_free) struct strv hosts = { 0 };
        if (expand_unless_group(target, &hosts, err) < 0)
            return -EINVAL;
        any |= !pattern_is_literal(target);
        EACH (char, host, &hosts)
            buf_printf(&text, "%s[%s=%s]", text.size ? "," : "", host, pair_value(pair));
    }
    if (any)
        text_replace(value, buf_text(&text));
    return 0;
}

int host_sets_in_value(enum kind kind, const char *attribute, char **value, struct error *err)
{
    if (pattern_is_literal(*value) || (kind != KIND_QUEUE && kind != KIND_HOSTGROUP))
        return 0;
    if (streq(attribute, "hostlist"))
        return expand_list(value, err);
    return kind == KIND_QUEUE ? expand_overrides(value, err) : 0;
}
