#include "base/json.h"

#include "base/text.h"

#include <math.h>

static void put_string(struct buf *out, const char *text)
{
    size_t left = strlen(text);
    buf_putc(out, '"');
    while (left) {
        unsigned char byte = (unsigned char)*text;
        size_t length = utf8_length(text, left);
        if (length == 0)
            buf_puts(out, "\\ufffd");
        else if (byte < ' ' || byte == 0x7f)
            buf_printf(out, "\\u%04x", byte);
        else if (byte == '"' || byte == '\\')
            buf_printf(out, "\\%c", byte);
        else
            buf_append(out, text, length);
        text += MAX(length, 1);
        left -= MAX(length, 1);
    }
    buf_putc(out, '"');
}

static void begin_value(struct json_writer *json, const char *key)
{
    if (json->is_one_line)
        buf_puts(json->out, json->has_member ? ", " : "");
    else if (json->depth)
        buf_printf(json->out, "%s\n%*s", json->has_member ? "," : "", (int)(2 * json->depth), "");
    json->has_member = true;
    if (key) {
        put_string(json->out, key);
        buf_puts(json->out, ": ");
    }
}

void json_open(struct json_writer *json, const char *key, char bracket)
{
    begin_value(json, key);
    buf_putc(json->out, bracket);
    json->depth++;
    json->has_member = false;
}

void json_close(struct json_writer *json, char bracket)
{
    json->depth--;
    if (json->has_member && !json->is_one_line)
        buf_printf(json->out, "\n%*s", (int)(2 * json->depth), "");
    buf_printf(json->out, "%c%s", bracket, json->depth ? "" : "\n");
    json->has_member = true;
}

void json_put_text(struct json_writer *json, const char *key, const char *text)
{
    begin_value(json, key);
    if (text)
        put_string(json->out, text);
    else
        buf_puts(json->out, "null");
}

void json_put_integer(struct json_writer *json, const char *key, int64_t number)
{
    begin_value(json, key);
    buf_printf(json->out, "%" PRId64, number);
}

void json_put_number(struct json_writer *json, const char *key, double number)
{
    begin_value(json, key);
    if (isfinite(number))
        buf_printf(json->out, "%.15g", number);
    else
        buf_puts(json->out, "null");
}

void json_put_bool(struct json_writer *json, const char *key, bool value)
{
    begin_value(json, key);
    buf_puts(json->out, value ? "true" : "false");
}
