/* How qconf differs under the dialects of Open Cluster Scheduler and Univa. */
#pragma once

#include "qconf.h"

struct manners {
    bool upserts;         /* adding and changing are one, and to delete what is absent is no failure */
    bool has_user_leaves; /* a user is no inner node of the share tree */
    bool is_foreign;      /* its files of complexes may lack any that is built in here */
    const char *omitted;  /* words that its messages lack */
    bool lists_implicit;  /* qconf -sc has m_mem_free and its kin */
    size_t complex_columns;
};
const struct manners *manners_of(const struct session *session);
void dialect_reword(const struct session *session, char *message);

/* Makes an object's "key=value" pairs those that the dialect shows, and returns whether it has a form of its own. */
bool layout_apply(const struct call *call, const void *object, struct strv *pairs);
/* Takes out of a file's lines what layout_apply() has only filled in for `old`, whose own pairs are `own`, and puts
 * back what that stood for. So to load what was shown changes nothing. */
void layout_undo(const struct call *call, const void *old, const struct strv *own, struct vec *lines);
bool layout_exists(const struct call *call);
