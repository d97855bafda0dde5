#include "wire/frame.h"

#include "wire/messages.h"

#include <arpa/inet.h>

struct header { /* in network byte order */
    uint16_t version, type;
    uint32_t body_size, tail_size;
};
_Static_assert(sizeof(struct header) == FRAME_HEADER_BYTES, "the header has no padding");

void frame_encode(struct buf *out, unsigned type, const void *object, size_t tail_size)
{
    size_t start = out->size;
    struct header header = { htons(WIRE_VERSION), htons((uint16_t)type), 0, htonl((uint32_t)tail_size) };
    buf_append(out, &header, sizeof header);
    if (object)
        object_pack(message_types[type], object, out);
    header.body_size = htonl((uint32_t)(out->size - start - sizeof header));
    memcpy(out->data + start, &header, sizeof header);
}

int frame_parse_header(const char *header, struct frame *ret, struct error *err)
{
    struct header given;
    memcpy(&given, header, sizeof given);
    struct frame frame = { .type = ntohs(given.type),
                           .body_size = ntohl(given.body_size),
                           .tail_size = ntohl(given.tail_size) };
    if (ntohs(given.version) != WIRE_VERSION)
        return error_set(err, -EPROTO, "the peer speaks protocol version %u, and we speak %d", ntohs(given.version),
                         WIRE_VERSION);
    if (frame.type >= MSG_COUNT)
        return error_set(err, -EPROTO, "unknown message type %u", frame.type);
    if (frame.body_size > FRAME_MOST_BODY_BYTES || frame.tail_size > FRAME_MOST_TAIL_BYTES)
        return error_set(err, -EMSGSIZE, "a message is above the limit of 8 MiB, or its script above 64 MiB");
    *ret = frame;
    return 0;
}

void frame_locate(struct frame *frame, const char *header)
{
    frame->body = header + FRAME_HEADER_BYTES;
    frame->tail = frame->body + frame->body_size;
}

void *frame_decode(const struct frame *frame, struct error *err)
{
    void *object = object_new(message_types[frame->type]);
    if (frame->body_size && object_unpack(message_types[frame->type], object, frame->body, frame->body_size, err) < 0) {
        message_free(frame->type, object);
        return NULL;
    }
    return object;
}
