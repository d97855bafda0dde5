/* The JSON that comes with a request. */
#pragma once

#include "call.h"

#include <jansson.h>

/* An object with no other members than those between the blanks; an empty body is an empty one. It lasts as long as the
 * process. */
int body_parse(struct call *call, const char *members, json_t **ret, struct error *err);
/* A member that is missing or null leaves *ret as it is. */
int body_text(struct call *call, const json_t *body, const char *name, const char **ret, struct error *err);
int body_list(struct call *call, const json_t *body, const char *name, struct strv *ret, struct error *err);
