#include "model/attach.h"

#include "base/file.h"
#include "model/job.h"

#include <sys/mman.h>
#include <sys/socket.h>

/* clang-format off */
MESSAGE(attach_request,
    MEMBER( 1, struct attach_request, target,       codec_string),
    MEMBER( 2, struct attach_request, purpose,      codec_u32),
    MEMBER( 3, struct attach_request, key,          codec_bytes),
    MEMBER( 4, struct attach_request, command,      codec_bytes),
    MEMBER( 5, struct attach_request, follow,       codec_bool),
    MEMBER( 6, struct attach_request, file,         codec_string),
    MEMBER( 7, struct attach_request, offset,       codec_u64),
    MEMBER( 8, struct attach_request, finished_run, codec_u64),
    MEMBER( 9, struct attach_request, run,          codec_u64),
    MEMBER(10, struct attach_request, ticket,       codec_u64),
    MEMBER(11, struct attach_request, seeks,        codec_bool),
    MEMBER(12, struct attach_request, tail,         codec_u64),
    MEMBER(13, struct attach_request, past_launch,  codec_bytes),
    MEMBER(14, struct attach_request, owner,        codec_string),
    MEMBER(15, struct attach_request, since,        codec_u32),
    MEMBER(16, struct attach_request, until,        codec_u32))

MESSAGE(attach_answer,
    MEMBER( 1, struct attach_answer, ticket,    codec_u64),
    MEMBER( 2, struct attach_answer, port,      codec_u32),
    MEMBER( 3, struct attach_answer, refusal,   codec_u32),
    MEMBER( 4, struct attach_answer, detail,    codec_string),
    MEMBER( 5, struct attach_answer, job,       codec_u32),
    MEMBER( 6, struct attach_answer, task,      codec_u32),
    MEMBER( 7, struct attach_answer, run,       codec_u64),
    MEMBER( 8, struct attach_answer, host,      codec_string),
    MEMBER( 9, struct attach_answer, full_host, codec_string),
    MEMBER(10, struct attach_answer, address,   codec_string),
    MEMBER(11, struct attach_answer, spec,      codec_bytes),
    MEMBER(12, struct attach_answer, away_host, codec_string))
/* clang-format on */

int attach_request_store(const struct attach_request *request)
{
    AUTO(buf_free) struct buf packed = { 0 };
    AUTO(closep) int fd = memfd_create("request", MFD_CLOEXEC);
    object_pack(&attach_request_type, request, &packed);
    return fd < 0 || fd_write_all(fd, packed.data, packed.size) < 0 || lseek(fd, 0, SEEK_SET) < 0 ? -errno
                                                                                                  : take_fd(&fd);
}

int attach_request_load(int fd, struct attach_request *ret, struct error *err)
{
    AUTO(buf_free) struct buf packed = { 0 };
    if (fd_read_all(fd, 4 * JOB_MOST_ENVIRONMENT_BYTES, &packed) < 0)
        return error_errno(err, "cannot read the request");
    if (object_unpack(&attach_request_type, ret, packed.data, packed.size, err) < 0)
        return -EBADMSG;
    return ret->key.size == STREAM_KEY_BYTES ? 0 : error_set(err, -EBADMSG, "the request has no key");
}

void attach_answer_send(int line, uint32_t refusal, const char *detail)
{
    AUTO(buf_free) struct buf packed = { 0 };
    object_pack(&attach_answer_type, &(struct attach_answer){ .refusal = refusal, .detail = (char *)detail }, &packed);
    send(line, packed.data, packed.size, MSG_DONTWAIT | MSG_NOSIGNAL);
}
