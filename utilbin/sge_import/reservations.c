#include "base/file.h"
#include "base/number.h"
#include "client/aliases.h"
#include "migrate/old_advance.h"
#include "parts.h"

#define SPARE_IDS 1000

static int read_reservation(struct move *move, uint32_t id, struct reservation *ret, struct strv *lost,
                            struct error *err)
{
    AUTO(freep) char *path = xasprintf("%s/jobs/reservations/%u", move->folder, id);
    AUTO(buf_free) struct buf text = { 0 };
    AUTO(aliases_free) struct aliases aliases = { &move->session.cell };
    if (file_read(AT_FDCWD, path, 4 * MIB, &text) < 0)
        return error_errno(err, "cannot read \"%s\"", path);
    if (old_advance_read(buf_text(&text), ret, lost, err) < 0)
        return -EINVAL;
    if (ret->id != id)
        return error_set(err, -EINVAL, "\"%s\" describes another one", path);
    if (ret->end_usec <= now_usec())
        return error_set(err, -EINVAL, "it has ended");
    aliases_in_resources(&aliases, &ret->request.hard);
    aliases_in_queues(&aliases, &ret->request.master_queues);
    return move_identify(move, &ret->request.owner, err);
}

static int import_reservation(struct move *move, uint32_t id, struct error *err)
{
    AUTO(import_clear) struct import request = { 0 };
    AUTO(replies_free) struct vec replies = { 0 };
    AUTO(strv_free) struct strv lost = { 0 };
    vec_push(&request.reservations, object_new(&reservation_type));
    if (read_reservation(move, id, request.reservations.items[0], &lost, err) < 0) {
        move_leave(move, "advance reservation %u: %s", id, err->text);
        return 0;
    }
    if (move_send(move, &request, &(struct buf){ 0 }, 1, &replies, err) < 0)
        return -EIO;
    const struct note *reply = replies.items[0];
    if (reply->status) {
        move_leave(move, "advance reservation %u: %s", id, reply->text);
        return 0;
    }
    ids_add(&move->reservations, id);
    if (reply->reason.code == REPLY_IMPORTED) {
        move_say(move, "import advance reservation %u", id);
        move_lose(move, "advance reservation", id, &lost);
    }
    return 0;
}

/* Grid Engine writes its counter only now and then, and the old cluster may grant more. So it is left some ids. */
static int raise_counter(struct move *move, const struct ids *ids, struct error *err)
{
    AUTO(freep) char *path = move_path(move, "jobs/arseqnum");
    AUTO(buf_free) struct buf text = { 0 };
    AUTO(replies_free) struct vec replies = { 0 };
    struct import request = { 0 };
    if (file_read(AT_FDCWD, path, KIB, &text) == 0 && text.size)
        parse_u32(text_trim(text.data), &request.last_reservation);
    request.last_reservation = MAX(request.last_reservation, ids->count ? ids->items[ids->count - 1] : 0);
    if (request.last_reservation)
        request.last_reservation = (request.last_reservation / SPARE_IDS + 2) * SPARE_IDS - 1;
    return move_send(move, &request, &(struct buf){ 0 }, 0, &replies, err);
}

int import_reservations(struct move *move, struct error *err)
{
    AUTO(freep) char *path = move_path(move, "jobs/reservations");
    AUTO(strv_free) struct strv names = { 0 };
    AUTO(ids_free) struct ids ids = { 0 };
    if (directory_list(AT_FDCWD, path, &names) < 0 && errno != ENOENT)
        return error_errno(err, "cannot read \"%s\"", path);
    EACH (char, name, &names) {
        uint32_t id;
        if (parse_u32(name, &id))
            ids_push(&ids, id);
    }
    ids_sort(&ids);
    if (raise_counter(move, &ids, err) < 0)
        return -EIO;
    for (uint32_t i = 0; i < ids.count; i++)
        if (import_reservation(move, ids.items[i], err) < 0)
            return -EIO;
    return 0;
}
