#include "client/markup.h"

#include "base/number.h"
#include "base/text.h"
#include "client/dialect/style.h"

#include <stdarg.h>

int flag_format(const struct flag *flag, const char *value, void *settings, struct error *err)
{
    enum format *format = (enum format *)((char *)settings + flag->parameter);
    *format = !value || streq(value, "xml") ? FORMAT_XML : streq(value, "json") ? FORMAT_JSON : FORMAT_TEXT;
    if (*format == FORMAT_TEXT && !streq(value, "text") && !streq(value, "plain"))
        return error_set(err, -EINVAL, "error: -fmt takes text, xml or json, not \"%s\"", value);
    return 0;
}

static bool is_plain(const char *text)
{
    while (*text >= ' ' && *text < 127 && *text != '<' && *text != '>' && *text != '&' && *text != '"' && *text != '\'')
        text++;
    return !*text;
}

static void escape(struct buf *out, const char *text)
{
    static const char special[] = "<>&\"'", *const entities[] = { "&lt;", "&gt;", "&amp;", "&quot;", "&apos;" };
    AUTO(buf_free) struct buf valid = { 0 };
    if (is_plain(text)) {
        buf_puts(out, text);
        return;
    }
    text_append_printable(&valid, text);
    for (const char *at = buf_text(&valid); *at; at++) {
        const char *found = strchr(special, *at);
        buf_append(out, found ? entities[found - special] : at, found ? strlen(entities[found - special]) : 1);
    }
}

static void append(struct buf *out, const char *form, va_list values)
{
    for (size_t length; *form; form += length + (form[length] ? 2 : 0)) {
        length = strcspn(form, "%");
        buf_append(out, form, length);
        if (form[length] && form[length + 1] == 's')
            escape(out, va_arg(values, const char *));
        else if (form[length])
            buf_printf(out, "%u", va_arg(values, unsigned));
    }
}

void xml_begin(struct buf *out, const char *start, const char *schema)
{
    buf_printf(out, XML_HEAD "%s xmlns:xsd=\"%s%s.xsd\">\n", start, dialect_style()->schemas, schema);
}

void xml_append(struct buf *out, const char *form, ...)
{
    va_list values;
    va_start(values, form);
    append(out, form, values);
    va_end(values);
}

void xml_line(struct xml_writer *xml, const char *form, ...)
{
    va_list values;
    buf_put_padded(xml->out, "", 0, (size_t)xml->indent);
    va_start(values, form);
    append(xml->out, form, values);
    va_end(values);
    buf_putc(xml->out, '\n');
}

void xml_open(struct xml_writer *xml, const char *name)
{
    xml_line(xml, "<%s>", name);
    xml->indent += xml->step;
}

void xml_close(struct xml_writer *xml, const char *name)
{
    xml->indent -= xml->step;
    xml_line(xml, "</%s>", name);
}

static void begin_element(const struct xml_writer *xml, const char *name)
{
    buf_put_padded(xml->out, "", 0, (size_t)xml->indent);
    buf_putc(xml->out, '<');
    buf_puts(xml->out, name);
    buf_putc(xml->out, '>');
}

static void end_element(const struct xml_writer *xml, const char *name)
{
    buf_puts(xml->out, "</");
    buf_puts(xml->out, name);
    buf_puts(xml->out, ">\n");
}

void xml_text(struct xml_writer *xml, const char *name, const char *text)
{
    if (!text)
        return;
    begin_element(xml, name);
    escape(xml->out, text);
    end_element(xml, name);
}

void xml_number(struct xml_writer *xml, const char *name, double number, int decimals)
{
    begin_element(xml, name);
    if (decimals == 0 && number >= 0 && number <= UINT32_MAX && number == (uint32_t)number)
        buf_put_unsigned(xml->out, (uint32_t)number, 0);
    else
        buf_put_fixed(xml->out, number, decimals);
    end_element(xml, name);
}

void json_put_list(struct json_writer *json, const char *key, const struct strv *list)
{
    json_open(json, key, '[');
    EACH (char, item, list)
        json_put_text(json, NULL, item);
    json_close(json, ']');
}

void json_put_pairs(struct json_writer *json, const char *key, const struct strv *pairs, bool numbers)
{
    json_open(json, key, '{');
    EACH (char, pair, pairs) {
        AUTO(freep) char *name = pair_name(pair);
        double number;
        if (numbers && parse_quantity(pair_value(pair), &number))
            json_put_number(json, name, number);
        else
            json_put_text(json, name, pair_value(pair));
    }
    json_close(json, '}');
}

void json_put_time(struct json_writer *json, const char *key, uint64_t usec)
{
    if (usec)
        json_put_integer(json, key, (int64_t)(usec / 1000000));
    else
        json_put_text(json, key, NULL);
}

void json_put_ids(struct json_writer *json, const char *key, const struct ids *ids)
{
    json_open(json, key, '[');
    for (uint32_t i = 0; i < ids->count; i++)
        json_put_integer(json, NULL, ids->items[i]);
    json_close(json, ']');
}

void json_put_field(struct json_writer *json, const struct field *field, const void *object)
{
    AUTO(buf_free) struct buf text = { 0 };
    const struct codec *codec = field->codec;
    const void *member = field_at(field, object);
    switch (codec->storage) {
    case STORE_BOOL:
        json_put_bool(json, field->name, *(const bool *)member);
        break;
    case STORE_STRING:
        json_put_text(json, field->name, *(char *const *)member);
        break;
    case STORE_STRINGS:
        if (codec->pairs)
            json_put_pairs(json, field->name, member, true);
        else
            json_put_list(json, field->name, member);
        break;
    case STORE_AMOUNT:
    case STORE_DOUBLE:
        json_put_number(json, field->name,
                        codec->storage == STORE_DOUBLE ? *(const double *)member
                                                       : ((const struct amount *)member)->value);
        break;
    case STORE_IDS:
        json_put_ids(json, field->name, member);
        break;
    case STORE_U64:
        json_put_integer(json, field->name, (int64_t) * (const uint64_t *)member);
        break;
    case STORE_OBJECT:
        json_open(json, field->name, '{');
        json_put_fields(json, codec->type, member);
        json_close(json, '}');
        break;
    default:
        field_format(field, object, &text);
        if (codec->words)
            json_put_text(json, field->name, text.data);
        else
            json_put_integer(json, field->name, strtoll(buf_text(&text), NULL, 10));
    }
}

void json_put_fields(struct json_writer *json, const struct object_type *type, const void *object)
{
    for (const struct field *field = type->fields; field < type->fields + type->count; field++)
        if (field_is_shown(field, object))
            json_put_field(json, field, object);
}
