/* Getting objects from qmaster, and giving them back. */
#include "base/host_list.h"
#include "base/pattern.h"
#include "hosts.h"
#include "model/implicit.h"
#include "model/names.h"
#include "qconf.h"

void fetched_free(struct fetched *fetched)
{
    EACH (void, object, &fetched->objects)
        object_free(kinds[fetched->kind].type, object);
    vec_free(&fetched->objects);
    strv_free(&fetched->hosts);
}

struct fetching {
    struct fetched *fetched;
    struct error *err;
    bool failed;
};

static bool keep_object(unsigned type, void *message, void *context)
{
    struct fetching *fetching = context;
    const struct object_type *object_type = kinds[fetching->fetched->kind].type;
    const struct object_request *reply = message;
    if (type == MSG_NOTE) {
        error_format(fetching->err, 1, "%s", ((struct note *)message)->text);
        fetching->failed = true;
    } else if (type == MSG_OBJECT) {
        void *object = object_new(object_type);
        vec_push(&fetching->fetched->objects, object);
        fetching->failed |= object_unpack(object_type, object, reply->data.data, reply->data.size, fetching->err) < 0;
        if (reply->name)
            strv_push(&fetching->fetched->hosts, reply->name);
    }
    return true;
}

int fetch(struct session *session, enum kind kind, const char *name, struct fetched *ret, struct error *err)
{
    struct fetching fetching = { ret, err, false };
    ret->kind = kind;
    int rc = session_call(session, MSG_OBJECT_GET, &(struct object_request){ .kind = kind, .name = (char *)name },
                          keep_object, &fetching, err);
    return rc < 0 || fetching.failed ? -EIO : 0;
}

int fetch_existing(struct session *session, enum kind kind, const char *name, struct fetched *ret, struct error *err)
{
    static const char *const around_name[KIND_COUNT][2] = {
        [KIND_QUEUE] = { "No cluster queue or queue instance matches the phrase \"", "\"" },
        [KIND_HOST] = { "", " is not an execution host" },
        [KIND_HOSTGROUP] = { "Host group \"", "\" does not exist" },
        [KIND_PE] = { "", " is not a parallel environment" },
        [KIND_USERSET] = { "denied: access list \"", "\" does not exist" },
        [KIND_PROJECT] = { "", " is not known as a project" },
        [KIND_USER] = { "", " is not known as a user" },
        [KIND_CALENDAR] = { "", " is not a calendar" },
        [KIND_CHECKPOINT] = { "", " is not a checkpointing interface definition" },
        [KIND_JOB_CLASS] = { "No job class or job class variant \"", "\" exists" },
        [KIND_CONFIG] = { "configuration ", " not defined" },
    };
    if (fetch(session, kind, name, ret, err) < 0)
        return -EIO;
    return ret->objects.count ? 0
                              : error_set(err, -ENOENT, "%s%s%s", text_or(around_name[kind][0], ""), name,
                                          text_or(around_name[kind][1], " does not exist"));
}

int fetch_exists(struct session *session, enum kind kind, const char *name, bool *ret, struct error *err)
{
    AUTO(fetched_free) struct fetched found = { 0 };
    int rc = name ? fetch(session, kind, name, &found, err) : 0;
    *ret = found.objects.count > 0;
    return rc;
}

int fetch_catalog(const struct call *call, struct catalog *ret, struct error *err)
{
    const struct catalog *rehearsed = &call->settings->rehearsed;
    bool is_rehearsed = catalog_sched_config(rehearsed) != NULL;
    for (enum kind kind = KIND_NONE + 1; kind < KIND_COUNT; kind++) {
        AUTO(fetched_free) struct fetched all = { .kind = kind };
        if (!is_rehearsed && fetch(call->session, kind, NULL, &all, err) < 0)
            return -EIO;
        MAP_EACH (const void, object, &rehearsed->objects[kind])
            if (is_rehearsed && !object_is_implicit(kind, object))
                vec_push(&all.objects, object_copy(kinds[kind].type, object));
        EACH (void, object, &all.objects)
            catalog_put(ret, kind, object);
        vec_truncate(&all.objects, 0);
    }
    implicit_settle(&ret->objects[KIND_COMPLEX]);
    return 0;
}

int fill_queue_template(struct session *session, struct queue *queue, struct error *err)
{
    static const char *const usual[] = { "make", "smp", "mpi" };
    for (size_t i = 0; i < ARRAY_SIZE(usual); i++) {
        AUTO(fetched_free) struct fetched found = { 0 };
        if (fetch(session, KIND_PE, usual[i], &found, err) < 0)
            return -EIO;
        if (found.objects.count)
            strv_push(&queue->pes, usual[i]);
    }
    return 0;
}

struct strv call_names(const struct call *call, size_t first)
{
    struct strv names = { 0 };
    for (size_t i = first; i < call->count; i++)
        host_list_words(&names, call->arguments[i]);
    for (uint32_t i = 0; kinds[call->kind].named_by_host && i < names.count; i++) {
        AUTO(freep) char *given = names.items[i];
        names.items[i] = pattern_is_literal(given) ? host_label(given) : xstrdup(given);
    }
    if (call->kind == KIND_QUEUE)
        hosts_in_queues(&names);
    return names;
}
