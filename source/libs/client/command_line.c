#include "client/command_line.h"

#include "base/text.h"
#include "client/words.h"

#define MASK "***"
#define MOST_BYTES 2048

/* A value without quotes may have a comma, so that a bare name after a value may be the rest of a secret. */
static void mask_variables(const char *list, struct buf *out)
{
    AUTO(strv_free) struct strv items = { 0 };
    bool after_value = false;
    words_split_assignments(list, ",", &items);
    for (uint32_t i = 0; i < items.count && out->size <= MOST_BYTES; i++) {
        const char *item = items.items[i];
        if (strchr(item, '='))
            buf_printf(out, "%s%.*s=" MASK, i ? "," : "", (int)strcspn(item, "="), item);
        else
            buf_printf(out, "%s%s", i ? "," : "", after_value && !getenv(item) ? MASK : item);
        after_value |= strchr(item, '=') != NULL;
    }
}

char *command_line_for_records(char *const *arguments, uint32_t options)
{
    struct buf line = { 0 };
    buf_puts(&line, program_invocation_short_name);
    for (uint32_t i = 0; arguments[i] && line.size <= MOST_BYTES; i++) {
        bool edits = i >= 3 && (streq(arguments[i - 3], "-adds") || streq(arguments[i - 3], "-mods"));
        buf_putc(&line, ' ');
        if (i < options && i >= 1 && streq(arguments[i - 1], "-v"))
            mask_variables(arguments[i], &line);
        else
            buf_puts(&line, i < options && edits && streq(arguments[i - 2], "v") ? MASK : arguments[i]);
    }
    if (line.size > MOST_BYTES) {
        size_t end = MOST_BYTES;
        while ((line.data[end] & 0xc0) == 0x80 && end > 0) /* not within a character */
            end--;
        buf_resize(&line, end);
        buf_puts(&line, "...");
    }
    return buf_take(&line);
}
