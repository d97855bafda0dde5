#include "handlers/journal.h"

/* The reader asks again for more. */
int handle_journal(struct peer *peer, void *message, UNUSED const struct frame *frame, UNUSED struct error *err)
{
    const struct journal_request *request = message;
    struct journal_span span = core_journal_span(peer->master->core);
    uint64_t after = request->from_now ? span.last : request->after;
    bool is_kept = after >= span.before && after <= span.last; /* a restore sets the numbers back */
    struct journal_entry place = { is_kept ? after : span.before, now_usec(),
                                   .kind = is_kept ? JOURNAL_PLACE : JOURNAL_GAP };
    peer_send(peer, MSG_JOURNAL_ENTRY, &place);
    for (uint64_t number = place.number + 1; number <= span.last && !peer_is_full(peer); number++)
        peer_send(peer, MSG_JOURNAL_ENTRY, core_journal_entry(peer->master->core, number));
    return 0;
}
