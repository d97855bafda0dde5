/* Lists such as execd_params: NAME=value, or a bare NAME for true, in any case. */
#pragma once

#include "model/object.h"

/* For codec->parse. A name that the table lacks is refused only if it resembles one that has an effect: the Grid
 * Engines have many more than any table could list. */
int params_parse(const struct codec *codec, void *member, const char *text, struct error *err);
/* Appends the items of a list that change nothing, although they are meant to. */
void params_list_idle(const struct object_type *type, const char *text, struct strv *ret);
void params_split(const char *text, struct strv *ret);

#define CODEC_PARAMS(type_) \
    { \
        .storage = STORE_OBJECT, .type = &(type_), .parse = params_parse \
    }
