#include "objects.h"

#include "advances.h"
#include "execds.h"
#include "groups.h"
#include "job.h"
#include "model/names.h"
#include "requests.h"

static struct spool_key key_of(enum kind kind, const char *name)
{
    struct spool_key key = number_key(TABLE_OBJECT, kind);
    spool_key_add(&key, name, strlen(name));
    return key;
}

static void after_change(struct master *master, enum kind kind, const char *name)
{
    if (kind != KIND_USER && kind != KIND_CONFIG && kinds[kind].type != &member_type)
        sched_invalidate(master->sched);
    if (kind == KIND_HOST)
        sched_host_changed(master->sched, name);
    if (kind == KIND_USER)
        sched_invalidate_tickets(master->sched, catalog_find(&master->catalog, kind, name));
    if (kind == KIND_USERSET)
        groups_look_up(master);
    if (kind == KIND_SCHED_CONFIG)
        master->sched_params = sched_config_params(catalog_sched_config(&master->catalog));
    if (kind == KIND_CONFIG) {
        log_set_level(master->catalog.config->loglevel);
        execds_reconfigure(master, name);
    }
}

/* Takes the object. */
static void put(struct master *master, enum kind kind, void *object)
{
    struct spool_key key = key_of(kind, object_name(object));
    uint32_t most_instances = master->catalog.config->max_aj_instances;
    bool simulated = master->catalog.config->qmaster.simulate_execds;
    store_put(master, &key, kinds[kind].type, object);
    catalog_put(&master->catalog, kind, object);
    if (simulated != master->catalog.config->qmaster.simulate_execds)
        sched_invalidate(master->sched);
    after_change(master, kind, object_name(object));
    if (most_instances != master->catalog.config->max_aj_instances)
        jobs_reconsider_all(master);
    if (kind == KIND_QUEUE || kind == KIND_HOSTGROUP)
        EACH (char, host,
              kind == KIND_QUEUE ? &((struct queue *)object)->hosts : &((struct hostgroup *)object)->members)
            if (*host != '@')
                objects_note_host(master, host);
}

static void put_named(struct master *master, enum kind kind, const char *name)
{
    if (catalog_find(&master->catalog, kind, name))
        return;
    void *object = object_new(kinds[kind].type);
    text_replace(object, name);
    put(master, kind, object);
}

static void remove_named(struct master *master, enum kind kind, const char *name)
{
    AUTO(freep) char *copy = xstrdup(name);
    struct spool_key key = key_of(kind, name);
    store_remove(master, &key);
    catalog_remove(&master->catalog, kind, copy);
    after_change(master, kind, copy);
    if (kind == KIND_QUEUE) /* now, so that a new queue of that name starts without its states */
        sched_instances(master->sched);
}

void objects_note_host(struct master *master, const char *host)
{
    put_named(master, KIND_HOST, host);
}

void objects_note_user(struct master *master, const char *name)
{
    const struct config *config = master->catalog.config;
    if (config->enforce_user != ENFORCE_USER_AUTO || catalog_find(&master->catalog, KIND_USER, name))
        return;
    struct user *user = object_new(&user_type);
    double lifetime = config->auto_user_delete_time.value, end = usec_to_seconds(now_usec()) + lifetime;
    text_replace(&user->name, name);
    user->default_project = xstrdup(config->auto_user_default_project);
    user->fshare = config->auto_user_fshare;
    user->oticket = config->auto_user_oticket;
    user->delete_time = lifetime > 0 && end < UINT32_MAX ? (uint32_t)end : 0;
    put(master, KIND_USER, user);
}

void objects_expire_users(struct master *master)
{
    uint64_t now = now_usec() / USEC_PER_SEC;
    MAP_EACH (struct user, user, &master->catalog.objects[KIND_USER])
        if (user->delete_time && user->delete_time < now && job_count_of(master, user->name) == 0 &&
            catalog_check_remove(&master->catalog, KIND_USER, user->name, &(struct error){ 0 }) == 0)
            remove_named(master, KIND_USER, user->name);
}

void objects_create(struct master *master, const char *admin_user)
{
    for (enum kind kind = KIND_NONE + 1; kind < KIND_COUNT; kind++) {
        MAP_EACH (void, object, &master->catalog.objects[kind]) {
            struct spool_key key = key_of(kind, object_name(object));
            store_put(master, &key, kinds[kind].type, object);
        }
    }
    put_named(master, KIND_USERSET, "arusers");
    put_named(master, KIND_USERSET, "deadlineusers");
    put_named(master, KIND_ADMIN_HOST, master->cell.host);
    put_named(master, KIND_MANAGER, admin_user);
}

static int read_object(const struct spool_key *key, const void *data, size_t size, void *context, struct error *err)
{
    struct master *master = context;
    uint64_t kind = spool_key_number(key, 1);
    if (kind == KIND_NONE || kind >= KIND_COUNT) /* of a later release; it stays where it is */
        return 0;
    void *object = object_new(kinds[kind].type);
    if (object_unpack(kinds[kind].type, object, data, size, err) < 0 || !object_name(object)) {
        object_free(kinds[kind].type, object);
        return error_set(err, -EBADMSG, "the %s \"%.*s\" cannot be read", kinds[kind].noun,
                         (int)(key->size - MIN(key->size, NUMBER_KEY_BYTES)), key->bytes + NUMBER_KEY_BYTES);
    }
    catalog_put(&master->catalog, (enum kind)kind, object);
    return 0;
}

int objects_load(struct master *master, struct error *err)
{
    int rc = store_scan(master, TABLE_OBJECT, read_object, err);
    master->sched_params = sched_config_params(catalog_sched_config(&master->catalog));
    log_set_level(master->catalog.config->loglevel);
    return rc;
}

static int check_kind(uint32_t kind, struct error *err)
{
    return kind > KIND_NONE && kind < KIND_COUNT ? 0 : error_set(err, -EINVAL, "unknown kind of object %u", kind);
}

static int check_may_change(const struct peer *peer, uint32_t kind, struct error *err)
{
    if (check_kind(kind, err) < 0)
        return -EINVAL;
    if (kind == KIND_USERSET ? peer_is_operator(peer) : peer_is_manager(peer))
        return 0;
    return error_set(err, -EPERM, "denied: \"%s\" must be %s for this operation", peer->who.user,
                     kind == KIND_USERSET ? "operator" : "manager");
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
    const struct catalog *catalog = &peer->master->catalog;
    if (check_kind(request->kind, err) < 0)
        return -EINVAL;
    if (request->kind == KIND_QUEUE && request->name && strchr(request->name, '@')) {
        EACH (struct instance, instance, sched_instances(peer->master->sched))
            if (catalog_queue_matches(catalog, request->name, instance->values->name, instance->node->name))
                send_object(peer, KIND_QUEUE, instance->values, instance->node->name);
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

/* Replaces the shortcuts among the names, so that a resource has one entry. */
static void spell_out(const struct catalog *catalog, struct strv *pairs)
{
    for (uint32_t i = 0; i < pairs->count; i++) {
        AUTO(freep) char *name = pair_name(pairs->items[i]);
        const struct centry *centry = catalog_find_complex(catalog, name);
        if (centry) {
            AUTO(freep) char *old = pairs->items[i];
            pairs->items[i] = xasprintf("%s%s", centry->name, old + strlen(name));
        }
    }
    pairs_fold(pairs);
}

/* A JSV that cannot start would have every job refused. One that is already set does not stand in the way. */
static int check_new_jsv(const struct catalog *catalog, const struct config_text *text, struct error *err)
{
    const char *url = pairs_get(&text->entries, "jsv_url");
    if (!streq(text->name, GLOBAL) || !url || strcaseeq(url, "none") || streq(url, catalog->config->jsv_url))
        return 0;
    const char *path = strchr(url, '/');
    if (!path || (path > url && !strchr(":@", path[-1])) || access(path, F_OK) < 0)
        return error_set(err, -ENOENT, "JSV \"%s\" is either not a file or not executable", url);
    return 0;
}

static int refuse_mode(enum kind kind, enum put_mode mode, const char *name, struct error *err)
{
    const char *noun = kind == KIND_CHECKPOINT ? kinds[kind].list : kinds[kind].noun;
    if (mode == PUT_ADD)
        return error_set(err, -EEXIST, "%s \"%s\" already exists", noun, name);
    if (kind == KIND_PROJECT || kind == KIND_USER)
        return error_set(err, -ENOENT, "%s is not known as a %s", name, noun);
    return error_set(err, -ENOENT, "denied: %s \"%s\" does not exist", noun, name);
}

/* Takes the object, also if it fails. */
static int check_and_put(struct peer *peer, enum kind kind, enum put_mode mode, void *object, struct error *err)
{
    struct master *master = peer->master;
    const struct identity *who = &peer->who;
    const char *name = object_name(object);
    bool exists = catalog_find(&master->catalog, kind, name);
    if (kind == KIND_QUEUE || kind == KIND_HOST)
        spell_out(&master->catalog, kind == KIND_QUEUE ? &((struct queue *)object)->complex_values
                                                       : &((struct host *)object)->complex_values);
    int rc = catalog_check_put(&master->catalog, kind, object, err);
    if (rc == 0 && kind == KIND_CONFIG)
        rc = check_new_jsv(&master->catalog, object, err);
    if (rc == 0 && exists && mode == PUT_ADD && kind != KIND_SHARE_TREE)
        rc = refuse_mode(kind, mode, name, err);
    if (rc == 0 && !exists && mode == PUT_MODIFY && kind != KIND_CONFIG && kind != KIND_SHARE_TREE)
        rc = refuse_mode(kind, mode, name, err);
    if (rc == 0 && kind == KIND_QUEUE)
        rc = advances_check_queue(master, object, err);
    if (rc < 0 || mode == PUT_CHECK) {
        object_free(kinds[kind].type, object);
        return rc;
    }
    put(master, kind, object);
    if (kind == KIND_SCHED_CONFIG)
        peer_note(peer, 0, "changed scheduler configuration");
    else if (kind == KIND_SHARE_TREE)
        peer_note(peer, 0, "changed sharetree");
    else if (kind == KIND_ADMIN_HOST || kind == KIND_SUBMIT_HOST)
        peer_note(peer, 0, "%s added to %s list", name, kinds[kind].list);
    else
        peer_note(peer, 0, "%s@%s %s \"%s\" %s %s list", who->user, who->host, exists ? "modified" : "added", name,
                  exists ? "in" : "to", kinds[kind].list);
    log_info("%s@%s put %s \"%s\"", who->user, who->host, kinds[kind].noun, name);
    return 0;
}

int handle_object_put(struct peer *peer, void *message, UNUSED const struct frame *frame, struct error *err)
{
    const struct object_request *request = message;
    if (check_may_change(peer, request->kind, err) < 0)
        return -EPERM;
    void *object = object_new(kinds[request->kind].type);
    if (object_unpack(kinds[request->kind].type, object, request->data.data, request->data.size, err) < 0) {
        object_free(kinds[request->kind].type, object);
        return -EBADMSG;
    }
    return check_and_put(peer, request->kind, request->mode, object, err);
}

static void spell_out_edit(const struct catalog *catalog, struct edit *edit)
{
    AUTO(strv_free) struct strv pairs = { 0 };
    AUTO(buf_free) struct buf text = { 0 };
    if (!streq(edit->attribute, "complex_values") || !edit->value || strpbrk(edit->value, "[("))
        return;
    strv_split(&pairs, edit->value, LIST_SEPARATORS);
    spell_out(catalog, &pairs);
    strv_join(&pairs, ",", &text);
    text_replace(&edit->value, buf_text(&text));
}

int handle_object_edit(struct peer *peer, void *message, UNUSED const struct frame *frame, struct error *err)
{
    struct edit *edit = message;
    if (check_may_change(peer, edit->kind, err) < 0)
        return -EPERM;
    const struct kind_info *kind = &kinds[edit->kind];
    const char *given = text_or(edit->name, ""), *at = edit->kind == KIND_QUEUE   ? strchr(given, '@')
                                                       : edit->kind == KIND_QUOTA ? strchr(given, '/')
                                                                                  : NULL;
    AUTO(freep) char *name =
        kind->named_by_host ? host_label(given) : xstrndup(given, at ? (size_t)(at - given) : strlen(given));
    const void *old = catalog_find(&peer->master->catalog, edit->kind, name);
    if (!old)
        return error_set(err, -ENOENT, "denied: %s \"%s\" does not exist", kind->noun, name);
    void *object = object_copy(kind->type, old);
    struct edit_report report = { 0 };
    spell_out_edit(&peer->master->catalog, edit);
    int rc = edit_apply_lines(edit, object, at ? at + 1 : NULL, &report, err);
    if (rc == 0 && report.remarks.count) /* a refusal stands alone */
        rc = catalog_check_put(&peer->master->catalog, edit->kind, object, err);
    for (uint32_t i = 0; rc == 0 && i < report.remarks.count; i++)
        peer_note(peer, 0, "%s", report.remarks.items[i]);
    strv_free(&report.remarks);
    if (rc < 0 || !report.has_effect) {
        object_free(kind->type, object);
        return rc;
    }
    return check_and_put(peer, edit->kind, PUT_MODIFY, object, err);
}

static bool job_needs(const struct job *job, enum kind kind, const char *name)
{
    const struct request *request = job_request(job);
    if (kind == KIND_COMPLEX)
        return pairs_get(&request->hard, name) || pairs_get(&request->soft, name);
    return streq(kind == KIND_PE           ? request->pe
                 : kind == KIND_CHECKPOINT ? request->checkpoint
                                           : request->project,
                 name);
}

static int check_unused_by_jobs(struct master *master, enum kind kind, const char *name, struct error *err)
{
    const struct job *job;
    if (kind == KIND_QUEUE || kind == KIND_HOST) {
        EACH (struct instance, instance, sched_instances(master->sched))
            if ((instance->level.slots_used || sched_is_reserved(master->sched, instance)) &&
                streq(name, kind == KIND_QUEUE ? instance->values->name : instance->node->name))
                return error_set(err, -EBUSY, "There are still %s in the queue \"%s\". Deletion denied.",
                                 instance->level.slots_used ? "running jobs" : "advance reservations", instance->name);
    } else if (kind == KIND_PE || kind == KIND_PROJECT || kind == KIND_COMPLEX || kind == KIND_CHECKPOINT) {
        for (uint32_t id = 0; (job = idmap_next(&master->jobs, &id));)
            if (job_needs(job, kind, name))
                return error_set(err, -EBUSY, "denied: %s \"%s\" is still referenced in job %u.", kinds[kind].title,
                                 name, id);
    }
    return 0;
}

int handle_object_remove(struct peer *peer, void *message, UNUSED const struct frame *frame, struct error *err)
{
    const struct object_request *request = message;
    struct master *master = peer->master;
    const char *name = text_or(request->name, "");
    if (check_may_change(peer, request->kind, err) < 0)
        return -EPERM;
    if (request->kind == KIND_ADMIN_HOST && streq(name, master->cell.host))
        return error_set(err, -EPERM, "denied: can't delete master host \"%s\" from admin host list", name);
    if (request->kind == KIND_MANAGER && streq(name, master->cell.admin_user) && !streq(name, "root"))
        return error_set(err, -EPERM, "may not remove the admin user \"%s\" from manager list", name);
    if (catalog_check_remove(&master->catalog, request->kind, name, err) < 0 ||
        check_unused_by_jobs(master, request->kind, name, err) < 0)
        return -EBUSY;
    remove_named(master, request->kind, name);
    if (request->kind == KIND_SHARE_TREE)
        peer_note(peer, 0, "%s@%s removed sharetree list", peer->who.user, peer->who.host);
    else
        peer_note(peer, 0, "%s@%s removed \"%s\" from %s list", peer->who.user, peer->who.host, name,
                  kinds[request->kind].removal_list);
    return 0;
}
