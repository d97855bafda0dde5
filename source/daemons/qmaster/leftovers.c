#include "leftovers.h"

#include "model/card.h"
#include "store.h"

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

static void adopt(struct master *master, struct execd *execd, struct leftover *leftover)
{
    map_put_bytes(&execd->leftovers, &leftover->id, sizeof leftover->id, leftover);
    sched_hold_ids(master->sched, &leftover->map_grants);
}

void leftover_add(struct master *master, struct execd *execd, uint64_t id, const struct vec *map_grants)
{
    if (map_grants->count == 0 || map_get_bytes(&execd->leftovers, &id, sizeof id))
        return;
    AUTO(leftover_freep) struct leftover *leftover = xmalloc(sizeof *leftover);
    struct spool_key key = number_key(TABLE_LEFTOVER, id);
    *leftover = (struct leftover){ id, xstrdup(execd->host) };
    EACH (struct map_grant, grant, map_grants)
        if (is_whole(grant) && (grant->global || streq(grant->host, execd->host)))
            vec_push(&leftover->map_grants, object_copy(&map_grant_type, grant));
    if (leftover->map_grants.count == 0)
        return;
    store_put(master, &key, &leftover_type, leftover);
    adopt(master, execd, TAKE(leftover));
}

/* The caller frees it. */
static struct leftover *take(struct master *master, struct execd *execd, uint64_t id)
{
    struct leftover *leftover = map_remove_bytes(&execd->leftovers, &id, sizeof id);
    if (!leftover)
        return NULL;
    struct spool_key key = number_key(TABLE_LEFTOVER, id);
    store_remove(master, &key);
    sched_release_ids(master->sched, &leftover->map_grants);
    return leftover;
}

void leftover_end(struct master *master, struct execd *execd, uint64_t id)
{
    object_free(&leftover_type, take(master, execd, id));
}

void leftovers_keep_only(struct master *master, struct execd *execd, const struct map *known)
{
    MAP_EACH (struct leftover, leftover, &execd->leftovers)
        if (!map_get_bytes(known, &leftover->id, sizeof leftover->id))
            leftover_end(master, execd, leftover->id);
}

/* The cluster's other ids, such as ports and licences, are needed by the jobs that run again elsewhere. */
static bool outlasts_loss(const struct map_grant *grant)
{
    AUTO(card_clear) struct card card = card_of(grant->resource, grant->global, grant->id, &grant->properties);
    return !grant->global || card.uuid || card.devices.count;
}

void leftovers_give_up(struct master *master, struct execd *execd)
{
    bool deleted = !catalog_find(&master->catalog, KIND_HOST, execd->host);
    MAP_EACH (struct leftover, leftover, &execd->leftovers) {
        AUTO(vec_free) struct vec kept = { 0 };
        EACH (struct map_grant, grant, &leftover->map_grants)
            if (!deleted && outlasts_loss(grant))
                vec_push(&kept, grant);
        if (kept.count == leftover->map_grants.count)
            continue;
        AUTO(leftover_freep) struct leftover *old = take(master, execd, leftover->id);
        leftover_add(master, execd, old->id, &kept);
    }
}

static int read_leftover(UNUSED const struct spool_key *key, const void *data, size_t size, void *master,
                         struct error *err)
{
    AUTO(leftover_freep) struct leftover *leftover = object_new(&leftover_type);
    if (object_unpack(&leftover_type, leftover, data, size, err) < 0)
        return -EBADMSG;
    bool whole = leftover->host != NULL;
    EACH (struct map_grant, grant, &leftover->map_grants)
        whole &= is_whole(grant);
    if (!whole)
        return error_set(err, -EBADMSG, "the ids of a run that was given up are damaged");
    struct execd *execd = execd_get(master, leftover->host);
    adopt(master, execd, TAKE(leftover));
    return 0;
}

int leftovers_load(struct master *master, struct error *err)
{
    return store_scan(master, TABLE_LEFTOVER, read_leftover, err);
}
