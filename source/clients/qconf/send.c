/* Sending changes to qmaster. */
#include "dialects.h"

bool show_warning(unsigned type, void *message, UNUSED void *context)
{
    const struct note *note = message;
    bool is_warning = type == MSG_NOTE &&
                      (note->reason.code == REPLY_SETTING_IS_IDLE || note->reason.code == REPLY_USERSET_IN_BOTH_LISTS);
    if (is_warning)
        fprintf(stderr, "%s\n", note->text);
    return is_warning;
}

bool hide_success(unsigned type, void *message, UNUSED void *context)
{
    return type == MSG_NOTE && ((struct note *)message)->status == 0;
}

struct hearing {
    const struct session *session;
    reply_handler *handler;
    void *context;
};

static bool hear(unsigned type, void *message, void *context)
{
    const struct hearing *hearing = context;
    if (type == MSG_NOTE && ((struct note *)message)->text)
        dialect_reword(hearing->session, ((struct note *)message)->text);
    return hearing->handler && hearing->handler(type, message, hearing->context);
}

/* As if qmaster had. */
static void refuse(const struct call *call, reply_handler *handler, void *context, const struct error *err)
{
    AUTO(note_clear) struct note note = { .text = xstrdup(err->text), .status = 1 };
    if (hear(MSG_NOTE, &note, &(struct hearing){ call->session, handler, context }))
        return;
    fflush(stdout);
    fprintf(stderr, "%s\n", note.text);
    call->session->status = 1;
}

int send_change(const struct call *call, unsigned type, const void *request, reply_handler *handler, void *context,
                struct error *err)
{
    if (!call->settings->dry)
        return session_call(call->session, type, request, hear, &(struct hearing){ call->session, handler, context },
                            err);
    int rc = rehearse(call, type, request, err);
    if (rc == -EINVAL)
        refuse(call, handler, context, err);
    return rc == -EINVAL ? 0 : rc;
}

static int check_inner_nodes(const struct call *call, const struct share_tree *tree, struct error *err)
{
    for (uint32_t i = 1; i + 1 < tree->nodes.count; i++) {
        const struct share_node *node = share_tree_at(tree, i);
        bool is_user = false, is_project = false;
        if (share_tree_at(tree, i + 1)->depth > node->depth &&
            (fetch_exists(call->session, KIND_USER, node->name, &is_user, err) < 0 ||
             fetch_exists(call->session, KIND_PROJECT, node->name, &is_project, err) < 0))
            return -EIO;
        if (is_user && !is_project)
            return error_set(err, -EINVAL, "denied: found user \"%s\" as a non-leaf node in the share tree",
                             node->name);
    }
    return 0;
}

/* Under -dry an earlier option may have made it. */
static int look_for(const struct call *call, const char *name, bool *ret, struct error *err)
{
    const struct catalog *rehearsed = &call->settings->rehearsed;
    *ret = catalog_find(rehearsed, call->kind, name) != NULL;
    return catalog_sched_config(rehearsed) ? 0 : fetch_exists(call->session, call->kind, name, ret, err);
}

static bool upserts(const struct call *call)
{
    return manners_of(call->session)->upserts && kinds[call->kind].type != &member_type;
}

static int put_with(const struct call *call, enum put_mode mode, const void *object, reply_handler *handler,
                    struct error *err)
{
    AUTO(object_request_clear) struct object_request request = { .kind = call->kind, .mode = mode };
    bool exists;
    if (call->kind == KIND_SHARE_TREE && manners_of(call->session)->has_user_leaves &&
        check_inner_nodes(call, object, err) < 0)
        return -EINVAL;
    if (upserts(call) && mode != PUT_CHECK) {
        if (look_for(call, object_name(object), &exists, err) < 0)
            return -EIO;
        request.mode = exists ? PUT_MODIFY : PUT_ADD;
    }
    object_pack(kinds[call->kind].type, object, &request.data);
    return send_change(call, MSG_OBJECT_PUT, &request, handler, NULL, err);
}

int put(const struct call *call, enum put_mode mode, const void *object, struct error *err)
{
    return put_with(call, mode, object, show_warning, err);
}

int put_quietly(const struct call *call, enum put_mode mode, const void *object, struct error *err)
{
    return put_with(call, mode, object, hide_success, err);
}

int remove_object(const struct call *call, const char *name, struct error *err)
{
    bool exists = true;
    if (upserts(call) && look_for(call, name, &exists, err) < 0)
        return -EIO;
    if (exists)
        return send_change(call, MSG_OBJECT_REMOVE,
                           &(struct object_request){ .kind = call->kind, .name = (char *)name }, NULL, NULL, err);
    fprintf(stderr, "%s \"%s\" does not exist\n", kinds[call->kind].noun, name);
    return 0;
}
