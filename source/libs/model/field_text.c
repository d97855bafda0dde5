/* A field's value as people write it, and as it is shown. */
#include "base/number.h"
#include "base/text.h"
#include "model/object.h"

static int parse_string(const struct codec *codec, char **member, const char *text, struct error *err)
{
    AUTO(freep) char *value = *text && (codec->keeps_none || !strcaseeq(text, "NONE")) ? xstrdup(text) : NULL;
    if (!value && codec->words)
        return error_set(err, -EINVAL, "Invalid value \"%s\" as %s", text, codec->noun);
    if (value && codec->accept && codec->accept(codec, &value, err) < 0)
        return -EINVAL;
    free(*member);
    *member = TAKE(value);
    return 0;
}

char *without_blanks_at_equals(const char *text)
{
    struct buf tight = { 0 };
    for (size_t blanks; *text; text += MAX(blanks, 1)) {
        blanks = strspn(text, BLANKS);
        bool after_equals = tight.size && tight.data[tight.size - 1] == '=';
        /* In "a= b=1" the first has no value. */
        bool before_value = after_equals && text[blanks + strcspn(text + blanks, "=" LIST_SEPARATORS)] != '=';
        if (!blanks || (text[blanks] != '=' && !before_value))
            buf_append(&tight, text, MAX(blanks, 1));
    }
    return buf_take(&tight);
}

/* A word that only blanks part from a value, and that is no name=value itself, belongs to that value. */
static void split_pairs(const char *text, struct strv *ret)
{
    AUTO(freep) char *tight = without_blanks_at_equals(text);
    AUTO(strv_free) struct strv parts = { 0 };
    strv_split_outside_brackets(&parts, tight, ",");
    EACH (char, part, &parts) {
        AUTO(strv_free) struct strv words = { 0 };
        struct buf pair = { 0 };
        strv_split_outside_brackets(&words, part, BLANKS);
        EACH (char, word, &words) {
            if (pair.size && strchr(word, '='))
                strv_push_owned(ret, buf_take(&pair));
            buf_separate(&pair, " ");
            buf_puts(&pair, word);
        }
        if (pair.size)
            strv_push_owned(ret, buf_take(&pair));
    }
}

static uint32_t word_index(const struct codec *codec, const char *text)
{
    uint32_t index = 0;
    while (codec->words[index] && !strcaseeq(text, codec->words[index]))
        index++;
    return index;
}

static int compare_by_words(const void *a, const void *b, void *codec)
{
    return (int)word_index(codec, *(char *const *)a) - (int)word_index(codec, *(char *const *)b);
}

static int parse_strings(const struct field *field, struct strv *member, const char *text, struct error *err)
{
    const struct codec *codec = field->codec;
    AUTO(strv_free) struct strv items = { 0 };
    if (codec->pairs && !codec->has_bare_names)
        split_pairs(text, &items);
    else if (codec->pairs)
        strv_split_outside_brackets(&items, text, LIST_SEPARATORS);
    else
        strv_split(&items, text, streq(codec->separator, ",") ? ";" LIST_SEPARATORS : LIST_SEPARATORS);
    if (items.count == 1 && strcaseeq(items.items[0], "NONE"))
        strv_free(&items);
    for (uint32_t i = 0; i < items.count; i++) {
        if (field->refers && strcaseeq(items.items[i], "NONE"))
            return error_set(err, -EINVAL, "error: %s takes NONE or a list, not both as in \"%s\"", field->name, text);
        if (codec->accept && codec->accept(codec, &items.items[i], err) < 0)
            return -EINVAL;
    }
    pairs_fold(&items);
    if (codec->words && items.count)
        qsort_r((void *)items.items, items.count, sizeof *items.items, compare_by_words, (void *)codec);
    strv_move(member, &items);
    return 0;
}

static bool parse_truth(const char *text, bool *ret)
{
    static const char *const words[] = {
        "false", "true", "0", "1", "no", "yes", "n", "y", "f", "t", "off", "on", "none"
    };
    for (size_t i = 0; i < ARRAY_SIZE(words); i++) {
        if (strcaseeq(text, words[i])) {
            *ret = i % 2;
            return true;
        }
    }
    return false;
}

/* 1e3, 2.0 and 1k are whole numbers too. */
static bool parse_whole(const char *text, double least, double most, double *ret)
{
    return parse_size(text, ret) && *ret >= least && *ret <= most && *ret == (double)(int64_t)*ret;
}

/* 4GB and 2h become 4G and 2:00:00: programs that read qconf's output know no other forms. */
static char *classic_amount(const struct codec *codec, const char *text, double value)
{
    if (codec->measure != parse_duration)
        return size_with_classic_unit(text);
    if (strchr(text, ':') || parse_size(text, &(double){ 0 }))
        return xstrdup(text);
    if (value > UINT32_MAX || value != (uint32_t)value)
        return xasprintf("%.17g", value);
    uint32_t seconds = (uint32_t)value;
    return xasprintf("%u:%02u:%02u", seconds / 3600, seconds / 60 % 60, seconds % 60);
}

static bool parse_amount(const struct codec *codec, struct amount *member, const char *text)
{
    double value;
    if (!codec->measure(text, &value) || value < 0)
        return false;
    char *classic = classic_amount(codec, text, value);
    free(member->text);
    member->text = classic;
    member->value = value;
    return true;
}

static int parse_enumeration(const struct codec *codec, uint32_t *member, const char *text, struct error *err)
{
    uint32_t index = word_index(codec, text);
    bool truth;
    if (!codec->words[index] && parse_truth(text, &truth))
        index = word_index(codec, truth ? "true" : "false");
    if (!codec->words[index])
        return error_set(err, -EINVAL, "Invalid value \"%s\" as %s", text, codec->noun);
    *member = index;
    return 0;
}

static bool parse_scalar(const struct codec *codec, void *member, const char *text)
{
    double number;
    switch (codec->storage) {
    case STORE_U32:
        if (!parse_whole(text, 0, UINT32_MAX, &number))
            return false;
        *(uint32_t *)member = (uint32_t)number;
        return true;
    case STORE_I32:
        if (!parse_whole(text, INT32_MIN, INT32_MAX, &number))
            return false;
        *(int32_t *)member = (int32_t)number;
        return true;
    case STORE_BOOL:
        return parse_truth(text, member);
    case STORE_DOUBLE:
        return parse_double(text, member);
    default:
        return codec->storage == STORE_AMOUNT && parse_amount(codec, member, text);
    }
}

int field_parse(const struct field *field, void *object, const char *text, struct error *err)
{
    const struct codec *codec = field->codec;
    void *member = field_at(field, object);
    if (codec->parse)
        return codec->parse(codec, member, text, err);
    if (codec->storage == STORE_STRING)
        return parse_string(codec, member, text, err);
    if (codec->storage == STORE_STRINGS)
        return parse_strings(field, member, text, err);
    AUTO(freep) char *tidy = xstrdup(text);
    size_t length = strlen(tidy);
    if (length > 1 && strchr(",;", tidy[length - 1]))
        tidy[length - 1] = '\0';
    if (codec->accept && codec->accept(codec, &tidy, err) < 0)
        return -EINVAL;
    if (codec->words)
        return parse_enumeration(codec, member, tidy, err);
    return parse_scalar(codec, member, tidy) ? 0 : error_set(err, -EINVAL, "error: error parsing value \"%s\"", text);
}

int field_explain(const struct field *field, const char *key, const char *value, struct error *err)
{
    static const char *const forms[STORE_OBJECTS + 1] = { [STORE_BOOL] = "true or false",
                                                          [STORE_U32] = "a whole number from 0 to 4294967295",
                                                          [STORE_I32] = "a whole number",
                                                          [STORE_DOUBLE] = "a number such as 0.25" };
    const struct codec *codec = field->codec;
    AUTO(buf_free) struct buf choices = { 0 };
    for (const char *const *word = codec->words; word && *word; word++)
        buf_printf(&choices, "%s%s", !choices.size ? "" : word[1] ? ", " : " or ", *word);
    const char *form = text_or(codec->form, choices.size ? choices.data : forms[codec->storage]);
    if (form)
        return error_set(err, -EINVAL, "error: %s takes %s, not \"%s\"", key, form, value);
    AUTO(freep) char *cause = xstrdup(text_or(text_after(err->text, "error: "), err->text));
    return strstr(cause, field->name) ? -EINVAL : error_set(err, -EINVAL, "error: %s \"%s\": %s", key, value, cause);
}

static const char *enumeration_word(const struct codec *codec, uint32_t value)
{
    for (uint32_t i = 0; codec->words[i]; i++)
        if (i == value)
            return codec->words[i];
    return "?";
}

/* Where names may be bare, Grid Engine puts a comma only after a value. */
static void format_list(const struct codec *codec, const struct strv *list, struct buf *out)
{
    if (list->count == 0)
        buf_puts(out, "NONE");
    for (uint32_t i = 0; i < list->count; i++) {
        buf_puts(out, i && codec->has_bare_names && strchr(list->items[i - 1], '=') ? "," : "");
        buf_puts(out, i ? codec->separator : "");
        buf_puts(out, list->items[i]);
    }
}

void field_format(const struct field *field, const void *object, struct buf *out)
{
    const struct codec *codec = field->codec;
    const void *member = field_at(field, object);
    switch (codec->storage) {
    case STORE_BOOL:
        buf_puts(out, *(const bool *)member ? "TRUE" : "FALSE");
        break;
    case STORE_U32:
        if (codec->words)
            buf_puts(out, enumeration_word(codec, *(const uint32_t *)member));
        else
            buf_printf(out, "%u", *(const uint32_t *)member);
        break;
    case STORE_I32:
        buf_printf(out, "%d", *(const int32_t *)member);
        break;
    case STORE_DOUBLE:
        buf_printf(out, "%f", *(const double *)member);
        break;
    case STORE_STRING:
        buf_puts(out, text_or(*(char *const *)member, streq(field->initial, "none") ? "none" : "NONE"));
        break;
    case STORE_AMOUNT:
        buf_puts(out, text_or(((const struct amount *)member)->text, "0"));
        break;
    case STORE_STRINGS:
        format_list(codec, member, out);
        break;
    default:
        break;
    }
}

static bool is_off(const char *text)
{
    bool truth;
    double number;
    return parse_truth(text, &truth) ? !truth : parse_duration(text, &number) && number == 0;
}

bool field_is_usual(const struct field *field, const char *value)
{
    const char *usual = text_or(field->usual, text_or(field->initial, "NONE"));
    double numbers[2];
    bool truths[2];
    return strcaseeq(value, usual) || (is_off(usual) && is_off(value)) ||
           (parse_truth(value, &truths[0]) && parse_truth(usual, &truths[1]) && truths[0] == truths[1]) ||
           (parse_duration(value, &numbers[0]) && parse_duration(usual, &numbers[1]) && numbers[0] == numbers[1]);
}
