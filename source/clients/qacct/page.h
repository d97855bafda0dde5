/* What the pages of HTML share. They have no script, and load nothing. */
#pragma once

#include "columns.h"

/* Appends text that can be no markup, within an element or a quoted attribute. */
void html_escape(struct buf *out, const char *text);

/* Up to and with the heading, and a report's title and some notes below it. */
void page_begin(struct buf *out, const char *heading, const char *title, const struct strv *notes);

struct number_text {
    char text[64];
};
/* As people read it: 1,234 and 12.3 million, 2 h 5 min, 1,234.50. NAN is a dash. */
struct number_text for_people(double number, enum unit unit);
/* A tile; none for NAN. */
void page_figure(struct buf *out, double number, enum unit unit, const char *label);
void page_cell(struct buf *out, const char *text);
void page_number_cell(struct buf *out, double number, enum unit unit);
