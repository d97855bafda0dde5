/* Wildcard expressions: shell patterns joined by & and |, negated by !, and grouped by parentheses. */
#pragma once

#include "base/list.h"

int pattern_check(const char *pattern, struct error *err);
/* A malformed pattern matches only its own text. */
bool pattern_match(const char *pattern, const char *text);
/* For a name that may hold the characters of a pattern: it matches itself too. */
bool pattern_match_name(const char *pattern, const char *name);
bool pattern_match_any(const struct strv *patterns, const char *text);
bool pattern_match_nocase(const char *pattern, const char *text);
/* The same with the ranges of host_list.h, and each wildcard as `respell` gives it in a new string. That may be NULL.
 */
bool pattern_match_host(const char *pattern, const char *text, char *(*respell)(const char *wildcard));
/* A copy, with each wildcard as `respell` gives it in a new string. */
char *pattern_respell(const char *pattern, char *(*respell)(const char *wildcard, void *context), void *context);
/* Whether the text has no special character, and so matches only itself. */
bool pattern_is_literal(const char *text);

/* One shell pattern, without operators: how commands name jobs, whose names may hold them. It matches itself too. */
bool wildcard_match(const char *wildcard, const char *text);
bool wildcard_is_literal(const char *text);
