/* Job classes: options that a job takes by name, each with what its submitter may do about it. */
#pragma once

#include "model/access.h"
#include "model/job_options.h"

#define JOB_CLASS_KEY_COUNT 50
#define JOB_CLASS_TEMPLATE "template" /* is always there, and seeds those that are added in the editor */
#define JOB_CLASS_DEFAULT_VARIANT "default"
/* In a queue's jc_list: jobs without a class, and those of any. */
#define NO_JOB_CLASS "NO_JC"
#define ANY_JOB_CLASS "ANY_JC"

struct job_class {
    char *name;
    struct strv variants, owners;
    struct access access;
    char *values[JOB_CLASS_KEY_COUNT]; /* as written, with specifiers and variants */
    struct buf unknown;
};
DECLARE_OBJECT(job_class)

/* The class of "class[.variant]", which the caller frees; and its variant. */
char *job_class_name(const char *request);
const char *job_class_variant(const char *request);
bool job_class_has_variant(const struct job_class *class, const char *variant);
/* A pattern without a variant stands for all variants. */
bool job_class_matches(const char *pattern, const char *request);
/* Whether a jc_list, or NULL for the usual one, admits a job of this class, or with NULL one without. */
bool job_class_is_listed(const char *list, const char *request);

/* The access specifiers {~}, {-} and {+}. */
enum { MAY_CHANGE = 1, MAY_REMOVE = 2, MAY_ADD = 4 };

/* What one variant says of one key. */
struct class_rule {
    const char *key;
    const struct job_option *option; /* NULL for a key such as CMDNAME and V, which has no row */
    unsigned allows;
    bool specified;
    struct strv entries; /* of a list; or else the one value */
    struct ids entry_allows;
};
void class_rules_free(struct vec *rules);
/* Appends a struct class_rule for each key. *ret is to be freed after a failure too. */
int job_class_rules(const struct job_class *class, const char *variant, struct vec *ret, struct error *err);
const struct class_rule *class_rule_find(const struct vec *rules, const char *key);
/* The value of a key that is no list, or NULL if it has none. */
const char *class_rule_value(const struct class_rule *rule);
bool class_rule_is_yes(const struct class_rule *rule);
