#include "hosts.h"

#include "base/text.h"
#include "client/aliases.h"
#include "model/names.h"

static struct aliases aliases;

static char *find(const char *name)
{
    return aliases_label(&aliases, name);
}

void hosts_open(const struct cell *cell)
{
    aliases.cell = cell;
    host_finder_set(find);
}

void hosts_in_queues(struct strv *patterns)
{
    aliases_in_queues(&aliases, patterns);
}

char *hosts_in_edit_name(enum kind kind, const char *name)
{
    char *copy = kinds[kind].named_by_host ? find(name) : xstrdup(name);
    if (kind == KIND_QUEUE)
        hosts_in_queues(&(struct strv){ &copy, 1 });
    return copy;
}

/* A host is each word of a hostlist, and the first of a queue's [host=value]. */
char *hosts_in_edit_value(enum kind kind, const char *attribute, const char *value)
{
    struct buf out = { 0 };
    bool is_list = streq(attribute, "hostlist");
    for (const char *at = value; *at;) {
        size_t length = strcspn(at, "[]=" LIST_SEPARATORS);
        AUTO(freep) char *word = xstrndup(at, length ? length : 1);
        bool is_host = length && (is_list || (kind == KIND_QUEUE && at > value && at[-1] == '[' && at[length] == '='));
        AUTO(freep) char *label = is_host ? find(word) : NULL;
        buf_puts(&out, text_or(label, word));
        at += strlen(word);
    }
    return buf_take(&out);
}
