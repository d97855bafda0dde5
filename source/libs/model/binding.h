/* A request for cores: "[set|env|pe] linear[:N[:S,C]]", "striding:N:STEP[:S,C]" or "explicit:S,C:...". */
#pragma once

#include "base/list.h"

/* Who applies the choice: we do; the job does, from SGE_BINDING; or its MPI does, from the host file. */
enum binding_instance { BINDING_SET, BINDING_ENV, BINDING_PE };
enum binding_strategy { BINDING_LINEAR, BINDING_STRIDING, BINDING_EXPLICIT };

struct binding {
    enum binding_instance instance;
    enum binding_strategy strategy;
    uint32_t count; /* 0 for one core a slot */
    uint32_t step;
    struct ids places; /* socket, core, ...: where to start, or for explicit every core */
};

void binding_free(struct binding *binding);
const char *binding_instance_word(enum binding_instance instance);
bool binding_is_instance(const char *word);
/* *ret starts zeroed, and is to be freed after a failure too. */
int binding_parse(const char *text, struct binding *ret, struct error *err);
