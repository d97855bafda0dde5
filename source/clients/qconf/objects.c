/* Getting objects from qmaster, and giving them back. */
#include "hosts.h"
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
        [KIND_CONFIG] = { "configuration ", " not defined" },
    };
    if (fetch(session, kind, name, ret, err) < 0)
        return -EIO;
    return ret->objects.count ? 0
                              : error_set(err, -ENOENT, "%s%s%s", text_or(around_name[kind][0], ""), name,
                                          text_or(around_name[kind][1], " does not exist"));
}

bool show_warning(unsigned type, void *message, UNUSED void *context)
{
    const struct note *note = message;
    bool is_warning = type == MSG_NOTE &&
                      (note->reason.code == REPLY_SETTING_IS_IDLE || note->reason.code == REPLY_USERSET_IN_BOTH_LISTS);
    if (is_warning)
        fprintf(stderr, "%s\n", note->text);
    return is_warning;
}

int put(struct session *session, enum kind kind, enum put_mode mode, const void *object, struct error *err)
{
    AUTO(object_request_clear) struct object_request request = { .kind = kind, .mode = mode };
    object_pack(kinds[kind].type, object, &request.data);
    return session_call(session, MSG_OBJECT_PUT, &request, show_warning, NULL, err);
}

bool hide_success(unsigned type, void *message, UNUSED void *context)
{
    return type == MSG_NOTE && ((struct note *)message)->status == 0;
}

int remove_object(struct session *session, enum kind kind, const char *name, struct error *err)
{
    return session_call(session, MSG_OBJECT_REMOVE, &(struct object_request){ .kind = kind, .name = (char *)name },
                        NULL, NULL, err);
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
        strv_split(&names, call->arguments[i], LIST_SEPARATORS);
    for (uint32_t i = 0; kinds[call->kind].named_by_host && i < names.count; i++) {
        AUTO(freep) char *given = names.items[i];
        names.items[i] = host_label(given);
    }
    if (call->kind == KIND_QUEUE)
        hosts_in_queues(&names);
    return names;
}
