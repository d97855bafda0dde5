/* qconf -shistory. Anybody may read it: it has nothing that qconf or qstat would not have shown at the time. */
#include "handlers/audit.h"

struct reading {
    struct answer answer;
    struct audit_request request;
    uint64_t serial;
};

static bool advance(struct answer *answer, struct peer *peer)
{
    struct reading *reading = CONTAINER_OF(answer, struct reading, answer);
    const struct core *core = peer->master->core;
    do {
        AUTO(audit_entry_clear) struct audit_entry entry = { 0 };
        if (!core_next_audit(core, &reading->serial, &entry))
            return false;
        if (audit_is_wanted(core_catalog(core), &reading->request, &entry))
            peer_send(peer, MSG_AUDIT_ENTRY, &entry);
    } while (!peer_is_full(peer) && !peer_slice_is_over(peer));
    return true;
}

static void reading_free(struct answer *answer)
{
    struct reading *reading = CONTAINER_OF(answer, struct reading, answer);
    audit_request_clear(&reading->request);
    free(reading);
}

int handle_audit(struct peer *peer, void *message, UNUSED const struct frame *frame, UNUSED struct error *err)
{
    struct audit_request *request = message;
    struct reading *reading = xmalloc(sizeof *reading);
    *reading = (struct reading){ { advance, reading_free }, *request };
    *request = (struct audit_request){ 0 };
    peer_stream(peer, &reading->answer);
    return REQUEST_CONTINUES;
}
