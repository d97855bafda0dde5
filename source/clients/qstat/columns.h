/* The columns of a job's line, and the lines of -r below it. */
#pragma once

#include "settings.h"

void text_format_heading(const struct settings *settings, int width, struct buf *out);
void text_format_columns(const struct settings *settings, const struct job_row *row, struct buf *out);
/* Nothing in a dialect without that column. */
void text_format_class(const char *name, struct buf *out);
/* Blanks for NULL. */
void text_format_usage(const struct usage *usage, struct buf *out);
void text_format_requests(const struct settings *settings, const struct job_row *row, struct buf *out);
