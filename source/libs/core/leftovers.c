#include "core/leftovers.h"

#include "core/output.h"
#include "model/card.h"

struct leftover {
    uint64_t id;
    char *host;
    struct vec map_grants;
    struct buf unknown;
};

/* clang-format off */
static const struct field leftover_fields[] = {
    MEMBER(1, struct leftover, id,         codec_u64),
    MEMBER(2, struct leftover, host,       codec_string),
    MEMBER(3, struct leftover, map_grants, codec_map_grants),
};
/* clang-format on */
DECLARE_OBJECT(leftover)
const struct object_type leftover_type =
    OBJECT_TYPE("leftover", struct leftover, leftover_fields, KEEPS_UNKNOWN(struct leftover));

static bool is_whole(const struct map_grant *grant)
{
    return grant->resource && grant->id && grant->host;
}

static void adopt(struct core *core, struct exec_host *host, struct leftover *leftover)
{
    map_put_bytes(&host->leftovers, &leftover->id, sizeof leftover->id, leftover);
    sched_hold_ids(core->sched, &leftover->map_grants);
}

void leftover_add(struct core *core, struct exec_host *host, uint64_t id, const struct vec *map_grants)
{
    if (map_grants->count == 0 || map_get_bytes(&host->leftovers, &id, sizeof id))
        return;
    AUTO(leftover_freep) struct leftover *leftover = xmalloc(sizeof *leftover);
    struct spool_key key = number_key(TABLE_LEFTOVER, id);
    *leftover = (struct leftover){ id, xstrdup(host->name) };
    EACH (struct map_grant, grant, map_grants)
        if (is_whole(grant) && (grant->global || streq(grant->host, host->name)))
            vec_push(&leftover->map_grants, object_copy(&map_grant_type, grant));
    if (leftover->map_grants.count == 0)
        return;
    record_put(core, &key, &leftover_type, leftover);
    adopt(core, host, TAKE(leftover));
}

/* The caller frees it. */
static struct leftover *take(struct core *core, struct exec_host *host, uint64_t id)
{
    struct leftover *leftover = map_remove_bytes(&host->leftovers, &id, sizeof id);
    if (!leftover)
        return NULL;
    struct spool_key key = number_key(TABLE_LEFTOVER, id);
    record_remove(core, &key);
    sched_release_ids(core->sched, &leftover->map_grants);
    return leftover;
}

void leftover_end(struct core *core, struct exec_host *host, uint64_t id)
{
    object_free(&leftover_type, take(core, host, id));
}

void leftovers_keep_only(struct core *core, struct exec_host *host, const struct map *known)
{
    MAP_EACH (struct leftover, leftover, &host->leftovers)
        if (!map_get_bytes(known, &leftover->id, sizeof leftover->id))
            leftover_end(core, host, leftover->id);
}

/* The cluster's other ids, such as ports and licences, are needed by the jobs that run again elsewhere. */
static bool outlasts_loss(const struct map_grant *grant)
{
    AUTO(card_clear) struct card card = card_of(grant->resource, grant->global, grant->id, &grant->properties);
    return !grant->global || card.uuid || card.devices.count;
}

void leftovers_give_up(struct core *core, struct exec_host *host)
{
    bool deleted = !catalog_find(&core->catalog, KIND_HOST, host->name);
    MAP_EACH (struct leftover, leftover, &host->leftovers) {
        AUTO(vec_free) struct vec kept = { 0 };
        EACH (struct map_grant, grant, &leftover->map_grants)
            if (!deleted && outlasts_loss(grant))
                vec_push(&kept, grant);
        if (kept.count == leftover->map_grants.count)
            continue;
        AUTO(leftover_freep) struct leftover *old = take(core, host, leftover->id);
        leftover_add(core, host, old->id, &kept);
    }
}

int leftover_read(UNUSED const struct spool_key *key, const void *data, size_t size, void *core, struct error *err)
{
    AUTO(leftover_freep) struct leftover *leftover = object_new(&leftover_type);
    if (object_unpack(&leftover_type, leftover, data, size, err) < 0)
        return -EBADMSG;
    bool whole = leftover->host != NULL;
    EACH (struct map_grant, grant, &leftover->map_grants)
        whole &= is_whole(grant);
    if (!whole)
        return error_set(err, -EBADMSG, "the ids of a run that was given up are damaged");
    struct exec_host *host = core_host(core, leftover->host);
    adopt(core, host, TAKE(leftover));
    return 0;
}
