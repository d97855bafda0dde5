#include "wire/frame.h"

#include "wire/messages.h"

#include "base/version.h"

#include <arpa/inet.h>

struct header { /* in network byte order */
    uint16_t version, type;
    uint32_t body_size, tail_size;
};
_Static_assert(sizeof(struct header) == FRAME_HEADER_BYTES, "the header has no padding");

unsigned message_version(unsigned type)
{
    static const bool unchanged[MSG_COUNT] = {
        [MSG_DONE] = true,    [MSG_HELLO_CLIENT] = true, [MSG_HELLO_GUEST] = true, [MSG_WATCH] = true,
        [MSG_OUTCOME] = true, [MSG_STREAM] = true,       [MSG_SESSION] = true,     [MSG_ENDING] = true,
        [MSG_PRESENT] = true, [MSG_STANDING] = true,     [MSG_SUBSCRIBE] = true,   [MSG_EVENT] = true,
    };
    return type < MSG_COUNT && unchanged[type] ? 1 : WIRE_VERSION;
}

void frame_encode(struct buf *out, unsigned type, const void *object, size_t tail_size)
{
    size_t start = out->size;
    struct header header = { htons((uint16_t)message_version(type)), htons((uint16_t)type), 0,
                             htonl((uint32_t)tail_size) };
    buf_append(out, &header, sizeof header);
    if (object)
        object_pack(message_types[type], object, out);
    header.body_size = htonl((uint32_t)(out->size - start - sizeof header));
    memcpy(out->data + start, &header, sizeof header);
}

void frame_set_version(char *header, unsigned version)
{
    memcpy(header + offsetof(struct header, version), &(uint16_t){ htons((uint16_t)version) }, sizeof(uint16_t));
}

void frame_explain_version(unsigned version, struct error *err)
{
    static const char *const earlier[WIRE_VERSION] = { [1] = "0.1.0" };
    if (version > 0 && version < WIRE_VERSION)
        error_format(err, 1,
                     "a program of release %s cannot work with one of release " PRODUCT_VERSION
                     ", and must be restarted",
                     earlier[version]);
    else
        error_format(err, 1,
                     "a program of release " PRODUCT_VERSION
                     " cannot work with one that speaks protocol version %u, and must be restarted",
                     version);
}

int frame_parse_header(const char *header, struct frame *ret, struct error *err)
{
    struct header given;
    memcpy(&given, header, sizeof given);
    struct frame frame = { .version = ntohs(given.version),
                           .type = ntohs(given.type),
                           .body_size = ntohl(given.body_size),
                           .tail_size = ntohl(given.tail_size) };
    ret->version = frame.version;
    if (frame.version != message_version(frame.type) && frame.type != MSG_HELLO_EXECD) { /* qmaster logs its host */
        frame_explain_version(frame.version, err);
        return -EPROTONOSUPPORT;
    }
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
