/* qselect: names the queue instances that meet some conditions. */
#include "client/status.h"

struct settings {
    struct query query;
};

int main(UNUSED int argc, char **argv)
{
    static const struct flag flags[] = { QUEUE_SELECTION_FLAGS(struct settings), SESSION_FLAG };
    static const struct command command = { "qselect", NULL, flags, ARRAY_SIZE(flags), NULL };
    struct settings settings = { .query.parts = QUERY_QUEUES };
    AUTO(status_free) struct status status = { 0 };
    struct session session = { 0 };
    struct error err;
    int rc = flags_parse(&command, argv + 1, &settings, &err);
    if (rc == 0 && (rc = session_open(&session, &err)) == 0)
        rc = status_fetch(&session, &settings.query, &status, &err);
    EACH (struct queue_row, row, &status.queues)
        printf("%s@%s\n", row->queue, row->host);
    session.status = status.queues.count == 0;
    query_clear(&settings.query);
    return command_finish(&session, rc, &err);
}
