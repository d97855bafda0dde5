/* Aliases and addresses of hosts in what qconf is given. */
#pragma once

#include "model/edit.h"
#include "wire/cell.h"

/* From now on host_label() finds them, and so do the parsers of objects. */
void hosts_open(const struct cell *cell);
/* For the text of an edit, which qmaster parses. These return new strings. */
char *hosts_in_edit_name(enum kind kind, const char *name);
char *hosts_in_edit_value(enum kind kind, const char *attribute, const char *values);
/* QUEUE@HOST, in place. */
void hosts_in_queues(struct strv *patterns);
