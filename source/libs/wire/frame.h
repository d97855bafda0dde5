/* A frame is a header, a packed object, and a tail of raw bytes such as a job script. */
#pragma once

#include "model/job.h"

/* A frame has the version in which its exchange last changed, and only that one is taken. So a command that was waiting
 * for a job goes on across an upgrade, as long as waiting works as it did. */
#define WIRE_VERSION 2
unsigned message_version(unsigned type);
#define FRAME_HEADER_BYTES 12
#define FRAME_MOST_BODY_BYTES (8 * MIB)
#define FRAME_MOST_TAIL_BYTES JOB_MOST_SCRIPT_BYTES

struct frame {
    uint16_t version;
    uint16_t type; /* enum message */
    uint32_t body_size, tail_size;
    const char *body, *tail;
};

/* Appends header and body; the caller sends `tail_size` more bytes. `object` may be NULL for an empty message. */
void frame_encode(struct buf *out, unsigned type, const void *object, size_t tail_size);
/* Sets the type and the sizes, from FRAME_HEADER_BYTES bytes. The version is set even if that fails. */
int frame_parse_header(const char *header, struct frame *ret, struct error *err);
/* Names both releases. */
void frame_explain_version(unsigned version, struct error *err);
/* Makes a frame one of that version. */
void frame_set_version(char *header, unsigned version);
/* Points body and tail into the whole frame, which starts at `header`. */
void frame_locate(struct frame *frame, const char *header);
/* A new object of the message's type, which the caller releases with message_free(); or NULL. */
void *frame_decode(const struct frame *frame, struct error *err);

static inline size_t frame_size(const struct frame *frame)
{
    return FRAME_HEADER_BYTES + (size_t)frame->body_size + frame->tail_size;
}
