#include "model/subordination.h"

#include "base/number.h"
#include "base/text.h"

void subordination_free(struct subordination *subordination)
{
    EACH (struct subordinate, subordinate, &subordination->queues) {
        free(subordinate->queue);
        free(subordinate);
    }
    vec_free(&subordination->queues);
    subordination->slots = 0;
}

static struct subordinate *add(struct subordination *subordination, const char *queue)
{
    struct subordinate *subordinate = xcalloc(1, sizeof *subordinate);
    subordinate->queue = xstrdup(queue);
    vec_push(&subordination->queues, subordinate);
    return subordinate;
}

static bool parse_slotwise(const char *text, struct subordination *ret)
{
    AUTO(strv_free) struct strv words = { 0 };
    strv_split(&words, text, "()" LIST_SEPARATORS);
    bool valid =
        words.count > 1 && parse_u32(words.items[0], &ret->slots) && ret->slots && text[strlen(text) - 1] == ')';
    for (uint32_t i = 1; valid && i < words.count; i++) {
        AUTO(strv_free) struct strv parts = { 0 };
        strv_split(&parts, words.items[i], ":");
        struct subordinate *subordinate = add(ret, parts.count ? parts.items[0] : "");
        for (uint32_t k = 1; k < parts.count; k++) {
            subordinate->longest_first |= streq(parts.items[k], "lr");
            valid &= streq(parts.items[k], "lr") || streq(parts.items[k], "sr") ||
                     parse_u32(parts.items[k], &subordinate->rank);
        }
    }
    return valid;
}

int subordination_parse(const struct strv *list, struct subordination *ret, struct error *err)
{
    EACH (char, item, list) {
        AUTO(freep) char *name = pair_name(item);
        if (streq(name, "slots") && strchr(item, '(')) {
            if (list->count > 1)
                return error_set(err, -EINVAL, "error: slot-wise and queue-wise subordination cannot be mixed");
            if (!parse_slotwise(pair_value(item), ret))
                return error_set(err, -EINVAL, "error: \"%s\" is not of the form slots=N(queue[:seq_no][:sr|lr],...)",
                                 item);
        } else if (!parse_u32(strchr(item, '=') ? pair_value(item) : "0", &add(ret, name)->threshold)) {
            return error_set(err, -EINVAL, "error: error parsing value \"%s\"", pair_value(item));
        }
    }
    return 0;
}

/* A slot-wise list is written out in full. */
static int accept_subordinate(UNUSED const struct codec *codec, char **text, struct error *err)
{
    AUTO(subordination_free) struct subordination parsed = { 0 };
    AUTO(buf_free) struct buf queues = { 0 };
    char *equals = strchr(*text, '=');
    if (equals && !equals[1 + strspn(equals + 1, "0")]) /* a threshold of 0 is none */
        *equals = '\0';
    if (subordination_parse(&(struct strv){ (char *[]){ *text, NULL }, 1 }, &parsed, err) < 0)
        return -EINVAL;
    if (parsed.slots == 0)
        return 0;
    EACH (struct subordinate, subordinate, &parsed.queues) {
        buf_separate(&queues, ", ");
        buf_printf(&queues, "%s:%u:%s", subordinate->queue, subordinate->rank,
                   subordinate->longest_first ? "lr" : "sr");
    }
    free(*text);
    *text = xasprintf("slots=%u(%s)", parsed.slots, queues.data);
    return 0;
}

const struct codec codec_subordinates = {
    .storage = STORE_STRINGS, .accept = accept_subordinate, .separator = " ", .pairs = true, .has_bare_names = true
};
