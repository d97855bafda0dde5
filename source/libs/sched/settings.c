#include "sched/settings.h"

/* A queue's plain values, or one override. Its queue and its instances hold references, so an orphan keeps its own. */
struct setting {
    struct override source;    /* first, so that a vec of settings is one of overrides */
    const struct field *field; /* NULL if it overrides nothing */
    struct queue *values;      /* of an override, only that field is set */
    uint32_t references;
};

static struct setting *plain_new(struct queue *values)
{
    struct setting *setting = xmalloc(sizeof *setting);
    *setting = (struct setting){ .values = values, .references = 1 };
    return setting;
}

static struct setting *override_new(const struct override *override)
{
    struct setting *setting = plain_new(xcalloc(1, sizeof(struct queue)));
    setting->source =
        (struct override){ xstrdup(override->attribute), xstrdup(override->target), xstrdup(override->value) };
    const struct field *field = object_field(&queue_type, override->attribute);
    if (field && field != queue_type.fields && !(field->flags & FIELD_OBSOLETE)) {
        setting->field = field;
        queue_apply_override(setting->values, override);
    }
    return setting;
}

static void setting_put(struct sched *sched, struct setting *setting)
{
    if (!setting || --setting->references)
        return;
    const struct access *access = &setting->values->access;
    sched->access_epoch +=
        access->user_lists.count || access->xuser_lists.count || access->projects.count || access->xprojects.count;
    object_free(&queue_type, setting->values);
    free(setting->source.attribute);
    free(setting->source.target);
    free(setting->source.value);
    free(setting);
}

static struct vec *list_for(struct map *lists, const char *host)
{
    struct vec *list = map_get(lists, host);
    if (!list)
        map_put(lists, host, list = xcalloc(1, sizeof *list));
    return list;
}

static void lists_free(struct map *lists)
{
    MAP_EACH (struct vec, list, lists) {
        vec_free(list);
        free(list);
    }
    map_free(lists);
}

struct cluster_queue *settings_queue(struct sched *sched, const char *name)
{
    struct cluster_queue *queue = map_get(&sched->queues, name);
    if (!queue) {
        map_put(&sched->queues, name, queue = xcalloc(1, sizeof *queue));
        queue->name = xstrdup(name);
    }
    return queue;
}

void settings_free_queue(struct sched *sched, struct cluster_queue *queue)
{
    map_remove(&sched->queues, queue->name);
    setting_put(sched, queue->plain);
    EACH (struct setting, setting, &queue->overrides)
        setting_put(sched, setting);
    vec_free(&queue->overrides);
    lists_free(&queue->own);
    lists_free(&queue->inherited);
    map_free(&queue->groups);
    strv_free(&queue->hostlist);
    free(queue->name);
    free(queue);
}

const struct queue *settings_plain(const struct cluster_queue *queue)
{
    return queue->plain->values;
}

static bool follow_plain(struct sched *sched, struct cluster_queue *queue, const struct queue *config)
{
    struct queue values = *config;
    values.hosts = (struct strv){ 0 };
    values.overrides = (struct vec){ 0 };
    if (queue->plain && object_equal(&queue_type, queue->plain->values, &values))
        return false;
    setting_put(sched, queue->plain);
    queue->plain = plain_new(object_copy(&queue_type, &values));
    return true;
}

static bool follow_hostlist(struct cluster_queue *queue, const struct strv *hostlist)
{
    bool same = queue->hostlist.count == hostlist->count;
    for (uint32_t i = 0; same && i < hostlist->count; i++)
        same = streq(queue->hostlist.items[i], hostlist->items[i]);
    if (!same) {
        strv_free(&queue->hostlist);
        strv_extend(&queue->hostlist, hostlist);
    }
    return !same;
}

/* Returns whether it is for a group, which is left to settings_resolve_groups(). */
static bool file_override(struct cluster_queue *queue, struct setting *setting, bool present, struct strv *hosts)
{
    const char *target = setting->source.target;
    if (*target == '@')
        return true;
    strv_push(hosts, target);
    if (present)
        vec_push(list_for(&queue->own, target), setting);
    else
        vec_remove(list_for(&queue->own, target), setting);
    return false;
}

static bool follow_overrides(struct sched *sched, struct cluster_queue *queue, const struct vec *overrides,
                             struct strv *hosts)
{
    struct override_change change = queue_compare_overrides(&queue->overrides, overrides);
    AUTO(vec_free) struct vec tail = { 0 };
    bool of_groups = false;
    for (uint32_t i = change.first; i < queue->overrides.count; i++) {
        struct setting *setting = queue->overrides.items[i];
        if (i >= change.first + change.removed) {
            vec_push(&tail, setting);
            continue;
        }
        of_groups |= file_override(queue, setting, false, hosts);
        setting_put(sched, setting);
    }
    vec_truncate(&queue->overrides, change.first);
    for (uint32_t i = change.first; i < change.first + change.added; i++) {
        struct setting *setting = override_new(overrides->items[i]);
        of_groups |= file_override(queue, setting, true, hosts);
        vec_push(&queue->overrides, setting);
    }
    EACH (struct setting, setting, &tail)
        vec_push(&queue->overrides, setting);
    return of_groups;
}

bool settings_follow(struct sched *sched, struct cluster_queue *queue, const struct queue *config, struct strv *hosts)
{
    bool plain = follow_plain(sched, queue, config), listed = follow_hostlist(queue, &config->hosts);
    return follow_overrides(sched, queue, &config->overrides, hosts) || plain || listed;
}

static void note_group(const struct catalog *catalog, struct cluster_queue *queue, const char *name)
{
    if (*name != '@' || map_put(&queue->groups, name, queue))
        return;
    const struct hostgroup *group = catalog_find(catalog, KIND_HOSTGROUP, name);
    if (group)
        EACH (char, member, &group->members)
            note_group(catalog, queue, member);
}

void settings_resolve_groups(const struct sched *sched, struct cluster_queue *queue)
{
    lists_free(&queue->inherited);
    map_free(&queue->groups);
    EACH (char, name, &queue->hostlist)
        note_group(sched->catalog, queue, name);
    for (uint32_t i = queue->overrides.count; i-- > 0;) { /* backwards, so that the first of several groups wins */
        struct setting *setting = queue->overrides.items[i];
        const char *target = setting->source.target;
        const struct map *hosts = *target == '@' ? catalog_group_hosts(sched->catalog, target) : NULL;
        note_group(sched->catalog, queue, target);
        if (hosts)
            MAP_EACH (const char, host, hosts)
                vec_push(list_for(&queue->inherited, host), setting);
    }
}

/* Later ones win. */
static struct vec settings_for(const struct cluster_queue *queue, const char *host)
{
    const struct vec *lists[] = { map_get(&queue->inherited, host), map_get(&queue->own, host) };
    struct vec settings = { 0 };
    vec_push(&settings, queue->plain);
    for (size_t i = 0; i < ARRAY_SIZE(lists); i++)
        if (lists[i])
            EACH (struct setting, setting, lists[i])
                if (setting->field)
                    vec_push(&settings, setting);
    return settings;
}

bool settings_are_current(const struct instance *instance)
{
    const struct cluster_queue *queue = instance->queue;
    if (queue->overrides.count == 0)
        return instance->settings.count == 1 && instance->settings.items[0] == queue->plain;
    AUTO(vec_free) struct vec settings = settings_for(queue, instance->node->name);
    return settings.count == instance->settings.count &&
           memcmp(settings.items, instance->settings.items, settings.count * sizeof(void *)) == 0;
}

/* The attribute to which two groups of the host give different values, unless it has one of its own. */
static const char *find_ambiguity(const struct vec *settings)
{
    for (uint32_t i = settings->count; i-- > 1;) {
        const struct setting *setting = settings->items[i];
        bool differs = false, settled = *setting->source.target != '@';
        for (uint32_t k = i + 1; k < settings->count; k++) {
            const struct setting *other = settings->items[k];
            differs |= other->field == setting->field && !streq(other->source.value, setting->source.value);
            settled |= other->field == setting->field && *other->source.target != '@';
        }
        if (differs && !settled)
            return setting->field->name;
    }
    return NULL;
}

static void borrow_field(struct queue *values, const struct setting *setting)
{
    static const size_t sizes[] = {
        [STORE_BOOL] = sizeof(bool),           [STORE_U32] = sizeof(uint32_t),        [STORE_I32] = sizeof(int32_t),
        [STORE_U64] = sizeof(uint64_t),        [STORE_DOUBLE] = sizeof(double),       [STORE_STRING] = sizeof(char *),
        [STORE_STRINGS] = sizeof(struct strv), [STORE_AMOUNT] = sizeof(struct amount)
    };
    const struct field *field = setting->field;
    size_t size = field->codec->storage == STORE_OBJECT ? field->codec->type->size : sizes[field->codec->storage];
    memcpy(field_at(field, values), field_at(field, setting->values), size);
}

void settings_apply(struct sched *sched, struct instance *instance)
{
    struct cluster_queue *queue = instance->queue;
    if (!queue->plain) {
        queue->plain = plain_new(object_new(&queue_type));
        text_replace(&queue->plain->values->name, queue->name);
    }
    settings_release(sched, instance);
    instance->settings = settings_for(queue, instance->node->name);
    *instance->values = *queue->plain->values;
    EACH (struct setting, setting, &instance->settings) {
        setting->references++;
        if (setting->field)
            borrow_field(instance->values, setting);
    }
    instance->ambiguous = find_ambiguity(&instance->settings);
}

void settings_release(struct sched *sched, struct instance *instance)
{
    EACH (struct setting, setting, &instance->settings)
        setting_put(sched, setting);
    vec_free(&instance->settings);
}
