#include "core/terms.h"

#include "core/content.h"
#include "core/output.h"
#include "model/codecs.h"
#include "model/complex.h"
#include "model/host.h"
#include "model/implicit.h"
#include "model/people.h"

#include <math.h>

static const struct codec codec_limits = CODEC_OBJECTS(run_limit_type);

/* clang-format off */
DECLARE_OBJECT(host_terms)
MESSAGE(host_terms,
    MEMBER(2, struct host_terms, nice,          codec_i32),
    MEMBER(3, struct host_terms, usage_scaling, codec_strings),
    MEMBER(4, struct host_terms, limits,        codec_limits))

static const struct codec codec_host_terms = CODEC_OBJECTS(host_terms_type);

DECLARE_OBJECT(terms)
MESSAGE(terms,
    MEMBER(1, struct terms, digest,       codec_bytes),
    MEMBER(2, struct terms, department,   codec_string),
    MEMBER(5, struct terms, bytes_a_slot, codec_double),
    MEMBER(6, struct terms, hosts,        codec_host_terms))
/* clang-format on */

/* One limit, soft or hard, and what the job says of it. */
struct asked_limit {
    enum limit limit; /* LIMIT_COUNT for m_mem_free, which no queue has */
    bool hard;
    const struct centry *centry;
    const char *of_all, *of_master, *of_slaves;
    bool overrides_queue;
};

static char *name_limit(enum limit limit, bool hard)
{
    if (limit == LIMIT_COUNT)
        return xstrdup(MEMORY_COMPLEX);
    char *name = xmalloc(sizeof "h_" + strlen(limit_names[limit]));
    stpcpy(stpcpy(name, hard ? "h_" : "s_"), limit_names[limit]);
    return name;
}

void terms_find_complexes(struct core *core)
{
    for (unsigned i = 0; i < 2 * LIMIT_COUNT; i++) {
        AUTO(freep) char *name = name_limit(i / 2, i % 2);
        core->limit_complexes[i] = catalog_find(&core->catalog, KIND_COMPLEX, name);
    }
    const struct centry *memory = catalog_find(&core->catalog, KIND_COMPLEX, MEMORY_COMPLEX);
    core->memory_complex = memory && memory->type == TYPE_MEMORY ? memory : NULL;
}

bool host_offers(const struct core *core, const struct node *node, const struct centry *centry)
{
    const struct host *global = catalog_find(&core->catalog, KIND_HOST, GLOBAL);
    return centry == core->memory_complex || centry_is_among(centry, &global->complex_values) ||
           (node_config(node) && centry_is_among(centry, &node_config(node)->complex_values));
}

/* The job's request; or else a consumable's default, where that is taken from a capacity; or else the queue's value. */
static struct amount limit_in(const struct core *core, const struct asked_limit *asked, const struct share *share,
                              bool of_master)
{
    const struct centry *centry = asked->centry;
    const struct queue *queue = instance_values(share->instance);
    const char *requested = text_or(of_master          ? asked->of_master
                                    : share->is_spared ? NULL
                                                       : asked->of_slaves,
                                    asked->of_all);
    struct amount amount = asked->limit == LIMIT_COUNT ? (struct amount){ .value = INFINITY }
                                                       : (asked->hard ? queue->hard : queue->soft)[asked->limit];
    bool takes_default =
        !requested && centry && centry->consumable &&
        (host_offers(core, instance_node(share->instance), centry) || centry_is_among(centry, &queue->complex_values));
    const char *text = requested ? requested : takes_default ? centry->default_request : NULL;
    double value;
    if (text && centry && centry_measure(centry, text, &value, &(struct error){ 0 }) == 0 &&
        (requested && (value > 0 || asked->limit != LIMIT_COUNT) ? value < amount.value || asked->overrides_queue
                                                                 : value > 0))
        return (struct amount){ (char *)text, value };
    return amount;
}

struct share allocation_share_on(const struct allocation *allocation, const char *host)
{
    struct share sum = { allocation->shares[0].instance };
    for (const struct share *share = allocation->shares; share < allocation->shares + allocation->count; share++) {
        if (streq(node_name(instance_node(share->instance)), host)) {
            sum.instance = sum.slots ? sum.instance : share->instance;
            sum.slots += share->slots;
            sum.is_master |= share->is_master;
            sum.is_spared |= share->is_spared;
        }
    }
    return sum;
}

static bool is_for_each_slot(const struct asked_limit *asked)
{
    return asked->limit != LIMIT_RT && asked->limit != LIMIT_FSIZE && asked->limit != LIMIT_CORE &&
           !(asked->centry && asked->centry->consumable > CONSUMABLE_PER_SLOT);
}

static void add_limit(const struct asked_limit *asked, struct amount amount, struct host_terms *terms)
{
    if (isinf(amount.value))
        return;
    struct run_limit *entry = xmalloc(sizeof *entry);
    *entry = (struct run_limit){ name_limit(asked->limit, asked->hard), xstrdup(amount.text), amount.value,
                                 asked->centry && asked->centry->consumable > CONSUMABLE_PER_SLOT };
    vec_push(&terms->limits, entry);
}

/* The shortest of its queues ends it, and the master keeps the time. */
static void limit_time(const struct core *core, const struct allocation *allocation, const struct asked_limit *asked,
                       struct terms *terms)
{
    struct amount least = { .value = INFINITY };
    for (const struct share *share = allocation->shares; share < allocation->shares + allocation->count; share++) {
        for (int of_master = share->slots == share->is_master; of_master <= share->is_master; of_master++) {
            struct amount other = limit_in(core, asked, share, of_master);
            least = other.value < least.value ? other : least;
        }
    }
    if (terms->hosts.count)
        add_limit(asked, least, terms->hosts.items[0]);
}

static void limit_hosts(const struct core *core, const struct share *shares, const struct asked_limit *asked,
                        struct terms *terms)
{
    for (uint32_t i = 0; i < terms->hosts.count; i++) {
        struct amount amount = limit_in(core, asked, &shares[i], i == 0);
        if (isinf(amount.value))
            continue;
        double each = amount.value, others = shares[i].slots - 1;
        bool differs = i == 0 && (asked->of_master || asked->of_slaves);
        if (others > 0 && is_for_each_slot(asked))
            amount.value += others * (differs ? limit_in(core, asked, &shares[i], false).value : each);
        AUTO(buf_free) struct buf sum = { 0 };
        if (differs && amount.value != each && isfinite(amount.value) && asked->centry) {
            centry_format(asked->centry, amount.value, &sum);
            amount.text = sum.data;
        }
        add_limit(asked, amount, terms->hosts.items[i]);
        each = differs && is_for_each_slot(asked) ? amount.value / shares[i].slots : each;
        if (i == 0 && (asked->limit == LIMIT_VMEM || asked->limit == LIMIT_COUNT) && isfinite(each) &&
            (terms->bytes_a_slot == 0 || each < terms->bytes_a_slot))
            terms->bytes_a_slot = each;
    }
}

static struct asked_limit ask_limit(const struct request *request, enum limit limit, bool hard,
                                    const struct centry *centry)
{
    if (!centry)
        return (struct asked_limit){ limit, hard };
    return (struct asked_limit){ limit,
                                 hard,
                                 centry,
                                 pairs_get(&request->hard, centry->name),
                                 pairs_get(&request->master_hard, centry->name),
                                 pairs_get(&request->slave_hard, centry->name) };
}

static void add_host(struct share share, struct terms *terms)
{
    const struct node *node = instance_node(share.instance);
    struct host_terms *own = xmalloc(sizeof *own);
    *own = (struct host_terms){ instance_values(share.instance)->priority };
    if (node_config(node))
        strv_extend(&own->usage_scaling, &node_config(node)->usage_scaling);
    vec_push(&terms->hosts, own);
}

/* The instances must be up to date. */
static void work_out(const struct core *core, const struct request *request, const struct allocation *allocation,
                     bool overrides_queue, struct terms *ret)
{
    AUTO(freep) struct share *shares = xcalloc(allocation->count, sizeof *shares);
    for (const struct share *share = allocation->shares; share < allocation->shares + allocation->count; share++) {
        if (share->first_on_host) {
            shares[ret->hosts.count] = allocation_share_on(allocation, node_name(instance_node(share->instance)));
            add_host(shares[ret->hosts.count], ret);
        }
    }
    for (unsigned i = 0; i < 2 * LIMIT_COUNT; i++) {
        struct asked_limit asked = ask_limit(request, i / 2, i % 2, core->limit_complexes[i]);
        asked.overrides_queue = overrides_queue;
        if (asked.limit == LIMIT_RT)
            limit_time(core, allocation, &asked, ret);
        else
            limit_hosts(core, shares, &asked, ret);
    }
    struct asked_limit memory = ask_limit(request, LIMIT_COUNT, true, core->memory_complex);
    limit_hosts(core, shares, &memory, ret);
}

/* Takes the members of the terms, which have their spec. */
static struct terms *adopt(struct core *core, struct terms *given)
{
    struct terms *terms = xmalloc(sizeof *terms);
    *terms = *given;
    *given = (struct terms){ 0 };
    terms->references = 1;
    EACH (struct run_limit, limit, &((struct host_terms *)terms->hosts.items[0])->limits) {
        if (streq(limit->name, "h_rt")) {
            terms->seconds = limit->value;
            terms->has_h_rt = true;
        } else if (streq(limit->name, "s_rt")) {
            terms->soft_seconds = limit->value;
        }
    }
    if (terms->id)
        map_put_bytes(&core->terms, terms->packed.data, terms->packed.size, terms);
    return terms;
}

/* Takes the members of the terms. */
static struct terms *intern(struct core *core, const struct job *job, struct content *spec, struct terms *own)
{
    buf_append(&own->digest, spec->digest, DIGEST_BYTES);
    if (!job_is_array(job)) {
        own->spec = content_hold(spec);
        return adopt(core, own);
    }
    buf_reserve(&own->packed, 128);
    object_pack(&terms_type, own, &own->packed);
    struct terms *known = map_get_bytes(&core->terms, own->packed.data, own->packed.size);
    if (known) {
        buf_free(&own->packed);
        known->references++;
        return known;
    }
    own->spec = content_hold(spec);
    struct spool_key key = number_key(TABLE_TERMS, own->id = ++core->last.run);
    spool_batch_put(&core->records, &key, own->packed.data, own->packed.size);
    return adopt(core, own);
}

struct terms *terms_make(struct core *core, const struct job *job, const struct allocation *allocation)
{
    /* This comes first, as it also brings the instances up to date. */
    const char *department = sched_job_department(core->sched, &job->sched);
    AUTO(terms_clear) struct terms own = { .department =
                                               streq(department, DEFAULT_DEPARTMENT) ? NULL : xstrdup(department) };
    work_out(core, allocation_request(allocation), allocation, false, &own);
    return intern(core, job, job->spec, &own);
}

static void copy_limits(const struct host_terms *from, const struct strv *names, bool named, struct host_terms *to)
{
    EACH (struct run_limit, limit, &from->limits)
        if (strv_contains(names, limit->name) == named)
            vec_push(&to->limits, object_copy(&run_limit_type, limit));
}

struct terms *terms_amend(struct core *core, const struct run *run, const struct job_spec *spec,
                          const struct strv *names)
{
    const struct terms *old = run->terms;
    AUTO(terms_clear) struct terms new = { 0 }, own = { .department = xstrdup(old->department) };
    AUTO(buf_free) struct buf packed = { 0 };
    sched_instances(core->sched);
    work_out(core, &spec->request, run->allocation, true, &new);
    for (uint32_t i = 0; i < MIN(old->hosts.count, new.hosts.count); i++) {
        const struct host_terms *before = old->hosts.items[i];
        struct host_terms *host = xmalloc(sizeof *host);
        *host = (struct host_terms){ before->nice };
        strv_extend(&host->usage_scaling, &before->usage_scaling);
        copy_limits(before, names, false, host);
        copy_limits(new.hosts.items[i], names, true, host);
        vec_push(&own.hosts, host);
    }
    bool of_memory =
        strv_contains(names, "h_vmem") || strv_contains(names, "s_vmem") || strv_contains(names, MEMORY_COMPLEX);
    own.bytes_a_slot = of_memory ? new.bytes_a_slot : old->bytes_a_slot;
    object_pack(&job_spec_type, spec, &packed);
    struct content *content = content_intern(core, packed.data, packed.size, false);
    struct terms *terms = intern(core, run->job, content, &own);
    content_release(core, content);
    return terms;
}

bool terms_has_limit(const struct core *core, const struct centry *centry)
{
    for (unsigned i = 0; i < 2 * LIMIT_COUNT; i++)
        if (core->limit_complexes[i] == centry)
            return true;
    return centry == core->memory_complex;
}

void terms_pack_own(const struct run *run, struct buf *out)
{
    struct terms terms = *run->terms; /* borrowed */
    if (terms.spec == run->job->spec)
        terms.digest = (struct buf){ 0 };
    buf_reserve(out, 128);
    object_pack(&terms_type, &terms, out);
}

/* Without a digest, the spec is the usual one. */
static struct terms *unpack(struct core *core, uint64_t id, struct content *usual, const void *data, size_t size)
{
    AUTO(terms_clear) struct terms terms = { .id = id };
    if (object_unpack(&terms_type, &terms, data, size, &(struct error){ 0 }) < 0 || terms.hosts.count == 0 ||
        !(terms.spec = terms.digest.size ? content_find(core, &terms.digest, false) : content_hold(usual)))
        return NULL;
    if (terms.digest.size == 0)
        buf_append(&terms.digest, terms.spec->digest, DIGEST_BYTES);
    buf_append(&terms.packed, data, id ? size : 0);
    return adopt(core, &terms);
}

struct terms *terms_of_record(struct core *core, const struct job *job, const struct run_record *record)
{
    struct terms *terms = map_get_bytes(&core->loaded_terms, &record->terms, sizeof record->terms);
    if (terms)
        terms->references++;
    return terms || !record->own_terms.size
               ? terms
               : unpack(core, 0, job->spec, record->own_terms.data, record->own_terms.size);
}

void terms_release(struct core *core, struct terms *terms)
{
    if (--terms->references)
        return;
    if (terms->id) {
        record_drop(core, TABLE_TERMS, terms->id);
        map_remove_bytes(&core->terms, terms->packed.data, terms->packed.size);
    }
    content_release(core, terms->spec);
    buf_free(&terms->packed);
    object_free(&terms_type, terms);
}

int terms_read(const struct spool_key *key, const void *data, size_t size, void *context, struct error *err)
{
    struct core *core = context;
    uint64_t id = spool_key_number(key, 1);
    bool is_new = id && !map_get_bytes(&core->terms, data, size) && !map_get_bytes(&core->loaded_terms, &id, sizeof id);
    struct terms *terms = is_new ? unpack(core, id, NULL, data, size) : NULL;
    if (!terms)
        return error_set(err, -EBADMSG, "the terms of a run are damaged, or have lost their request");
    map_put_bytes(&core->loaded_terms, &id, sizeof id, terms);
    return 0;
}

void terms_loaded(struct core *core)
{
    MAP_EACH (struct terms, terms, &core->loaded_terms)
        terms_release(core, terms);
    map_free(&core->loaded_terms);
}

bool terms_scale_usage(const struct terms *terms)
{
    EACH (struct host_terms, host, &terms->hosts)
        if (host->usage_scaling.count)
            return true;
    return false;
}

const struct host_terms *run_terms_on(const struct run *run, const char *host)
{
    const struct vec *hosts = &run->terms->hosts;
    const struct share *shares = run->allocation->shares;
    for (uint32_t i = 0, place = 0; i < run->allocation->count && place < hosts->count;
         place += shares[i++].first_on_host)
        if (streq(node_name(instance_node(shares[i].instance)), host))
            return hosts->items[place];
    return hosts->items[0];
}

struct vec run_limits(const struct run *run, const struct part *part)
{
    struct vec limits = { 0 };
    EACH (struct run_limit, limit, &run_terms_on(run, (part ? part->host : run->host)->name)->limits)
        if (!part || !streq(text_or(strchr(text_or(limit->name, ""), '_'), ""), "_rt")) /* the master keeps the time */
            vec_push(&limits, limit);
    return limits;
}

double run_mean_bytes_a_slot(const struct run *run, uint64_t start_usec, uint64_t end_usec)
{
    double sum = 0;
    uint64_t since = start_usec;
    if (run->record.changes.count == 0 || end_usec <= start_usec)
        return run->terms->bytes_a_slot;
    EACH (struct resource_change, change, &run->record.changes) {
        uint64_t until = MAX(since, MIN(change->usec, end_usec));
        sum += change->bytes_a_slot * (double)(until - since);
        since = until;
    }
    return (sum + run->terms->bytes_a_slot * (double)(end_usec - since)) / (double)(end_usec - start_usec);
}
