/* Resource quota sets. */
#pragma once

#include "model/codecs.h"

struct quota_set {
    char *name, *description;
    bool enabled;
    bool is_unquoted;  /* the description was written so */
    struct strv rules; /* each as quota_rule_format() writes it */
    struct buf unknown;
};
DECLARE_OBJECT(quota_set)

/* Takes the text as a file has it, with or without quotes. */
void quota_set_describe(struct quota_set *set, const char *text);

enum quota_filter {
    FILTER_USERS,
    FILTER_PROJECTS,
    FILTER_PES,
    FILTER_QUEUES,
    FILTER_HOSTS,
    FILTER_CLASSES,
    FILTER_COUNT
};
extern const char *const quota_filter_names[FILTER_COUNT];

struct quota_rule {
    char *name; /* NULL if it goes by its number */
    struct strv filters[FILTER_COUNT];
    bool each[FILTER_COUNT]; /* the list is in braces: every member has the limits for itself */
    struct strv limits;      /* resource=value; a value with a $ is a formula */
};
void quota_rule_free(struct quota_rule *rule);
/* Takes what follows "limit". *ret starts zeroed, and is to be freed after a failure too. */
int quota_rule_parse(const char *text, struct quota_rule *ret, struct error *err);
char *quota_rule_format(const struct quota_rule *rule);
/* Without the name of the filter. */
void quota_filter_format(const struct quota_rule *rule, enum quota_filter filter, struct buf *out);
