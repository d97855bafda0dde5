/* qconf -fmtval numeric: sizes as bytes, and times as seconds. */
#include "base/number.h"
#include "qconf.h"

#include <ctype.h>

static void respell_pair(char **pair)
{
    AUTO(freep) char *name = pair_name(*pair);
    double number;
    if (isdigit((unsigned char)*pair_value(*pair)) && parse_quantity(pair_value(*pair), &number) && isfinite(number)) {
        free(*pair);
        *pair = xasprintf("%s=%.15g", name, number);
    }
}

/* Says whether it is a field with such values. */
static bool respell_field(const struct field *field, void *object)
{
    if (field->flags & FIELD_OBSOLETE)
        return false;
    struct amount *amount = field_at(field, object);
    struct strv *pairs = field_at(field, object);
    if (field->codec->storage == STORE_AMOUNT && amount->text && isfinite(amount->value)) {
        free(amount->text);
        amount->text = xasprintf("%.15g", amount->value);
        return true;
    }
    for (uint32_t i = 0; field->refers == KIND_COMPLEX && i < pairs->count; i++)
        respell_pair(&pairs->items[i]);
    return field->refers == KIND_COMPLEX;
}

static char *respell_text(const struct object_type *type, const char *key, const char *text)
{
    const struct field *field = object_field(type, key);
    void *scratch = xcalloc(1, type->size);
    struct buf out = { 0 };
    if (object_set(type, scratch, key, text, &(struct error){ 0 }) == 0 && respell_field(field, scratch))
        field_format(field, scratch, &out);
    else
        buf_puts(&out, text);
    object_free(type, scratch);
    return buf_take(&out);
}

void object_apply_value_form(const struct call *call, void *object)
{
    const struct object_type *type = kinds[call->kind].type;
    if (call->settings->values != VALUES_NUMERIC)
        return;
    for (const struct field *field = type->fields; field < type->fields + type->count; field++)
        respell_field(field, object);
    EACH (struct override, override,
          call->kind == KIND_QUEUE ? &((struct queue *)object)->overrides : &(struct vec){ 0 }) {
        AUTO(freep) char *text = override->value;
        override->value = respell_text(type, override->attribute, text);
    }
    struct strv *entries = call->kind == KIND_CONFIG ? &((struct config_text *)object)->entries : &(struct strv){ 0 };
    for (uint32_t i = 0; i < entries->count; i++) {
        AUTO(freep) char *entry = entries->items[i], *key = pair_name(entry),
                         *value = respell_text(&config_type, key, pair_value(entry));
        entries->items[i] = xasprintf("%s=%s", key, value);
    }
}
