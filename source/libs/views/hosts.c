#include "views/hosts.h"

#include "client/markup.h"
#include "views/rows.h"

static int compare_by_host(const void *a, const void *b)
{
    const struct queue_row *x = *(struct queue_row *const *)a, *y = *(struct queue_row *const *)b;
    int order = strcmp(x->host, y->host);
    return order ? order : strcmp(x->queue, y->queue);
}

struct vec queues_of_host(struct status *status, const struct host_row *host, uint32_t *next)
{
    struct vec queues = { 0 };
    if (host == status->hosts.items[0])
        vec_sort(&status->queues, compare_by_host);
    for (struct queue_row *queue; !streq(host->name, "global") && *next < status->queues.count &&
                                  strcmp((queue = status->queues.items[*next])->host, host->name) <= 0;
         ++*next)
        if (streq(queue->host, host->name))
            vec_push(&queues, queue);
    return queues;
}

void view_put_host(struct json_writer *json, const struct status *status, const struct host_row *host,
                   const struct vec *queues)
{
    json_put_text(json, "name", host->name);
    json_put_pairs(json, "load", &host->load, true);
    status_put_offers(json, &host->resources);
    json_open(json, "queues", '[');
    EACH (struct queue_row, queue, queues)
        status_put_queue(json, queue);
    json_close(json, ']');
    json_open(json, "jobs", '[');
    EACH (struct queue_row, queue, queues) {
        EACH (struct job_row, job, status_jobs_in(status, queue)) {
            json_open(json, NULL, '{');
            status_put_job(json, job);
            json_close(json, '}');
        }
    }
    json_close(json, ']');
}

void view_host(struct json_writer *json, const struct status *status, const struct host_row *host,
               const struct vec *queues)
{
    json_open(json, NULL, '{');
    view_put_host(json, status, host, queues);
    json_close(json, '}');
}

void view_cluster_queues(struct json_writer *json, const struct vec *queues)
{
    for (uint32_t index = 0; index < queues->count;) {
        struct summary sum = summarize(queues, &index);
        json_open(json, NULL, '{');
        json_put_text(json, "name", sum.name);
        json_put_number(json, "load", sum.load);
        json_put_integer(json, "used", sum.used);
        json_put_integer(json, "reserved", sum.reserved);
        json_put_integer(json, "available", sum.available);
        json_put_integer(json, "total", sum.total);
        json_put_integer(json, "unavailable", sum.unavailable);
        json_put_integer(json, "needing_care", sum.needing_care);
        json_close(json, '}');
    }
}

static int compare_instances(const void *a, const void *b)
{
    const struct queue_row *x = *(struct queue_row *const *)a, *y = *(struct queue_row *const *)b;
    int order = x->seq_no != y->seq_no ? (x->seq_no < y->seq_no ? -1 : 1) : strcmp(x->queue, y->queue);
    return order ? order : strcmp(x->host, y->host);
}

void queues_sort_for_listing(struct vec *queues)
{
    vec_sort(queues, compare_instances);
}
