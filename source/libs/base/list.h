/* Growing arrays of owned strings and of numbers. A zeroed one is empty. */
#pragma once

#include "base/buf.h"
#include "base/vec.h"

struct strv {
    char **items; /* ends with NULL, if allocated, and so serves as argv */
    uint32_t count, capacity;
};

void strv_free(struct strv *strv);
void strv_push(struct strv *strv, const char *text);
void strv_push_owned(struct strv *strv, char *text);
/* Pushes the text unless it is there already; says whether it did. */
bool strv_add(struct strv *strv, const char *text);
void strv_extend(struct strv *strv, const struct strv *more);
/* Frees *strv, moves *from there and leaves that empty. */
void strv_move(struct strv *strv, struct strv *from);
void strv_remove_at(struct strv *strv, uint32_t index);
bool strv_remove(struct strv *strv, const char *text);
bool strv_contains(const struct strv *strv, const char *text);
/* The first of the names that is among the others too, or NULL. */
const char *strv_first_shared(const struct strv *names, const struct strv *others);
/* Pushes the words between any of the separators; empty ones are dropped. */
void strv_split(struct strv *strv, const char *text, const char *separators);
/* The same, but nothing between parentheses or square brackets separates. */
void strv_split_outside_brackets(struct strv *strv, const char *text, const char *separators);
void strv_join(const struct strv *strv, const char *separator, struct buf *out);

/* A strv of "name=value" entries is a small ordered dictionary. An entry without '=' has the value "". */
char *pair_name(const char *pair);
const char *pair_value(const char *pair);
const char *pairs_get(const struct strv *pairs, const char *name);
void pairs_set(struct strv *pairs, const char *name, const char *value);
/* Like pairs_set(), for a whole entry. */
void pairs_put(struct strv *pairs, const char *pair);
/* Takes a name, or an entry with that name. */
bool pairs_remove(struct strv *pairs, const char *name);
/* Keeps the last entry of each name, in the place of the first. Takes linear time, unlike many pairs_put(). */
void pairs_fold(struct strv *pairs);

struct ids {
    uint32_t *items;
    uint32_t count, capacity;
};

void ids_free(struct ids *ids);
void ids_push(struct ids *ids, uint32_t id);
/* These keep the numbers sorted and distinct, and say whether anything changed. */
bool ids_add(struct ids *ids, uint32_t id);
bool ids_remove(struct ids *ids, uint32_t id);
bool ids_contain(const struct ids *ids, uint32_t id);
/* Makes them so, in one pass if they are. */
void ids_sort(struct ids *ids);
/* The place of the first that is not below the number. */
uint32_t ids_lower_bound(const struct ids *ids, uint32_t id);
void ids_extend(struct ids *ids, const struct ids *more);
