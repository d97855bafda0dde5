/* qconf -sobjl and -sds: finding objects by their values. */
#include "base/map.h"
#include "base/pattern.h"
#include "qconf.h"

static bool has_value(const struct object_type *type, const void *object, const char *attributes, const char *pattern)
{
    AUTO(strv_free) struct strv pairs = { 0 }, names = { 0 };
    object_describe(type, object, &pairs);
    strv_split(&names, attributes, ",");
    EACH (char, pair, &pairs) {
        AUTO(freep) char *name = pair_name(pair);
        if (pattern_match_any(&names, name) && pattern_match(pattern, pair_value(pair)))
            return true;
    }
    return false;
}

static void show_domains(const struct call *call, const struct queue *queue)
{
    AUTO(strv_free) struct strv found = { 0 }, attributes = { 0 };
    strv_split(&attributes, call->arguments[1], ",");
    EACH (struct override, override, &queue->overrides) {
        AUTO(freep) char *name = xasprintf("%s@%s", queue->name, override->target);
        if (*override->target == '@' && pattern_match_any(&attributes, override->attribute) &&
            pattern_match(call->arguments[2], override->value) && strv_add(&found, name))
            show_name(call, name);
    }
}

int show_matching(const struct call *call, struct error *err)
{
    AUTO(fetched_free) struct fetched all = { 0 };
    const char *word = call->arguments[0];
    enum kind kind = streq(word, "exechost") ? KIND_HOST : KIND_QUEUE;
    if (kind == KIND_QUEUE && !pattern_match("queue|queue_domain|queue_instance", word))
        return error_set(err, -EINVAL, "error: \"%s\" is none of queue, queue_domain, queue_instance and exechost",
                         word);
    if (fetch(call->session, kind, streq(word, "queue_instance") ? "*@*" : NULL, &all, err) < 0)
        return -EIO;
    for (uint32_t i = 0; i < all.objects.count; i++) {
        const void *object = all.objects.items[i];
        AUTO(freep) char *name = all.hosts.count ? xasprintf("%s@%s", object_name(object), all.hosts.items[i])
                                                 : xstrdup(object_name(object));
        if (streq(word, "queue_domain"))
            show_domains(call, object);
        else if (has_value(kinds[kind].type, object, call->arguments[1], call->arguments[2]))
            show_name(call, name);
    }
    return 0;
}

/* Values for a host or a group on which the queue has no instance. */
int show_detached(const struct call *call, struct error *err)
{
    AUTO(fetched_free) struct fetched queues = { 0 };
    if (fetch(call->session, KIND_QUEUE, NULL, &queues, err) < 0)
        return -EIO;
    EACH (struct queue, queue, &queues.objects) {
        EACH (struct override, override, &queue->overrides) {
            AUTO(fetched_free) struct fetched instances = { 0 };
            AUTO(freep) char *name = xasprintf("%s@%s", queue->name, override->target);
            AUTO(freep) char *line =
                xasprintf("unused setting for attribute \"%s\" and %s \"%s\" in queue \"%s\".", override->attribute,
                          *override->target == '@' ? "hostgroup" : "host", override->target, queue->name);
            if (fetch(call->session, KIND_QUEUE, name, &instances, err) < 0)
                return -EIO;
            if (instances.objects.count == 0) {
                show_name(call, line);
                call->session->status = 1;
            }
        }
    }
    return 0;
}
