/* Values in JSON, as the text that a file would have for them. */
#pragma once

#include "qconf.h"

#include <jansson.h>

/* JSON does not say how a value was written, and has only those parameters that have an effect. So what is as in
 * `former`, the key's text so far or NULL, is taken from there. */
int json_value_text(const struct object_type *type, const char *key, json_t *value, const char *former, struct buf *out,
                    struct error *err);
