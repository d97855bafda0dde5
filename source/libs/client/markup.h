/* XML and JSON for programs. Both are well formed whatever bytes a text has. */
#pragma once

#include "base/json.h"
#include "client/flags.h"
#include "model/object.h"

#define XML_HEAD "<?xml version='1.0'?>\n"

enum format { FORMAT_TEXT, FORMAT_XML, FORMAT_JSON };

/* For flag->apply, with the offset of an enum format: -xml, and -fmt with its word. */
int flag_format(const struct flag *flag, const char *value, void *settings, struct error *err);
#define FORMAT_FLAGS(type) \
    { "-xml", NULL, flag_format, offsetof(type, format), "print XML" }, \
    { \
        "-fmt", "text|xml|json", flag_format, offsetof(type, format), "the form of the output" \
    }

struct xml_writer {
    struct buf *out;
    int indent, step;
};

/* XML_HEAD and the root's start tag. `start` is that up to the attribute that names the schema. */
void xml_begin(struct buf *out, const char *start, const char *schema);
/* In `form`, each %s is escaped and each %u is a number. A line gets the indentation and a newline. */
void xml_append(struct buf *out, const char *form, ...) PRINTF(2, 3);
void xml_line(struct xml_writer *xml, const char *form, ...) PRINTF(2, 3);
void xml_open(struct xml_writer *xml, const char *name);
void xml_close(struct xml_writer *xml, const char *name);
/* Prints nothing for NULL. */
void xml_text(struct xml_writer *xml, const char *name, const char *text);
void xml_number(struct xml_writer *xml, const char *name, double number, int decimals);

void json_put_list(struct json_writer *json, const char *key, const struct strv *list);
void json_put_ids(struct json_writer *json, const char *key, const struct ids *ids);
/* name=value entries as an object. With `numbers`, values that are numbers or sizes become numbers. */
void json_put_pairs(struct json_writer *json, const char *key, const struct strv *pairs, bool numbers);
void json_put_time(struct json_writer *json, const char *key, uint64_t usec);
void json_put_field(struct json_writer *json, const struct field *field, const void *object);
/* The fields of the text form, into the object that is open. */
void json_put_fields(struct json_writer *json, const struct object_type *type, const void *object);
