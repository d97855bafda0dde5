#include "client/lookup.h"

#include "client/session.h"

static bool keep_object(unsigned type, void *message, void *catalog)
{
    const struct object_request *answer = message;
    if (type != MSG_OBJECT || answer->kind == KIND_NONE || answer->kind >= KIND_COUNT)
        return true;
    const struct object_type *own = kinds[answer->kind].type;
    void *object = object_new(own);
    if (object_unpack(own, object, answer->data.data, answer->data.size, &(struct error){ 0 }) == 0 &&
        object_name(object))
        catalog_put(catalog, answer->kind, object);
    else
        object_free(own, object);
    return true;
}

int session_get_objects(struct session *session, enum kind kind, const char *name, struct catalog *ret,
                        struct error *err)
{
    return session_call(session, MSG_OBJECT_GET, &(struct object_request){ .kind = kind, .name = (char *)name },
                        keep_object, ret, err);
}

int lookup_objects(const struct cell *cell, enum kind kind, const char *name, struct catalog *ret, struct error *err)
{
    struct session session = { .cell = *cell, .fd = -1, .successes = stderr, .failures = stderr }; /* a borrowed cell */
    int rc = session_get_objects(&session, kind, name, ret, err);
    session_disconnect(&session);
    return rc;
}
