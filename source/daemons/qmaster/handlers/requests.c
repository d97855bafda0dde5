#include "handlers/requests.h"

#include "handlers/admin.h"
#include "handlers/attach.h"
#include "handlers/audit.h"
#include "handlers/demand.h"
#include "handlers/execds.h"
#include "handlers/import.h"
#include "handlers/jobs.h"
#include "handlers/journal.h"
#include "handlers/metrics.h"
#include "handlers/objects.h"
#include "handlers/power.h"
#include "handlers/query.h"
#include "handlers/search.h"
#include "handlers/tokens.h"
#include "observers/clients.h"
#include "observers/sessions.h"
#include "observers/subscribers.h"
#include "observers/watchers.h"
#include "store/office.h"
#include "store/store.h"

enum origin {
    FROM_KEY_HOLDER = 1,
    FROM_EXECD,
    FROM_REGISTERED_EXECD,
    FROM_ANY_HOST,
    FROM_KNOWN_HOST,
    FROM_SUBMIT_HOST,
    FROM_ADMIN_HOST
};

/* A relay has the cluster key, so its word on who is asking counts. */
static int handle_hello_client(struct peer *peer, void *message, UNUSED const struct frame *frame,
                               UNUSED struct error *err)
{
    peer_introduce_client(peer, message);
    return REQUEST_CONTINUES;
}

/* clang-format off */
static const struct {
    request_handler *handle;
    enum origin origin;
} requests[MSG_COUNT] = {
    [MSG_HELLO_CLIENT]  = { handle_hello_client,  FROM_KEY_HOLDER },
    [MSG_HELLO_EXECD]   = { handle_hello_execd,   FROM_KEY_HOLDER },
    [MSG_REGISTER]      = { handle_register,      FROM_EXECD },
    [MSG_LOAD]          = { handle_load,          FROM_REGISTERED_EXECD },
    [MSG_RESULT]        = { handle_result,        FROM_REGISTERED_EXECD },
    [MSG_LISTENING]     = { handle_listening,     FROM_REGISTERED_EXECD },
    [MSG_READY]         = { handle_ready,         FROM_REGISTERED_EXECD },
    [MSG_ATTACHED]      = { handle_attached,      FROM_REGISTERED_EXECD },
    [MSG_REBOOT]        = { handle_reboot_failed, FROM_REGISTERED_EXECD },
    [MSG_ATTACH]        = { handle_attach,        FROM_ANY_HOST },
    [MSG_TASK]          = { handle_task,          FROM_ANY_HOST },
    [MSG_ADMIN]         = { handle_admin,         FROM_KNOWN_HOST },
    [MSG_RESERVE]       = { handle_reserve_with_power, FROM_SUBMIT_HOST },
    [MSG_SUBMIT]        = { handle_submit,        FROM_SUBMIT_HOST },
    [MSG_WATCH]         = { handle_watch,         FROM_KNOWN_HOST },
    [MSG_SESSION]       = { handle_session,       FROM_KNOWN_HOST },
    [MSG_STANDING]      = { handle_standing,      FROM_KNOWN_HOST },
    [MSG_SUBSCRIBE]     = { handle_subscribe,     FROM_KNOWN_HOST },
    [MSG_ACTION]        = { handle_action,        FROM_KNOWN_HOST },
    [MSG_QUERY]         = { handle_query,         FROM_KNOWN_HOST },
    [MSG_DEMAND]        = { handle_demand,        FROM_KNOWN_HOST },
    [MSG_AUDIT]         = { handle_audit,         FROM_KNOWN_HOST },
    [MSG_OBJECT_GET]    = { handle_object_get,    FROM_KNOWN_HOST },
    [MSG_TOKEN]         = { handle_token,         FROM_KNOWN_HOST },
    [MSG_WEB_ADDRESS]   = { handle_web_address,   FROM_KNOWN_HOST },
    [MSG_METRICS]       = { handle_metrics,       FROM_KNOWN_HOST },
    [MSG_SEARCH]        = { handle_search,        FROM_KNOWN_HOST },
    [MSG_JOURNAL]       = { handle_journal,       FROM_KNOWN_HOST },
    [MSG_IMPORT]        = { handle_import,        FROM_ADMIN_HOST },
    /* These three want an admin host, but for the owner of a job class. */
    [MSG_OBJECT_PUT]    = { handle_object_put,    FROM_ANY_HOST },
    [MSG_OBJECT_REMOVE] = { handle_object_remove, FROM_ANY_HOST },
    [MSG_OBJECT_EDIT]   = { handle_object_edit,   FROM_ANY_HOST },
    [MSG_SHUTDOWN]      = { handle_shutdown,      FROM_ADMIN_HOST },
    [MSG_SNAPSHOT]      = { handle_snapshot,      FROM_ADMIN_HOST },
};
/* clang-format on */

static bool fits_role(const struct peer *peer, enum origin origin)
{
    switch (peer->role) {
    case ROLE_STRANGER:
        return origin == FROM_KEY_HOLDER;
    case ROLE_EXECD:
        return origin == (peer->host ? FROM_REGISTERED_EXECD : FROM_EXECD);
    default:
        return origin >= FROM_ANY_HOST;
    }
}

static int check_client(const struct peer *peer, enum origin origin, struct error *err)
{
    const struct master *master = peer->master;
    const char *host = peer->who.host;
    bool is_admin = core_is_admin_host(master->core, host);
    bool is_submit = core_is_submit_host(master->core, host);
    if (origin == FROM_ADMIN_HOST && !is_admin)
        return error_refuse(err, REPLY_NO_ADMIN_HOST, "%s", host);
    if (origin == FROM_SUBMIT_HOST && !is_submit)
        return error_refuse(err, REPLY_NO_SUBMIT_HOST, "%s", host);
    if (origin != FROM_ANY_HOST && !is_admin && !is_submit)
        return error_refuse(err, REPLY_NO_KNOWN_HOST, "%s", host);
    return 0;
}

static bool expects(const struct peer *peer, unsigned type)
{
    return fits_role(peer, requests[type].origin);
}

/* The retry of a job that exists must not hear that it was refused. */
static bool adds_to_spool(const struct master *master, unsigned type, const void *message)
{
    const struct submit_request *submission = message;
    if (type == MSG_SUBMIT)
        return !core_job_of_key(master->core, &submission->key);
    if (type == MSG_IMPORT)
        return ((const struct import *)message)->jobs.count > 0;
    uint32_t verb = type == MSG_ACTION ? ((const struct action *)message)->verb : VERB_COUNT;
    return type == MSG_RESERVE || verb == VERB_RESUBMIT || verb == VERB_RESUBMIT_FAILED;
}

static void handle(struct peer *peer, const struct frame *frame, void *message)
{
    enum origin origin = requests[frame->type].origin;
    struct error err;
    struct core *core = master_enter(peer->master);
    if (peer->host)
        core_host_heard(core, peer->host);
    if (peer->role != ROLE_CLIENT) {
        if (requests[frame->type].handle(peer, message, frame, &err) < 0) {
            log_error("dropped a daemon's connection: %s", err.text);
            peer_close(peer);
        }
        return;
    }
    if (store_failure(peer->master)) { /* an ordinary answer would wait for the commit */
        peer_dismiss(peer, "qmaster takes no requests at present: %s", store_failure(peer->master));
        return;
    }
    channel_pause(peer->channel, true);
    int rc = peer->token.size ? token_check_request(peer, frame->type, message, &err) : 0;
    if (rc == 0)
        rc = check_client(peer, origin, &err);
    if (rc == 0 && frame->type == MSG_SUBMIT)
        submit_settle_key(peer, message);
    if (rc == 0 && adds_to_spool(peer->master, frame->type, message))
        rc = office_reserve_room(peer->master, frame_size(frame), &err);
    if (rc == 0)
        rc = requests[frame->type].handle(peer, message, frame, &err);
    if (rc < 0)
        peer_send_error(peer, &err);
    if (rc != REQUEST_CONTINUES)
        peer_finish(peer);
}

static void leave(struct peer *peer)
{
    struct core *core = master_enter(peer->master);
    if (peer->host)
        core_host_disconnected(core, peer->host);
    attach_leave(peer);
    token_leave(peer);
    if (peer->operation)
        core_abandon(peer->operation);
    if (peer->watched_job)
        watcher_leave(peer);
    if (peer->client_id)
        client_leave(peer);
    if (peer->listener)
        listener_leave(peer);
    if (peer->subscriber)
        subscriber_leave(peer);
}

const struct door requests_door = { expects, handle, leave };
