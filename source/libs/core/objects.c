#include "core/objects.h"

#include "core/advances.h"
#include "core/audit.h"
#include "core/budgets.h"
#include "core/classes.h"
#include "core/costs.h"
#include "core/host.h"
#include "core/job.h"
#include "core/names.h"
#include "core/operation.h"
#include "core/output.h"
#include "core/terms.h"
#include "model/complex.h"
#include "model/host.h"
#include "model/implicit.h"
#include "model/names.h"
#include "model/people.h"
#include "model/tidy.h"
#include "model/warnings.h"

static struct spool_key key_of(enum kind kind, const char *name)
{
    struct spool_key key = number_key(TABLE_OBJECT, kind);
    spool_key_add(&key, name, strlen(name));
    return key;
}

static void after_change(struct core *core, enum kind kind, const char *name)
{
    if (kind == KIND_COMPLEX)
        terms_find_complexes(core);
    sched_object_changed(core->sched, kind, name);
    if (kind == KIND_HOST && !streq(name, GLOBAL)) /* it counts as lost also if it never calls */
        core_host(core, name);
    if (kind == KIND_USER)
        sched_invalidate_tickets(core->sched, catalog_find(&core->catalog, kind, name));

    budgets_follow_object(core, kind, name);
    if (kind == KIND_SCHED_CONFIG)
        core->sched_params = sched_config_params(catalog_sched_config(&core->catalog));
    if (kind == KIND_CONFIG)
        hosts_reconfigure(core, name);
    emit(core, (struct core_event){ CORE_OBJECT_CHANGED, .object_kind = kind, .text = name });
}

static void put_named(struct core *core, const struct identity *who, enum kind kind, const char *name);

/* Takes the object. `who` is NULL for qmaster itself. */
static void put(struct core *core, const struct identity *who, enum kind kind, void *object)
{
    const void *old = catalog_find(&core->catalog, kind, object_name(object));
    struct spool_key key = key_of(kind, object_name(object));
    uint32_t most_instances = core->catalog.config->max_aj_instances;

    record_put(core, &key, kinds[kind].type, object);
    audit_note_object(core, who, kind, old && !object_is_implicit(kind, old) ? old : NULL, object);
    catalog_put(&core->catalog, kind, object);

    after_change(core, kind, object_name(object));
    if (most_instances != core->catalog.config->max_aj_instances)
        operation_sweep(core, job_reconsider, NULL);
    if (kind == KIND_QUEUE || kind == KIND_HOSTGROUP)
        EACH (char, host,
              kind == KIND_QUEUE ? &((struct queue *)object)->hosts : &((struct hostgroup *)object)->members)
            if (*host != '@')
                put_named(core, who, KIND_HOST, host);
}

static void put_named(struct core *core, const struct identity *who, enum kind kind, const char *name)
{
    if (catalog_find(&core->catalog, kind, name))
        return;
    void *object = object_new(kinds[kind].type);
    text_replace(object, name);
    put(core, who, kind, object);
}

static void remove_named(struct core *core, const struct identity *who, enum kind kind, const char *name)
{
    AUTO(freep) char *copy = xstrdup(name);
    struct spool_key key = key_of(kind, name);
    record_remove(core, &key);
    audit_note_object(core, who, kind, catalog_find(&core->catalog, kind, name), NULL);
    catalog_remove(&core->catalog, kind, copy);
    after_change(core, kind, copy);
    if (kind == KIND_QUEUE) /* now, so that a new queue of that name starts without its states */
        sched_instances(core->sched);
}

void objects_note_host(struct core *core, const char *host)
{
    put_named(core, NULL, KIND_HOST, host);
}

void objects_note_user(struct core *core, const char *name)
{
    const struct config *config = core->catalog.config;
    if (config->enforce_user != ENFORCE_USER_AUTO || catalog_find(&core->catalog, KIND_USER, name))
        return;
    struct user *user = object_new(&user_type);
    double lifetime = config->auto_user_delete_time.value, end = usec_to_seconds(core->now_usec) + lifetime;
    text_replace(&user->name, name);
    user->default_project = xstrdup(config->auto_user_default_project);
    user->fshare = config->auto_user_fshare;
    user->oticket = config->auto_user_oticket;
    user->delete_time = lifetime > 0 && end < UINT32_MAX ? (uint32_t)end : 0;
    put(core, NULL, KIND_USER, user);
}

void objects_expire_users(struct core *core)
{
    uint64_t now = core->now_usec / USEC_PER_SEC;
    MAP_EACH (struct user, user, &core->catalog.objects[KIND_USER])
        if (user->delete_time && user->delete_time < now && owner_job_count(core, user->name) == 0 &&
            catalog_check_remove(&core->catalog, KIND_USER, user->name, &(struct error){ 0 }) == 0)
            remove_named(core, NULL, KIND_USER, user->name);
}

void core_found(struct core *core, const char *admin_user)
{
    if (map_count(&core->catalog.objects[KIND_ADMIN_HOST]))
        return;
    for (enum kind kind = KIND_NONE + 1; kind < KIND_COUNT; kind++) {
        MAP_EACH (void, object, &core->catalog.objects[kind]) {
            struct spool_key key = key_of(kind, object_name(object));
            if (!object_is_implicit(kind, object))
                record_put(core, &key, kinds[kind].type, object);
        }
    }
    put_named(core, NULL, KIND_USERSET, "arusers");
    put_named(core, NULL, KIND_USERSET, "deadlineusers");
    put_named(core, NULL, KIND_ADMIN_HOST, core->master_host);
    put_named(core, NULL, KIND_MANAGER, admin_user);
}

/* Whether it has the fields that are required and have no default. */
static bool is_whole(uint64_t kind, const void *object)
{
    return object_name(object) && (kind != KIND_COMPLEX || ((const struct centry *)object)->shortcut);
}

int object_record_read(const struct spool_key *key, const void *data, size_t size, void *context, struct error *err)
{
    struct core *core = context;
    uint64_t kind = spool_key_number(key, 1);
    if (kind == KIND_NONE || kind >= KIND_COUNT) /* of a later release; it stays where it is */
        return 0;
    void *object = object_new(kinds[kind].type);
    if (object_unpack(kinds[kind].type, object, data, size, err) < 0 || !is_whole(kind, object)) {
        object_free(kinds[kind].type, object);
        return error_set(err, -EBADMSG, "the %s \"%.*s\" cannot be read", kinds[kind].noun,
                         (int)(key->size - MIN(key->size, NUMBER_KEY_BYTES)), key->bytes + NUMBER_KEY_BYTES);
    }
    catalog_put(&core->catalog, (enum kind)kind, object);
    return 0;
}

static int refuse_mode(enum kind kind, enum put_mode mode, const char *name, struct error *err)
{
    const char *noun = kind == KIND_CHECKPOINT ? kinds[kind].list : kinds[kind].noun;
    if (mode == PUT_ADD)
        return error_refuse(err, REPLY_OBJECT_EXISTS, "%s%s", noun, name);
    if (kind == KIND_PROJECT || kind == KIND_USER)
        return error_refuse(err, REPLY_OBJECT_NOT_KNOWN_AS, "%s%s", name, noun);
    return error_refuse(err, REPLY_OBJECT_UNKNOWN, "%s%s", noun, name);
}

static int check_class(struct core *core, const struct job_class *class, struct error *err)
{
    const struct job *job;
    for (uint32_t id = 0; (job = idmap_next(&core->jobs, &id));) {
        const char *own = job_request(job)->job_class;
        if (own && job_class_matches(class->name, own) && !job_class_has_variant(class, job_class_variant(own)))
            return error_refuse(err, REPLY_OBJECT_USED_BY_JOB, "%s%s%u", kinds[KIND_JOB_CLASS].title, own, id);
    }
    return class_check_values(core, class, err);
}

int core_put_object(struct core *core, struct caller caller, enum kind kind, enum put_mode mode, void *object,
                    struct error *err)
{
    const struct identity *who = caller.who;
    const char *name = object_name(object);
    const void *old = catalog_find(&core->catalog, kind, name);
    bool exists = old && !(mode == PUT_ADD && object_is_implicit(kind, old));
    AUTO(reasons_free) struct vec warnings = { 0 };
    object_tidy(&core->catalog, kind, object);
    int rc = catalog_check_put(&core->catalog, kind, object, err);

    if (rc == 0 && exists && mode == PUT_ADD && kind != KIND_SHARE_TREE)
        rc = refuse_mode(kind, mode, name, err);
    if (rc == 0 && !exists && mode == PUT_MODIFY && kind != KIND_CONFIG && kind != KIND_SHARE_TREE)
        rc = refuse_mode(kind, mode, name, err);
    if (rc == 0 && kind == KIND_QUEUE)
        rc = advances_check_queue(core, object, err);
    if (rc == 0 && kind == KIND_JOB_CLASS)
        rc = check_class(core, object, err);
    if (rc < 0 || mode == PUT_CHECK) {
        object_free(kinds[kind].type, object);
        return rc;
    }
    object_warnings(kind, old, object, &warnings);
    EACH (struct reason, warning, &warnings)
        reply_reason(core, caller, 0, warning);
    EACH (char, user, kind == KIND_BUDGET ? &((struct budget *)object)->users : &(struct strv){ 0 })
        if (catalog_find(&core->catalog, KIND_USERSET, user))
            reply(core, caller, 0, REPLY_USER_IS_USERSET, "%s", user);
    put(core, who, kind, object);
    if (kind == KIND_SCHED_CONFIG)
        reply(core, caller, 0, REPLY_SCHEDULER_CONFIGURED, "");
    else if (kind == KIND_SHARE_TREE)
        reply(core, caller, 0, REPLY_SHARE_TREE_CHANGED, "");
    else if (kind == KIND_ADMIN_HOST || kind == KIND_SUBMIT_HOST)
        reply(core, caller, 0, REPLY_HOST_LISTED, "%s%s", name, kinds[kind].list);
    else if (exists)
        reply(core, caller, 0, REPLY_OBJECT_MODIFIED, "%s%s%s%s", who->user, who->host, name, kinds[kind].list);
    else
        reply(core, caller, 0, REPLY_OBJECT_ADDED, "%s%s%s%s", who->user, who->host, name, kinds[kind].list);
    core_log(core, LOG_LEVEL_INFO, "%s@%s put %s \"%s\"", who->user, who->host, kinds[kind].noun, name);
    return 0;
}

static void spell_out_edit(const struct catalog *catalog, struct edit *edit)
{
    AUTO(strv_free) struct strv pairs = { 0 };
    AUTO(buf_free) struct buf text = { 0 };
    if (!streq(edit->attribute, "complex_values") || !edit->value || strpbrk(edit->value, "[("))
        return;
    if (edit->verb == EDIT_DELETE)
        strv_split(&pairs, edit->value, LIST_SEPARATORS);
    else if (field_parse(&(struct field){ .codec = &codec_pairs }, &pairs, edit->value, &(struct error){ 0 }) < 0 ||
             !pairs.count)
        return;
    resources_spell_out(catalog, &pairs);
    strv_join(&pairs, ",", &text);
    text_replace(&edit->value, buf_text(&text));
}

int core_edit_object(struct core *core, struct caller caller, struct edit *edit, struct error *err)
{
    const struct kind_info *kind = &kinds[edit->kind];
    const char *target;
    AUTO(freep) char *name = edit_subject(edit, &target);
    const void *old = catalog_find(&core->catalog, edit->kind, name);
    if (!old)
        return error_refuse(err, REPLY_OBJECT_UNKNOWN, "%s%s", kind->noun, name);
    void *object = object_copy(kind->type, old);
    struct edit_report report = { 0 };
    spell_out_edit(&core->catalog, edit);
    int rc = edit_apply_lines(edit, object, target, &report, err);
    if (rc == 0 && report.remarks.count) /* a refusal stands alone */
        rc = catalog_check_put(&core->catalog, edit->kind, object, err);
    for (uint32_t i = 0; rc == 0 && i < report.remarks.count; i++)
        reply(core, caller, 0, REPLY_TEXT, "%s", report.remarks.items[i]);
    strv_free(&report.remarks);
    if (rc < 0 || !report.has_effect) {
        object_free(kind->type, object);
        return rc;
    }
    return core_put_object(core, caller, edit->kind, PUT_MODIFY, object, err);
}

static bool request_needs(const struct request *request, enum kind kind, const char *name)
{
    if (kind == KIND_COMPLEX)
        return pairs_get(&request->hard, name) || pairs_get(&request->soft, name) ||
               pairs_get(&request->master_hard, name) || pairs_get(&request->slave_hard, name);
    if (kind == KIND_JOB_CLASS)
        return request->job_class && job_class_matches(name, request->job_class);
    return streq(kind == KIND_PE           ? request->pe
                 : kind == KIND_CHECKPOINT ? request->checkpoint
                                           : request->project,
                 name);
}

/* A run may have been granted what its job no longer asks for. */
static bool job_needs(const struct job *job, enum kind kind, const char *name)
{
    const struct run *run;
    LIST_FOREACH (run, &job->runs, of_job)
        if (request_needs(allocation_request(run->allocation), kind, name))
            return true;
    return request_needs(job_request(job), kind, name);
}

static int check_unused_by_jobs(struct core *core, enum kind kind, const char *name, struct error *err)
{
    const struct job *job;
    if (kind == KIND_QUEUE || kind == KIND_HOST) {
        EACH (struct instance, instance, sched_instances(core->sched))
            if ((instance_used_slots(instance) || sched_is_reserved(core->sched, instance)) &&
                streq(name, kind == KIND_QUEUE ? instance_values(instance)->name : node_name(instance_node(instance))))
                return instance_used_slots(instance)
                           ? error_refuse(err, REPLY_QUEUE_HAS_JOBS, "%s", instance_name(instance))
                           : error_refuse(err, REPLY_QUEUE_HAS_ADVANCES, "%s", instance_name(instance));
    } else if (kind == KIND_PE || kind == KIND_PROJECT || kind == KIND_COMPLEX || kind == KIND_CHECKPOINT ||
               kind == KIND_JOB_CLASS) {
        for (uint32_t id = 0; (job = idmap_next(&core->jobs, &id));)
            if (job_needs(job, kind, name))
                return error_refuse(err, REPLY_OBJECT_USED_BY_JOB, "%s%s%u", kinds[kind].title, name, id);
    }
    return 0;
}

int core_remove_object(struct core *core, struct caller caller, enum kind kind, const char *name, struct error *err)
{
    if (kind == KIND_ADMIN_HOST && streq(name, core->master_host))
        return error_refuse(err, REPLY_MASTER_HOST_STAYS, "%s", name);
    if (kind == KIND_HOSTGROUP && rates_line_of_group(&core->costs->rates, name))
        return error_refuse(err, REPLY_GROUP_HAS_RATES, "%s%u", name, rates_line_of_group(&core->costs->rates, name));

    if (catalog_check_remove(&core->catalog, kind, name, err) < 0 || check_unused_by_jobs(core, kind, name, err) < 0)
        return -EBUSY;
    remove_named(core, caller.who, kind, name);
    if (kind == KIND_SHARE_TREE)
        reply(core, caller, 0, REPLY_SHARE_TREE_REMOVED, "%s%s", caller.who->user, caller.who->host);
    else
        reply(core, caller, 0, REPLY_OBJECT_REMOVED, "%s%s%s%s", caller.who->user, caller.who->host, name,
              kinds[kind].removal_list);
    return 0;
}

void objects_loaded(struct core *core)
{
    terms_find_complexes(core);
    core->sched_params = sched_config_params(catalog_sched_config(&core->catalog));
    MAP_EACH (const struct host, host, &core->catalog.objects[KIND_HOST])
        if (!streq(host->name, GLOBAL))
            core_host(core, host->name);
}

void core_rename_listed_hosts(struct core *core)
{
    AUTO(freep) char *master = core->master_host;
    core->master_host = host_label(master);
    for (enum kind kind = KIND_ADMIN_HOST; kind <= KIND_SUBMIT_HOST; kind++) {
        AUTO(vec_free) struct vec hosts = map_sorted(&core->catalog.objects[kind]);
        EACH (struct member, host, &hosts) {
            AUTO(freep) char *label = host_label(host->name);
            if (!streq(label, host->name) && host_is_in_aliases(label)) {
                core_log(core, LOG_LEVEL_WARNING, "by host_aliases, the %s %s is now %s", kinds[kind].list, host->name,
                         label);
                put_named(core, NULL, kind, label);
                remove_named(core, NULL, kind, host->name);
            }
        }
    }
}
