#include "handlers/objects.h"

#include "handlers/execds.h"
#include "handlers/groups.h"
#include "model/implicit.h"
#include "model/job_class.h"
#include "model/names.h"

static int check_kind(uint32_t kind, struct error *err)
{
    return kind > KIND_NONE && kind < KIND_COUNT ? 0 : error_refuse(err, REPLY_UNKNOWN_KIND, "%u", kind);
}

static bool owns_class(const struct peer *peer, const char *name)
{
    const struct job_class *class = catalog_find(core_catalog(peer->master->core), KIND_JOB_CLASS, name);
    return class && strv_contains(&class->owners, peer->who.user);
}

static int check_may_change(const struct peer *peer, uint32_t kind, const char *name, struct error *err)
{
    if (check_kind(kind, err) < 0)
        return -EINVAL;
    bool is_at_admin_host = core_is_admin_host(peer->master->core, peer->who.host);
    if (kind == KIND_JOB_CLASS && owns_class(peer, name) &&
        (is_at_admin_host || core_is_submit_host(peer->master->core, peer->who.host)))
        return 0;
    if (!is_at_admin_host)
        return error_refuse(err, REPLY_NO_ADMIN_HOST, "%s", peer->who.host);
    if (kind == KIND_USERSET ? core_is_operator(peer->master->core, &peer->who)
                             : core_is_manager(peer->master->core, &peer->who))
        return 0;
    return error_refuse(err, REPLY_NEEDS_ROLE, "%s%s", peer->who.user, kind == KIND_USERSET ? "operator" : "manager");
}

static void send_object(struct peer *peer, enum kind kind, const void *object, const char *name)
{
    struct object_request reply = { .kind = kind, .name = (char *)name };
    object_pack(kinds[kind].type, object, &reply.data);
    peer_send(peer, MSG_OBJECT, &reply);
    buf_free(&reply.data);
}

/* What does not exist is left out: the client has the words for that. */
int handle_object_get(struct peer *peer, void *message, UNUSED const struct frame *frame, struct error *err)
{
    const struct object_request *request = message;
    const struct catalog *catalog = core_catalog(peer->master->core);
    if (check_kind(request->kind, err) < 0)
        return -EINVAL;
    if (request->kind == KIND_QUEUE && request->name && strchr(request->name, '@')) {
        EACH (struct instance, instance, sched_instances(core_sched(peer->master->core)))
            if (instance_matches(instance, catalog, request->name))
                send_object(peer, KIND_QUEUE, instance_values(instance), node_name(instance_node(instance)));
    } else if (request->kind == KIND_COMPLEX && (!request->name || streq(request->name, WITH_IMPLICIT))) {
        AUTO(vec_free) struct vec all = map_sorted(&catalog->objects[KIND_COMPLEX]);
        EACH (struct centry, centry, &all)
            if (request->name || !centry->is_implicit)
                send_object(peer, KIND_COMPLEX, centry, NULL);
    } else if (request->name && request->kind != KIND_QUEUE) {
        const void *object = catalog_find(catalog, request->kind, request->name);
        if (object)
            send_object(peer, request->kind, object, NULL);
    } else if (request->kind == KIND_QUOTA) { /* in the order in which they were added */
        MAP_EACH (void, object, &catalog->objects[KIND_QUOTA])
            send_object(peer, KIND_QUOTA, object, NULL);
    } else {
        AUTO(vec_free) struct vec all = map_sorted(&catalog->objects[request->kind]);
        EACH (void, object, &all)
            if (!request->name || catalog_queue_matches(catalog, request->name, object_name(object), ""))
                send_object(peer, request->kind, object, NULL);
    }
    return 0;
}

/* A JSV that cannot start would have every job refused. One that is already set does not stand in the way. */
static int check_new_jsv(const struct catalog *catalog, const struct config_text *text, struct error *err)
{
    const char *url = pairs_get(&text->entries, "jsv_url");
    if (!streq(text->name, GLOBAL) || !url || strcaseeq(url, "none") || streq(url, catalog->config->jsv_url))
        return 0;
    const char *path = strchr(url, '/');
    if (!path || (path > url && !strchr(":@", path[-1])) || access(path, F_OK) < 0)
        return error_refuse(err, REPLY_JSV_MISSING, "%s", url);
    return 0;
}

static void after_change(struct master *master, enum kind kind, const char *name)
{
    if (kind == KIND_CONFIG)
        execds_reconfigure(master, name);
    if (kind == KIND_USERSET)
        groups_look_up(master);
}

int handle_object_put(struct peer *peer, void *message, UNUSED const struct frame *frame, struct error *err)
{
    const struct object_request *request = message;
    struct core *core = peer->master->core;
    if (request->kind != KIND_JOB_CLASS && check_may_change(peer, request->kind, NULL, err) < 0)
        return -EPERM;
    const struct object_type *type = kinds[request->kind].type;
    void *object = object_new(type);
    if (object_unpack(type, object, request->data.data, request->data.size, err) < 0 ||
        (request->kind == KIND_JOB_CLASS && check_may_change(peer, request->kind, object_name(object), err) < 0) ||
        (request->kind == KIND_CONFIG && check_new_jsv(core_catalog(core), object, err) < 0)) {
        object_free(type, object);
        return -EINVAL;
    }
    AUTO(freep) char *name = xstrdup(object_name(object));
    if (core_put_object(core, peer_caller(peer), request->kind, request->mode, object, err) < 0)
        return -EINVAL;
    after_change(peer->master, request->kind, name);
    return 0;
}

int handle_object_edit(struct peer *peer, void *message, UNUSED const struct frame *frame, struct error *err)
{
    struct edit *edit = message;
    if (check_may_change(peer, edit->kind, edit->name, err) < 0 ||
        core_edit_object(peer->master->core, peer_caller(peer), edit, err) < 0)
        return -EINVAL;
    after_change(peer->master, edit->kind, GLOBAL);
    return 0;
}

int handle_object_remove(struct peer *peer, void *message, UNUSED const struct frame *frame, struct error *err)
{
    const struct object_request *request = message;
    const char *name = text_or(request->name, "");
    if (check_may_change(peer, request->kind, name, err) < 0)
        return -EPERM;
    if (request->kind == KIND_MANAGER && streq(name, peer->master->cell.admin_user) && !streq(name, "root"))
        return error_refuse(err, REPLY_ADMIN_USER_STAYS, "%s", name);
    if (core_remove_object(peer->master->core, peer_caller(peer), request->kind, name, err) < 0)
        return -EINVAL;
    after_change(peer->master, request->kind, name);
    return 0;
}
