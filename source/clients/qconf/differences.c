#include "differences.h"

#include "base/number.h"
#include "base/text.h"

#include <ctype.h>

/* Its length, or 0 for an invalid byte and a control character. */
static size_t plain_character(const char *text)
{
    const unsigned char *bytes = (const unsigned char *)text;
    bool is_control = *bytes < ' ' || *bytes == 0x7f || (*bytes == 0xc2 && bytes[1] < 0xa0);
    return is_control ? 0 : utf8_length(text, strnlen(text, 4));
}

void put_quoted(struct buf *out, const char *text)
{
    const char *at = text;
    while (!strchr(" \"\\", *at) && plain_character(at))
        at += plain_character(at);
    if (!*at && *text && !streq(text, "-")) {
        buf_puts(out, text);
        return;
    }
    buf_putc(out, '"');
    for (size_t length; *text; text += MAX(length, 1)) {
        length = plain_character(text);
        if (strchr("\"\\\n\t", *text))
            buf_printf(out, "\\%c", *text == '\n' ? 'n' : *text == '\t' ? 't' : *text);
        else if (length)
            buf_append(out, text, length);
        else
            buf_printf(out, "\\x%02x", (unsigned char)*text);
    }
    buf_putc(out, '"');
}

static void put_value(struct buf *out, const char *value)
{
    if (value)
        put_quoted(out, value);
    else
        buf_putc(out, '-');
}

void put_change(struct buf *out, const char *key, const char *old, const char *new)
{
    put_quoted(out, key);
    buf_puts(out, ": ");
    put_value(out, old);
    buf_puts(out, " -> ");
    put_value(out, new);
}

static bool is_numeric(const struct centry *centry)
{
    return centry && (centry->type == TYPE_INT || centry->type == TYPE_DOUBLE || centry->type == TYPE_MEMORY ||
                      centry->type == TYPE_TIME || centry->type == TYPE_BOOL);
}

static bool are_same_amount(const char *a, const char *b)
{
    double x, y;
    return (parse_quantity(a, &x) || parse_duration(a, &x)) && (parse_quantity(b, &y) || parse_duration(b, &y)) &&
           x == y;
}

/* The names of parameters may be in any case. */
static char *item_name(const char *item, bool is_parameter)
{
    char *name = pair_name(item);
    for (char *at = name; is_parameter && *at; at++)
        *at = (char)tolower((unsigned char)*at);
    return name;
}

static bool are_same_set(const struct catalog *catalog, const struct difference *difference, bool of_parameters)
{
    AUTO(strv_free) struct strv old = { 0 }, new = { 0 };
    AUTO(map_free) struct map left = { 0 };
    AUTO(freep) char *before = without_blanks_at_equals(difference->old),
                     *after = without_blanks_at_equals(difference->new);
    strv_split_outside_brackets(&old, before, LIST_SEPARATORS);
    strv_split_outside_brackets(&new, after, LIST_SEPARATORS);
    EACH (char, item, &old) {
        AUTO(freep) char *name = item_name(item, of_parameters);
        map_put(&left, name, item);
    }
    EACH (char, item, &new) {
        AUTO(freep) char *name = item_name(item, of_parameters);
        const char *other = map_remove(&left, name);
        bool is_amount = of_parameters || is_numeric(catalog_find_complex(catalog, name));
        if (!other || !(streq(pair_value(item), pair_value(other)) ||
                        (is_amount && are_same_amount(pair_value(item), pair_value(other)))))
            return false;
    }
    return old.count == new.count;
}

/* A configuration is kept as it was written. */
static bool are_same_setting(const struct difference *difference)
{
    AUTO(config_freep) struct config *old = object_new(&config_type), *new = object_new(&config_type);
    const struct field *field = object_field(&config_type, difference->key);
    struct error err;
    if (!field || field->flags & FIELD_OBSOLETE)
        return strcaseeq(difference->old, difference->new);
    return config_set(old, difference->key, difference->old, &err) == 0 &&
           config_set(new, difference->key, difference->new, &err) == 0 && object_equal(&config_type, old, new);
}

static bool is_cosmetic(const struct catalog *catalog, enum kind kind, const void *object,
                        const struct difference *difference)
{
    const struct field *field = object_field(kind == KIND_CONFIG ? &config_type : kinds[kind].type, difference->key);
    enum storage storage = field && field->codec ? field->codec->storage : STORE_STRING;
    if (!difference->old || !difference->new)
        return false;
    if (storage == STORE_AMOUNT ||
        (kind == KIND_COMPLEX &&
         (streq(difference->key, "urgency") || (streq(difference->key, "default") && is_numeric(object)))))
        return are_same_amount(difference->old, difference->new);
    bool has_parameters = (kind == KIND_CONFIG || kind == KIND_SCHED_CONFIG) && strstr(difference->key, "params");
    if (storage == STORE_STRINGS || has_parameters)
        return are_same_set(catalog, difference, has_parameters);
    return kind == KIND_CONFIG && are_same_setting(difference);
}

void real_differences(const struct catalog *catalog, enum kind kind, const void *old, const void *new, struct vec *out)
{
    AUTO(vec_free) struct vec all = { 0 };
    AUTO(differences_free) struct vec cosmetic = { 0 };
    object_differences(kind, old, new, &all);
    EACH (struct difference, difference, &all)
        vec_push(is_cosmetic(catalog, kind, new, difference) ? &cosmetic : out, difference);
}

void show_differences(const struct vec *differences)
{
    EACH (struct difference, difference, differences) {
        AUTO(buf_free) struct buf line = { 0 };
        AUTO(freep) char *key = difference->where ? xasprintf("%s[%s]", difference->key, difference->where) : NULL;
        difference_abridge(difference);
        put_change(&line, text_or(key, difference->key), difference->old, difference->new);
        printf("    %s\n", line.data);
    }
}
