/* Reads the XML of any Grid Engine's qstat, which need not be well formed: a value has whatever bytes the user gave.
 * A document is never held as a tree. One finds an element, and parses that. */
#pragma once

#include "base/list.h"

struct xml_document {
    const char *start, *end;
    bool percent_lt; /* Son of Grid Engine writes %lt; for &lt; */
};

struct xml_node {
    char *name, *text; /* the text is empty if there are children */
    struct vec children;
};

/* Maps the file, which must end with the closing tag of its root. */
int xml_document_open(struct xml_document *document, const char *path, struct error *err);
void xml_document_close(struct xml_document *document);
/* The next tag of that name after `from`, or NULL. */
const char *xml_find(const struct xml_document *document, const char *from, const char *name);
/* The element that starts there, or NULL if it is damaged. */
struct xml_node *xml_parse(const struct xml_document *document, const char *at);
void xml_node_freep(struct xml_node **node);

/* These take NULL for a node, and give NULL, "" or 0 for a child that is absent. */
const struct xml_node *xml_child(const struct xml_node *node, const char *name);
const char *xml_child_text(const struct xml_node *node, const char *name);
uint32_t xml_child_number(const struct xml_node *node, const char *name);
/* The children of that child. */
const struct vec *xml_items(const struct xml_node *node, const char *name);
