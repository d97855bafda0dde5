#include "model/difference.h"

#include "base/clock.h"
#include "base/map.h"
#include "base/text.h"
#include "model/config.h"
#include "model/queue.h"
#include "model/quota.h"
#include "model/sharetree.h"

#define MOST_WHOLE_BYTES 200

void differences_free(struct vec *differences)
{
    EACH (struct difference, difference, differences) {
        free(difference->key);
        free(difference->where);
        free(difference->old);
        free(difference->new);
        free(difference);
    }
    vec_free(differences);
}

static struct difference *add(struct vec *out, const char *key, const char *old, const char *new)
{
    struct difference *difference = xmalloc(sizeof *difference);
    *difference = (struct difference){ xstrdup(key), NULL, xstrdup(old), xstrdup(new) };
    vec_push(out, difference);
    return difference;
}

static void compare_pairs(const struct strv *old, const struct strv *new, struct vec *out)
{
    AUTO(map_free) struct map left = { 0 };
    EACH (char, pair, old)
        map_put_bytes(&left, pair, strcspn(pair, "="), pair);
    EACH (char, pair, new) {
        const char *before = map_remove_bytes(&left, pair, strcspn(pair, "="));
        AUTO(freep) char *key = streq(before, pair) ? NULL : pair_name(pair);
        if (key)
            add(out, key, before ? pair_value(before) : NULL, pair_value(pair));
    }
    MAP_EACH (const char, pair, &left) {
        AUTO(freep) char *key = pair_name(pair);
        add(out, key, pair_value(pair), NULL);
    }
}

static void describe_nodes(const struct share_tree *tree, struct strv *out)
{
    AUTO(buf_free) struct buf path = { 0 };
    size_t ends[SHARE_TREE_MOST_DEPTH + 1] = { 0 }; /* of the path, by depth */
    EACH (struct share_node, node, &tree->nodes) {
        uint32_t depth = MIN(node->depth, SHARE_TREE_MOST_DEPTH);
        if (depth) {
            buf_resize(&path, ends[depth - 1]);
            buf_printf(&path, "/%s", text_or(node->name, ""));
            ends[depth] = path.size;
        } else {
            strv_push_owned(out, xasprintf("name=%s", text_or(node->name, "")));
        }
        strv_push_owned(out, xasprintf("%s=%u", depth ? path.data : "/", node->shares));
    }
}

static void describe(enum kind kind, const void *object, struct strv *out)
{
    if (kind == KIND_CONFIG) {
        strv_extend(out, &((const struct config_text *)object)->entries);
    } else if (kind == KIND_SHARE_TREE) {
        describe_nodes(object, out);
    } else {
        object_describe(kinds[kind].type, object, out);
        if (kind != KIND_SCHED_CONFIG && out->count) /* the name */
            strv_remove_at(out, 0);
    }
}

/* The rules between the equal ones at either end, so that one which is put in or taken out stands alone. */
static void compare_rules(const struct strv *old, const struct strv *new, struct vec *out)
{
    uint32_t first = 0, old_end = old->count, new_end = new->count;
    while (first < MIN(old_end, new_end) && streq(old->items[first], new->items[first]))
        first++;
    while (first < MIN(old_end, new_end) && streq(old->items[old_end - 1], new->items[new_end - 1]))
        old_end--, new_end--;
    for (uint32_t i = first; i < MAX(old_end, new_end); i++) {
        const char *before = i < old_end ? old->items[i] : NULL, *after = i < new_end ? new->items[i] : NULL;
        AUTO(freep) char *key = xasprintf("limit %u", i + 1);
        if (!streq(before, after))
            add(out, key, before, after);
    }
}

static void describe_overrides(const struct vec *overrides, uint32_t first, uint32_t count, struct strv *out)
{
    for (uint32_t i = first; i < first + count; i++) {
        const struct override *override = overrides->items[i];
        strv_push_owned(out, xasprintf("%s %s=%s", override->attribute, override->target, override->value));
    }
}

static void compare_overrides(const struct vec *old, const struct vec *new, struct vec *out)
{
    struct override_change change = queue_compare_overrides(old, new);
    AUTO(strv_free) struct strv before = { 0 }, after = { 0 };
    uint32_t first = out->count;
    describe_overrides(old, change.first, change.removed, &before);
    describe_overrides(new, change.first, change.added, &after);
    compare_pairs(&before, &after, out);
    for (uint32_t i = first; i < out->count; i++) {
        struct difference *difference = out->items[i];
        char *blank = strchr(difference->key, ' ');
        *blank = '\0';
        difference->where = xstrdup(blank + 1);
    }
}

void object_differences(enum kind kind, const void *old, const void *new, struct vec *out)
{
    void *usual = old && new ? NULL : object_new(kinds[kind].type);
    const void *from = old ? old : usual, *to = new ? new : usual;
    AUTO(strv_free) struct strv before = { 0 }, after = { 0 };
    uint32_t first = out->count;
    describe(kind, from, &before);
    describe(kind, to, &after);
    compare_pairs(&before, &after, out);
    if (kind == KIND_QUEUE)
        compare_overrides(&((const struct queue *)from)->overrides, &((const struct queue *)to)->overrides, out);
    if (kind == KIND_QUOTA)
        compare_rules(&((const struct quota_set *)from)->rules, &((const struct quota_set *)to)->rules, out);
    for (uint32_t i = first; usual && i < out->count; i++) {
        struct difference *difference = out->items[i];
        text_replace(old ? &difference->new : &difference->old, NULL);
    }
    object_free(kinds[kind].type, usual);
}

static char *option_text(const struct job_option *option, const struct job_spec *spec)
{
    static const char mail_letters[] = MAIL_LETTERS;
    int64_t number = job_option_number(option, spec);
    struct buf text = { 0 };
    if (option->form == AS_YES || option->form == AS_FLAG) {
        buf_putc(&text, number ? 'y' : 'n');
    } else if (option->form == AS_CHOICE) {
        buf_puts(&text, !number ? "NONE" : number == CHOICE_NO ? "n" : "y");
    } else if (option->form == AS_DATE) {
        buf_printf(&text, "%" PRId64, number / (int64_t)USEC_PER_SEC);
    } else if (option->form == AS_MAIL) {
        for (size_t i = 0; mail_letters[i]; i++)
            buf_append(&text, mail_letters + i, number >> i & 1);
    } else if (option->form == AS_PATHS || option->form == AS_SHELLS) {
        EACH (char, pair, (const struct strv *)field_at(&option->field, spec)) {
            buf_separate(&text, ",");
            buf_printf(&text, "%.*s%s%s", (int)strcspn(pair, "="), pair, *pair == '=' ? "" : ":", pair_value(pair));
        }
    } else {
        field_format(&option->field, spec, &text);
    }
    buf_puts(&text, text.size ? "" : "NONE");
    return buf_take(&text);
}

/* Those that differ. -V passes tokens and passwords too. */
static void compare_variables(const char *key, const struct strv *old, const struct strv *new, struct vec *out)
{
    AUTO(differences_free) struct vec variables = { 0 };
    AUTO(buf_free) struct buf before = { 0 }, after = { 0 };
    compare_pairs(old, new, &variables);
    EACH (struct difference, variable, &variables) {
        if (variable->old)
            buf_printf(&before, "%s%s=...", before.size ? "," : "", variable->key);
        if (variable->new)
            buf_printf(&after, "%s%s=...", after.size ? "," : "", variable->key);
    }
    if (variables.count)
        add(out, key, before.data, after.data);
}

void job_differences(const struct job_spec *old, const struct job_spec *new, struct vec *out)
{
    for (const struct job_option *option = job_options; option < job_options + job_option_count; option++) {
        if (option->form == AS_VARIABLES) {
            compare_variables(option->key, &old->variables, &new->variables, out);
        } else if (option->flag || !option->follows) {
            bool is_list = option->field.codec->storage == STORE_STRINGS;
            if (is_list ? !job_option_is_set(option, old) && !job_option_is_set(option, new)
                        : job_option_is_equal(option, old, new))
                continue;
            AUTO(freep) char *before = option_text(option, old), *after = option_text(option, new);
            if (!streq(before, after))
                add(out, option->key, before, after);
        }
    }
}

static char *words_beyond(const struct strv *words, const struct strv *others, uint32_t *count)
{
    AUTO(map_free) struct map shared = { 0 };
    struct buf text = { 0 };
    bool lacks_some = false;
    EACH (char, word, others)
        map_put(&shared, word, word);
    EACH (char, word, words) {
        if (map_get(&shared, word)) {
            lacks_some = true;
        } else {
            buf_separate(&text, ",");
            buf_puts(&text, word);
            ++*count;
        }
    }
    buf_puts(&text, !lacks_some ? "" : text.size ? ",..." : "...");
    return buf_take(&text);
}

void difference_abridge(struct difference *difference)
{
    AUTO(strv_free) struct strv old = { 0 }, new = { 0 };
    uint32_t count = 0;
    if (!difference->old || !difference->new ||
        MIN(strlen(difference->old), strlen(difference->new)) <= MOST_WHOLE_BYTES)
        return;
    strv_split_outside_brackets(&old, difference->old, LIST_SEPARATORS);
    strv_split_outside_brackets(&new, difference->new, LIST_SEPARATORS);
    AUTO(freep) char *gone = words_beyond(&old, &new, &count), *come = words_beyond(&new, &old, &count);
    if (count) { /* or else it is their order that differs */
        text_replace(&difference->old, gone);
        text_replace(&difference->new, come);
    }
}
