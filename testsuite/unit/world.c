#include "world.h"

#include "base/clock.h"
#include "client/dialect/dialect.h"
#include "model/edit.h"
#include "model/keyfile.h"
#include "unit.h"

#include <stdarg.h>

static struct consumption used_by(const struct toy *toy, uint64_t now)
{
    return (struct consumption){ { (double)(now - toy->started) * toy->allocation->slots } };
}

static struct consumption charge(const struct allocation *allocation, uint64_t now_usec, uint64_t *ret_since_usec,
                                 UNUSED void *context)
{
    *ret_since_usec = allocation->start_usec;
    return used_by(allocation->owner, now_usec / USEC_PER_SEC);
}

void world_open(struct world *world)
{
    *world = (struct world){ .now = 1700000000 };
    catalog_init(&world->catalog);
    world->sched = sched_new(&world->catalog, &world->accounts, (struct sched_hooks){ .charge = charge });
    world_set(world, KIND_SCHED_CONFIG, "name scheduler\nqueue_sort_method seqno\njob_load_adjustments NONE");
    sched_clock(world->sched, world->now * USEC_PER_SEC);
}

void world_close(struct world *world)
{
    while (world->alive.count)
        world_end(world, world->alive.items[world->alive.count - 1]);
    EACH (struct toy, toy, &world->toys) {
        request_clear(&toy->request);
        free(toy);
    }
    vec_free(&world->toys);
    vec_free(&world->alive);
    sched_free(world->sched);
    usage_accounts_free(&world->accounts);
    catalog_free(&world->catalog);
}

void world_changed(struct world *world, enum kind kind, const char *name)
{
    if (world->rebuilds)
        sched_invalidate(world->sched);
    sched_object_changed(world->sched, kind, name);
}

void world_set(struct world *world, enum kind kind, const char *format, ...)
{
    AUTO(keylines_free) struct vec lines = { 0 };
    const struct object_type *type = kinds[kind].type;
    char text[16384];
    struct error err;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    keylines_parse(text, &lines);
    const char *name = ((struct keyline *)lines.items[0])->value;
    void *before = catalog_find(&world->catalog, kind, name),
         *object = before ? object_copy(type, before) : object_new(type);
    text_replace(object, name);
    for (uint32_t i = 1; i < lines.count; i++) {
        const struct keyline *line = lines.items[i];
        if (kind == KIND_QUEUE ? queue_set(object, line->key, line->value, &err) < 0
                               : object_set(type, object, line->key, line->value, &err) < 0)
            ASSERT_TEXT(err.text, "no error");
    }
    catalog_put(&world->catalog, kind, object);
    world_changed(world, kind, name);
}

void world_add_hosts(struct world *world, uint32_t count, uint32_t slots)
{
    AUTO(buf_free) struct buf hosts = { 0 };
    for (uint32_t i = 0; i < count; i++) {
        world_set(world, KIND_HOST, "hostname h%u", i);
        buf_printf(&hosts, " h%u", i);
    }
    world_set(world, KIND_PE, "pe_name wide\nslots 9999\nallocation_rule $fill_up");
    world_set(world, KIND_QUEUE, "qname q\nhostlist%s\nslots %u\npe_list wide\nload_thresholds NONE", hosts.data,
              slots);
    for (uint32_t i = 0; i < count; i++) {
        AUTO(freep) char *host = xasprintf("h%u", i);
        struct edit edit = { KIND_QUEUE, EDIT_REPLACE, "q", "seq_no", host + 1 };
        CU_ASSERT(edit_apply(&edit, catalog_find(&world->catalog, KIND_QUEUE, "q"), host, &(struct error){ 0 }) >= 0);
    }
    world_changed(world, KIND_QUEUE, "q");
    for (uint32_t i = 0; i < count; i++)
        sched_report(world->sched, kept(xasprintf("h%u", i)), &(struct strv){ (char *[]){ "num_proc=1", NULL }, 1 });
}

struct request request_of(const char *user, const char *project, const char *resources)
{
    struct request request = { .owner = { .user = xstrdup(user), .group = xstrdup("staff") },
                               .project = xstrdup(project) };
    strv_split(&request.hard, resources, ",");
    return request;
}

struct toy *world_submit(struct world *world, struct request request, uint64_t seconds)
{
    struct toy *toy = xmalloc(sizeof *toy);
    *toy = (struct toy){ { .since_usec = world->now * USEC_PER_SEC }, request, .seconds = seconds };
    vec_push(&world->toys, toy);
    vec_push(&world->alive, toy);
    sched_job_init(world->sched, &toy->in_line, world->toys.count, &toy->request);
    sched_job_set_ready(world->sched, &toy->in_line, true);
    return toy;
}

struct toy *world_start_next(struct world *world)
{
    struct decision decision;
    while ((decision = sched_next(world->sched, world->now * USEC_PER_SEC)).kind != DECISION_START)
        if (decision.kind == DECISION_NONE)
            return NULL;
    struct sched_job *job = decision.job;
    struct allocation *allocation = decision.allocation;
    struct toy *toy = CONTAINER_OF(job, struct toy, in_line);
    sched_job_set_ready(world->sched, job, false);
    toy->allocation = allocation;
    allocation->owner = toy;
    toy->started = world->now;
    toy->ends = world->now + toy->seconds;
    return toy;
}

void world_end(struct world *world, struct toy *toy)
{
    struct usage_policy policy = usage_policy_of(catalog_sched_config(&world->catalog));
    if (toy->allocation) {
        usage_book(&world->accounts, &policy, toy->request.owner.user, toy->request.project, used_by(toy, world->now),
                   toy->started * USEC_PER_SEC, world->now * USEC_PER_SEC);
        sched_release(world->sched, TAKE(toy->allocation));
        sched_invalidate_tickets(world->sched, NULL);
    }
    sched_job_done(world->sched, &toy->in_line);
    vec_remove(&world->alive, toy);
    toy->over = true;
}

void world_advance(struct world *world, uint64_t seconds)
{
    world->now += seconds;
    sched_tick(world->sched, world->now * USEC_PER_SEC);
    for (uint32_t i = world->alive.count; i-- > 0;) {
        struct toy *toy = world->alive.items[i];
        if (toy->allocation && toy->ends <= world->now)
            world_end(world, toy);
    }
    while (world_start_next(world))
        continue;
}

const char *world_why(struct world *world, const struct toy *toy, bool plain)
{
    AUTO(strv_free) struct strv lines = { 0 };
    AUTO(reasons_free) struct vec reasons = { 0 };
    if (plain)
        sched_explain_job(world->sched, &toy->in_line, &reasons);
    else
        sched_would_fit(world->sched, &toy->request, VIEW_NOW, &reasons);
    dialect_word_all(&reasons, &lines);
    return joined(&lines, "\n");
}
