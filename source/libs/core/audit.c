/* The oldest entries go first, but those of each source keep a part of the room. So neither actions on jobs nor a host
 * that comes and goes can push out what was done to the configuration. */
#include "core/audit.h"

#include "core/output.h"
#include "model/difference.h"

#define BYTES_AN_ENTRY 512 /* on average, at most */
#define MOST_VALUE_BYTES (16 * KIB)
#define MOST_KEYS_A_CHANGE 1000U
#define DROPS_A_STEP 64

enum source { SOURCE_SETTINGS, SOURCE_ACTIONS, SOURCE_QMASTER, SOURCES };
static const uint64_t quarters_kept[SOURCES] = { 2, 1, 0 };

struct kept {
    uint64_t serial;
    size_t size;
    char packed[];
};

struct lane {
    struct vec entries; /* of struct kept, by their numbers */
    uint32_t first;     /* those before it are gone */
    uint64_t bytes;
};

struct audit {
    struct lane lanes[SOURCES];
    uint64_t last;
};

static struct audit *audit_of(struct core *core)
{
    if (!core->audit)
        core->audit = xcalloc(1, sizeof *core->audit);
    return core->audit;
}

static struct lane *lane_of(struct core *core, const struct audit_entry *entry)
{
    return &audit_of(core)->lanes[!entry->user ? SOURCE_QMASTER : entry->is_setting ? SOURCE_SETTINGS : SOURCE_ACTIONS];
}

static struct kept *kept_at(const struct lane *lane, uint32_t index)
{
    return index < lane->entries.count ? lane->entries.items[index] : NULL;
}

static uint32_t index_from(const struct lane *lane, uint64_t serial)
{
    uint32_t low = lane->first;
    for (uint32_t high = lane->entries.count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (kept_at(lane, middle)->serial < serial)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static struct kept *kept_new(struct lane *lane, uint64_t serial, const void *data, size_t size)
{
    struct kept *kept = xmalloc(sizeof *kept + size);
    *kept = (struct kept){ serial, size };
    memcpy(kept->packed, data, size);
    lane->bytes += size;
    return kept;
}

static void kept_free(struct lane *lane, struct kept *kept)
{
    lane->bytes -= kept->size;
    free(kept);
}

/* The one whose oldest entry is to go; NULL within the bounds. */
static struct lane *lane_to_trim(struct core *core)
{
    struct lane *lanes = audit_of(core)->lanes, *chosen = NULL;
    uint64_t most = core->catalog.config->qmaster.history_entries, count = 0, bytes = 0;
    uint64_t most_bytes = MAX(most * BYTES_AN_ENTRY, MIB);
    for (enum source source = 0; source < SOURCES; source++) {
        count += lanes[source].entries.count - lanes[source].first;
        bytes += lanes[source].bytes;
    }
    for (enum source source = 0; source < SOURCES; source++) {
        struct lane *lane = &lanes[source];
        bool is_over = (count > most && lane->entries.count - lane->first > most * quarters_kept[source] / 4) ||
                       (bytes > most_bytes && lane->bytes > most_bytes * quarters_kept[source] / 4);
        if (is_over && (!chosen || kept_at(lane, lane->first)->serial < kept_at(chosen, chosen->first)->serial))
            chosen = lane;
    }
    return chosen;
}

static void drop_oldest(struct core *core, struct lane *lane)
{
    struct kept *kept = kept_at(lane, lane->first++);
    uint32_t left = lane->entries.count - lane->first;
    record_drop(core, TABLE_AUDIT, kept->serial);
    kept_free(lane, kept);
    if (lane->first > left) {
        memmove((void *)lane->entries.items, (void *)(lane->entries.items + lane->first), left * sizeof(void *));
        vec_truncate(&lane->entries, left);
        lane->first = 0;
    }
}

bool audit_work(struct core *core)
{
    int count = 0;
    for (struct lane *lane; count < DROPS_A_STEP && (lane = lane_to_trim(core)); count++)
        drop_oldest(core, lane);
    return count > 0;
}

/* Returns the copy that *text then points to, if it needs one. */
static char *cut_short(char **text)
{
    if (!*text || strnlen(*text, MOST_VALUE_BYTES + 1) <= MOST_VALUE_BYTES)
        return NULL;
    return *text = xasprintf("%.*s...", (int)MOST_VALUE_BYTES, *text);
}

uint64_t audit_put(struct core *core, const struct identity *who, struct audit_entry entry, uint64_t serial)
{
    UNUSED AUTO(freep) char *old = cut_short(&entry.old), *new = cut_short(&entry.new),
                            *detail = cut_short(&entry.detail);
    AUTO(buf_free) struct buf packed = { 0 };
    entry.usec = entry.usec ? entry.usec : core->now_usec;
    entry.user = who ? who->user : NULL;
    entry.host = who ? who->host : NULL;
    object_pack(&audit_entry_type, &entry, &packed);

    struct lane *lane = lane_of(core, &entry);
    uint32_t index = index_from(lane, serial);
    struct kept *before = kept_at(lane, index);
    if (before && before->serial == serial) {
        kept_free(lane, before);
        lane->entries.items[index] = kept_new(lane, serial, packed.data, packed.size);
    } else {
        serial = ++core->audit->last;
        vec_push(&lane->entries, kept_new(lane, serial, packed.data, packed.size));
    }
    struct spool_key key = number_key(TABLE_AUDIT, serial);
    spool_batch_put(&core->records, &key, packed.data, packed.size);
    if (core->catalog.config->qmaster.history_entries && (lane = lane_to_trim(core))) /* this change may raise a 0 */
        drop_oldest(core, lane);
    return serial;
}

void audit_note(struct core *core, const struct identity *who, const char *kind, const char *object, const char *action,
                const char *detail)
{
    struct audit_entry entry = {
        .kind = (char *)kind, .object = (char *)object, .action = (char *)action, .detail = (char *)detail
    };
    audit_put(core, who, entry, 0);
}

static void note_difference(struct core *core, const struct identity *who, struct audit_entry entry,
                            struct difference *difference)
{
    AUTO(freep) char *instance = difference->where ? xasprintf("%s@%s", entry.object, difference->where) : NULL;
    difference_abridge(difference);
    entry.object = instance ? instance : entry.object;
    entry.key = difference->key;
    entry.old = difference->old;
    entry.new = difference->new;
    audit_put(core, who, entry, 0);
}

void audit_note_object(struct core *core, const struct identity *who, enum kind kind, const void *old, const void *new)
{
    AUTO(differences_free) struct vec differences = { 0 };
    struct audit_entry entry = { .kind = (char *)audit_kind_word(kind),
                                 .object = (char *)object_name(old ? old : new),
                                 .action = !old  ? "added"
                                           : new ? "changed"
                                                 : "removed",
                                 .is_setting = true };
    if (!old || !new)
        audit_put(core, who, entry, 0);
    if (who) /* what qmaster adds and removes has only defaults */
        object_differences(kind, old, new, &differences);
    for (uint32_t i = 0; i < MIN(differences.count, MOST_KEYS_A_CHANGE); i++)
        note_difference(core, who, entry, differences.items[i]);
    if (differences.count > MOST_KEYS_A_CHANGE) {
        AUTO(freep) char *rest = xasprintf("%u more keys", differences.count - MOST_KEYS_A_CHANGE);
        entry.detail = rest;
        audit_put(core, who, entry, 0);
    }
}

bool core_next_audit(const struct core *core, uint64_t *serial, struct audit_entry *ret)
{
    const struct kept *next = NULL;
    for (enum source source = 0; core->audit && source < SOURCES; source++) {
        const struct lane *lane = &core->audit->lanes[source];
        const struct kept *kept = kept_at(lane, index_from(lane, *serial + 1));
        if (kept && (!next || kept->serial < next->serial))
            next = kept;
    }
    struct error unreachable; /* it was packed here, or checked when it was read */
    if (next) {
        *serial = next->serial;
        object_unpack(&audit_entry_type, ret, next->packed, next->size, &unreachable);
    }
    return next != NULL;
}

int audit_read(const struct spool_key *key, const void *data, size_t size, void *core, struct error *err)
{
    AUTO(audit_entry_clear) struct audit_entry entry = { 0 };
    uint64_t serial = spool_key_number(key, 1);
    if (object_unpack(&audit_entry_type, &entry, data, size, err) < 0 || !entry.kind || !entry.object ||
        !entry.action || serial <= audit_of(core)->last)
        return error_set(err, -EBADMSG, "an entry of the history of changes is damaged");
    struct lane *lane = lane_of(core, &entry);
    vec_push(&lane->entries, kept_new(lane, serial, data, size));
    audit_of(core)->last = serial;
    return 0;
}

void audit_free(struct core *core)
{
    for (enum source source = 0; core->audit && source < SOURCES; source++) {
        struct lane *lane = &core->audit->lanes[source];
        for (uint32_t i = lane->first; i < lane->entries.count; i++)
            free(kept_at(lane, i));
        vec_free(&lane->entries);
    }
    free(TAKE(core->audit));
}
