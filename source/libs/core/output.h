/* Records, events and replies on their way out. */
#pragma once

#include "core/internal.h"

void record_put(struct core *core, const struct spool_key *key, const struct object_type *type, const void *object);
void record_remove(struct core *core, const struct spool_key *key);
/* For a key that is a table and a number. */
void record_save(struct core *core, enum table table, uint64_t number, const struct object_type *type,
                 const void *object);
void record_drop(struct core *core, enum table table, uint64_t number);

void emit(struct core *core, struct core_event event);
void core_log(struct core *core, enum log_level level, const char *format, ...) PRINTF(3, 4);
/* Does nothing for a host that is not connected: it hears everything again when it registers. */
void send_wish(const struct core *core, const struct exec_host *host, uint64_t id, enum run_wish wish);

/* The code and the format are as for reason_make(). */
void reply(const struct core *core, struct caller caller, unsigned status, uint32_t code, const char *format, ...)
    PRINTF(5, 6);
void reply_reason(const struct core *core, struct caller caller, unsigned status, const struct reason *reason);
void reply_error(const struct core *core, struct caller caller, const struct error *err);
