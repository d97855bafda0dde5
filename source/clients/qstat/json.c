#include "json.h"

#include "views/hosts.h"
#include "views/jobs.h"

void json_print(const struct settings *settings, const struct status *status)
{
    AUTO(buf_free) struct buf out = { 0 };
    struct json_writer json = { .out = &out };
    status_open_json(&json, settings->by_cluster_queue ? "cluster_queues" : "jobs");
    if (settings->by_cluster_queue)
        view_cluster_queues(&json, &status->queues);
    view_rows(&json, &status->running);
    view_rows(&json, &status->waiting);
    view_rows(&json, &status->finished);
    view_rows(&json, &status->ended);
    if (settings->full && !settings->by_cluster_queue) {
        json_close(&json, ']');
        json_open(&json, "queues", '[');
        EACH (struct queue_row, queue, &status->queues)
            if (queue->used || !settings->hide_empty)
                status_put_queue(&json, queue);
    }
    status_close_json(&json);
    status_flush(&out, true);
}

void json_put_details(struct json_writer *json, const struct job_details *job)
{
    json_open(json, NULL, '{');
    view_put_details(json, job);
    json_close(json, '}');
}
