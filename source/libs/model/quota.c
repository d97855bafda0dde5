#include "model/quota.h"

#include "base/host_list.h"
#include "base/pattern.h"
#include "base/text.h"
#include "model/codecs.h"
#include "model/names.h"

const char *const quota_filter_names[FILTER_COUNT] = { "users", "projects", "pes", "queues", "hosts", "jcs" };

static const struct field quota_set_fields[] = {
    FIELD(1, "name", struct quota_set, name, codec_name, "template"),
    FIELD(2, "description", struct quota_set, description, codec_string, NULL),
    FIELD(3, "enabled", struct quota_set, enabled, codec_bool, "FALSE"),
    FIELD(4, "rules", struct quota_set, rules, codec_strings, NULL, .flags = FIELD_HIDDEN),
    FIELD(5, "is_unquoted", struct quota_set, is_unquoted, codec_bool, NULL, .flags = FIELD_HIDDEN),
};
const struct object_type quota_set_type =
    OBJECT_TYPE("resource quota set", struct quota_set, quota_set_fields, KEEPS_UNKNOWN(struct quota_set));

void quota_set_describe(struct quota_set *set, const char *text)
{
    size_t length = strlen(text);
    bool quoted = length >= 2 && *text == '"' && text[length - 1] == '"', none = !length || strcaseeq(text, "NONE");
    AUTO(freep) char *inner = xstrndup(text + quoted, quoted ? length - 2 : length);
    AUTO(strv_free) struct strv words = { 0 };
    AUTO(buf_free) struct buf joined = { 0 };
    strv_split(&words, inner, BLANKS);
    strv_join(&words, " ", &joined);
    text_replace(&set->description, none ? NULL : buf_text(&joined));
    set->is_unquoted = !none && !quoted;
}

void quota_rule_free(struct quota_rule *rule)
{
    free(rule->name);
    for (enum quota_filter filter = 0; filter < FILTER_COUNT; filter++)
        strv_free(&rule->filters[filter]);
    strv_free(&rule->limits);
}

static enum quota_filter filter_named(const char *word)
{
    enum quota_filter filter = 0;
    while (filter < FILTER_COUNT && !streq(word, quota_filter_names[filter]))
        filter++;
    return filter;
}

/* Blanks beside a comma, or within braces, separate nothing; but a list may end on a comma before the next keyword. */
static void split_words(const char *text, struct strv *words)
{
    AUTO(strv_free) struct strv pieces = { 0 };
    struct buf word = { 0 };
    strv_split(&pieces, text, BLANKS);
    for (uint32_t i = 0; i < pieces.count; i++) {
        const char *piece = pieces.items[i], *next = text_or(pieces.items[i + 1], "");
        bool is_keyword = (streq(piece, "to") && strchr(next, '=')) ||
                          ((filter_named(piece) < FILTER_COUNT || streq(piece, "name")) && !strchr(",}", *next) &&
                           !streq(next, "to") && filter_named(next) == FILTER_COUNT);
        if (word.size && !strchr(",}=", *piece) && !strchr(is_keyword ? "{=" : ",{=", word.data[word.size - 1]))
            strv_push_owned(words, buf_take(&word));
        buf_puts(&word, piece);
    }
    if (word.size)
        strv_push_owned(words, buf_take(&word));
}

static int parse_filter(char *text, enum quota_filter filter, struct quota_rule *rule, struct error *err)
{
    struct strv *list = &rule->filters[filter];
    size_t length = strlen(text);
    if (list->count)
        return error_set(err, -EINVAL, "error: a rule has \"%s\" twice", quota_filter_names[filter]);
    rule->each[filter] = *text == '{' && text[length - 1] == '}';
    if (rule->each[filter])
        text[length - 1] = '\0';
    host_list_words(list, text + rule->each[filter]);
    for (uint32_t i = 0; i < list->count; i++) {
        char *item = list->items[i], *name = item + (*item == '!');
        if (!*name || strpbrk(name, "{}") || pattern_check(name, err) < 0)
            return error_set(err, -EINVAL, "error: \"%s\" is not a name in a list of %s", item,
                             quota_filter_names[filter]);
        if (filter == FILTER_HOSTS && pattern_is_literal(name)) {
            AUTO(freep) char *label = host_label(name);
            list->items[i] = xasprintf("%s%s", name > item ? "!" : "", label);
            free(item);
        }
    }
    pairs_fold(list);
    return list->count ? 0 : error_set(err, -EINVAL, "error: the list of %s is empty", quota_filter_names[filter]);
}

int quota_rule_parse(const char *text, struct quota_rule *ret, struct error *err)
{
    AUTO(strv_free) struct strv words = { 0 };
    uint32_t at = 0;
    split_words(text, &words);
    for (; at + 1 < words.count && !streq(words.items[at], "to"); at += 2) {
        enum quota_filter filter = filter_named(words.items[at]);
        if (streq(words.items[at], "name"))
            text_replace(&ret->name, words.items[at + 1]);
        else if (filter == FILTER_COUNT)
            return error_set(err, -EINVAL,
                             "error: \"%s\" is none of name, users, projects, pes, queues, hosts, jcs and to",
                             words.items[at]);
        else if (parse_filter(words.items[at + 1], filter, ret, err) < 0)
            return -EINVAL;
    }
    if (at + 1 >= words.count)
        return error_set(err, -EINVAL, "error: a rule must end with \"to resource=value\"");
    while (++at < words.count)
        strv_split(&ret->limits, words.items[at], ",");
    EACH (char, limit, &ret->limits)
        if (*limit == '=' || !*pair_value(limit))
            return error_set(err, -EINVAL, "error: \"%s\" is not of the form resource=value", limit);
    return ret->name ? name_check_object(ret->name, err) : 0;
}

void quota_filter_format(const struct quota_rule *rule, enum quota_filter filter, struct buf *out)
{
    buf_puts(out, rule->each[filter] ? "{" : "");
    strv_join(&rule->filters[filter], ",", out);
    buf_puts(out, rule->each[filter] ? "}" : "");
}

char *quota_rule_format(const struct quota_rule *rule)
{
    struct buf out = { 0 };
    if (rule->name)
        buf_printf(&out, "name %s ", rule->name);
    for (enum quota_filter filter = 0; filter < FILTER_COUNT; filter++) {
        if (rule->filters[filter].count) {
            buf_printf(&out, "%s ", quota_filter_names[filter]);
            quota_filter_format(rule, filter, &out);
            buf_putc(&out, ' ');
        }
    }
    buf_puts(&out, "to ");
    strv_join(&rule->limits, ",", &out);
    return buf_take(&out);
}
