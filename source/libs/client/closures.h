/* The words for why a host or a queue instance is out of service. */
#pragma once

#include "base/json.h"
#include "model/closure.h"

/* One word, such as disabled or rebooting. */
const char *closure_state(const struct closure *closure);
/* Its reason, and its end if it has one; nothing if there is no more to say. */
void closure_format_reason(const struct closure *closure, struct buf *out);
/* A whole line, with the state, the author and the time. */
void closure_format(const struct closure *closure, struct buf *out);
/* A list named closures, into the object that is open. */
void closures_put_json(struct json_writer *json, const struct vec *closures);
