/* The rows of a report, once the records are added up. */
#pragma once

#include "report_result.h"

/* A zeroed one that is in no view. */
struct usage_row *row_new(const struct report *report);
void row_add(struct usage_row *row, const struct usage_row *more);
/* Frees what its members point to. */
void row_clear(struct usage_row *row);
void row_freep(struct usage_row **row);
/* Exactly, before it is rounded. */
money row_cost(const struct report *report, const struct usage_row *row);
/* For a struct acct_scan, whose groups are rows and the costs of months. */
void groups_merge(void *into, void *from);

/* Sorts the rows into their views, makes the total, and gives each row its cents. The views borrow from the groups. */
void rows_finish(struct report *report, struct map *groups);
/* Sorts the largest first, and equals by their keys. */
void rows_rank(struct vec *rows, uint32_t amount);
