#include "views/history.h"

#include "base/number.h"
#include "client/markup.h"
#include "model/job_options.h"

static void word_date(char **value)
{
    double seconds;
    if (*value && parse_double(*value, &seconds))
        text_replace(value, seconds > 0 ? date_format(seconds_to_usec(seconds), DATE_ISO).text : "NONE");
}

void audit_word_dates(struct audit_entry *entry)
{
    const struct job_option *option = streq(entry->kind, AUDIT_JOB) && entry->key ? job_option_find(entry->key) : NULL;
    if (option && option->form == AS_DATE) {
        word_date(&entry->old);
        word_date(&entry->new);
    }
}

void view_audit_entry(struct json_writer *json, const struct audit_entry *entry)
{
    json_open(json, NULL, '{');
    json_put_time(json, "time", entry->usec);
    for (size_t i = 0; i < audit_entry_type.count; i++) {
        const struct field *field = &audit_entry_type.fields[i];
        if (field->codec->storage == STORE_STRING)
            json_put_text(json, field->name, *(char **)field_at(field, entry));
    }
    json_close(json, '}');
    status_flush(json->out, false);
}
