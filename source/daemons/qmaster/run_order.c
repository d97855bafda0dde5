/* The order that starts a run on its host. */
#include "run.h"

#include "execds.h"

#include <math.h>

static uint32_t slots_on_master_host(const struct run *run)
{
    uint32_t slots = 0;
    for (uint32_t i = 0; i < run->allocation->count; i++)
        if (run->allocation->shares[i].instance->node == run_instance(run)->node)
            slots += run->allocation->shares[i].slots;
    return slots;
}

/* The job's request, or else a consumable's default, or else the queue's value. */
static void add_limit(const struct master *master, const struct run *run, enum limit limit, bool hard,
                      struct vec *limits)
{
    char name[16];
    snprintf(name, sizeof name, "%c_%s", hard ? 'h' : 's', limit_names[limit]);
    const struct centry *centry = catalog_find(&master->catalog, KIND_COMPLEX, name);
    const struct queue *queue = run_instance(run)->values;
    struct amount amount = hard ? queue->hard[limit] : queue->soft[limit];
    const char *requested = pairs_get(&job_request(run->job)->hard, name);
    const char *text = requested ? requested : centry && centry->consumable ? centry->default_request : NULL;
    double value;
    if (text && centry && centry_measure(centry, text, &value, &(struct error){ 0 }) == 0 && (requested || value > 0) &&
        value < amount.value)
        amount = (struct amount){ (char *)text, value };
    if (isinf(amount.value))
        return;

    bool per_slot = limit != LIMIT_RT && limit != LIMIT_FSIZE && limit != LIMIT_CORE &&
                    !(centry && centry->consumable == CONSUMABLE_PER_JOB);
    struct run_limit *entry = xmalloc(sizeof *entry);
    *entry = (struct run_limit){ xstrdup(name), xstrdup(amount.text),
                                 amount.value * (per_slot ? slots_on_master_host(run) : 1) };
    vec_push(limits, entry);
}

static struct buf borrow(const struct content *content)
{
    return (struct buf){ .data = content->blob->data, .size = content->blob->size };
}

void run_send_order(const struct master *master, const struct run *run)
{
    const struct job *job = run->job;
    AUTO(job_spec_clear) struct job_spec spec = { 0 };
    if (job->wants_binding)
        job_unpack(job, false, &spec);
    const struct pe *pe = catalog_find(&master->catalog, KIND_PE, run->record.pe);
    struct run_order order = {
        /* borrowed, but for the queue and the limits */
        .id = run->record.id,
        .job = job_id(job),
        .task = run->record.task,
        .array_first = job->array.first,
        .array_last = job->array.last,
        .array_step = job->array.step,
        .restarted = taskmap_find(&job->tasks, run->record.task)->state & TASK_RESTARTED,
        .spec = borrow(job->spec),
        .environment = borrow(job->environment),
        .grants = run->record.grants,
        .binding = spec.binding,
        .pe = run->record.pe,
        .pe_start = pe ? pe->start_procedure : NULL,
        .pe_stop = pe ? pe->stop_procedure : NULL,
    };
    object_pack(&queue_type, run_instance(run)->values, &order.queue);
    for (enum limit limit = 0; limit < LIMIT_COUNT; limit++) {
        add_limit(master, run, limit, false, &order.limits);
        add_limit(master, run, limit, true, &order.limits);
    }
    struct evbuffer *out =
        peer_send_with_tail(run->execd->peer, MSG_START, &order, job->script ? job->script->blob->size : 0);
    if (job->script)
        content_send(job->script, out);
    run_order_clear(&(struct run_order){ .queue = order.queue, .limits = order.limits });
}
