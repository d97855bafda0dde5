/* Ranges in the names of hosts: node[01-16], n[1-3,7,10-12], rack[1-2]n[01-04]. Each number is as wide as the first of
 * its range is written. Brackets that are no list of rising ranges, such as [135], [13-5] and [a-c], are a wildcard's.
 */
#pragma once

#include "base/list.h"

#define HOST_LIST_MOST 100000U

/* Like strcspn(), but nothing within a range separates. */
size_t host_list_word_length(const char *text, const char *separators);
/* Pushes such words, between commas and blanks. */
void host_list_words(struct strv *out, const char *text);
/* The same, with each range written out; wildcards stay. Fails if *out would have more than HOST_LIST_MOST names, and
 * for a range that runs backwards. */
int host_list_split(struct strv *out, const char *text, struct error *err);
/* Like fnmatch() in any case, but with ranges. */
bool host_wildcard_match(const char *wildcard, const char *name);
