/* Requests, environments and scripts, each stored once however many jobs have it. Scripts stay on disk. */
#pragma once

#include "store.h"

#include <event2/buffer.h>

#define DIGEST_BYTES 32

/* Bytes that may outlive their content, in a connection's output. */
struct blob {
    uint32_t references, size;
    char data[];
};

struct content {
    unsigned char digest[DIGEST_BYTES];
    struct blob *blob;   /* of a script, only while it is cached */
    uint32_t references; /* without any, it is no longer in the spool */
    bool is_script, loading, lost;
    bool removed_while_loading; /* so a read that finds nothing proves nothing: it may be back by then */
};

/* Each of these returns a new reference. */
struct content *content_intern(struct master *master, const void *data, size_t size, bool is_script);
struct content *content_hold(struct content *content);
/* For a job that is read from the spool; NULL if the digest is unknown. */
struct content *content_find(struct master *master, const struct buf *digest, bool is_script);
/* Accepts NULL. */
void content_release(struct master *master, struct content *content);

/* Whether the script is in memory, or known to be lost. If not, it is read, and the master woken then. */
bool content_fetch(struct master *master, struct content *script);
void content_send(const struct content *content, struct evbuffer *out);

int contents_load(struct master *master, struct error *err);
/* Drops the cached scripts. */
void contents_tick(struct master *master);
/* After the jobs are loaded: removes from the spool what none of them has. */
void contents_sweep(struct master *master);
