/* Frames of every type. What decodes must pack to bytes that decode to the same. */
#include "fuzz.h"

#include "wire/frame.h"
#include "wire/messages.h"

static void check_round_trip(const struct frame *frame)
{
    AUTO(buf_free) struct buf first = { 0 }, second = { 0 };
    struct frame again;
    struct error err;
    void *message = frame_decode(frame, &err);
    if (!message)
        return;
    frame_encode(&first, frame->type, message, 0);
    message_free(frame->type, message);
    REQUIRE(frame_parse_header(first.data, &again, &err) == 0 && frame_size(&again) == first.size);
    frame_locate(&again, first.data);
    REQUIRE((message = frame_decode(&again, &err)));
    frame_encode(&second, frame->type, message, 0);
    message_free(frame->type, message);
    REQUIRE(first.size == second.size && memcmp(first.data, second.data, first.size) == 0);
}

/* The input is tried as a header, and as a type in one byte with a body. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct frame frame;
    if (size >= FRAME_HEADER_BYTES && frame_parse_header((const char *)data, &frame, &(struct error){ 0 }) == 0)
        REQUIRE(frame.type < MSG_COUNT && frame.body_size <= FRAME_MOST_BODY_BYTES);
    if (size && *data < MSG_COUNT)
        check_round_trip(
            &(struct frame){ .type = *data, .body_size = (uint32_t)size - 1, .body = (const char *)data + 1 });
    return 0;
}
