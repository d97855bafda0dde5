/* The handlers of clients' requests. One that fails words the error; one that succeeds has sent its answer,
 * unless it returns REQUEST_CONTINUES and finishes the request later. */
#pragma once

#include "peer.h"

#define REQUEST_CONTINUES 1

typedef int request_handler(struct peer *peer, void *message, const struct frame *frame, struct error *err);

request_handler handle_submit, handle_watch, handle_action, handle_query, handle_object_get, handle_object_put,
    handle_object_remove, handle_object_edit, handle_shutdown, handle_register, handle_load, handle_result,
    handle_listening, handle_admin, handle_reserve, handle_task;
request_handler handle_ready, handle_session, handle_standing, handle_subscribe, handle_snapshot;
