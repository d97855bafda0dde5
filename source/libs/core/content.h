/* Requests, environments and scripts, each stored once however many jobs have it. Scripts stay on disk. */
#pragma once

#include "core/internal.h"

/* Each of these returns a new reference. */
struct content *content_intern(struct core *core, const void *data, size_t size, bool is_script);
/* For what is not wanted soon, and so is not cached. */
struct content *content_store(struct core *core, const void *data, size_t size, bool is_script);
/* Has a request or an environment stay on disk too, as a script does. */
struct content *content_store_copy(struct core *core, const struct content *content);
struct content *content_hold(struct content *content);
/* For what is read from the spool; NULL if the digest is unknown. */
struct content *content_find(struct core *core, const struct buf *digest, bool is_script);
bool content_has_script(struct core *core, const struct buf *digest);
/* Accepts NULL. */
void content_release(struct core *core, struct content *content);
/* Borrowed; empty for NULL. */
struct buf content_digest(const struct content *content);
int content_unpack(const struct content *spec, const struct content *environment, struct job_spec *ret,
                   struct error *err);

/* Whether the script is in memory, or known to be lost. If not, it is asked for. */
bool content_fetch(struct core *core, struct content *script);
void content_arrived(struct core *core, const struct spool_key *key, const struct buf *data);

spool_reader content_read;
/* Drops the cached scripts. */
void contents_tick(struct core *core);
/* After everything is loaded: removes from the spool what nothing refers to. */
void contents_sweep(struct core *core);
void contents_free(struct core *core);
