#include "model/job_class.h"

#include "base/pattern.h"
#include "base/text.h"
#include "model/queue.h"

#define UNSPECIFIED "UNSPECIFIED"
#define OPEN_VALUE "{+}" UNSPECIFIED
#define FIRST_KEY 5 /* among the fields */

static const struct codec codec_class_value = { .storage = STORE_STRING, .keeps_none = true, .is_command = true };

/* clang-format off */
#define KEY(index, name) FIELD(FIRST_KEY + 1 + (index), name, struct job_class, values[index], codec_class_value, OPEN_VALUE, \
                                .flags = FIELD_OPTIONAL)
static const struct field job_class_fields[] = {
    FIELD(1, "jcname",       struct job_class, name,     codec_name,        "template"),
    FIELD(2, "variant_list", struct job_class, variants, codec_comma_names, NULL, .flags = FIELD_OPTIONAL),
    FIELD(3, "owner",        struct job_class, owners,   codec_comma_names, NULL, .flags = FIELD_OPTIONAL),
    FIELD(4, "user_lists",   struct job_class, access.user_lists,  codec_names, NULL, .flags = FIELD_OPTIONAL, .refers = KIND_USERSET),
    FIELD(5, "xuser_lists",  struct job_class, access.xuser_lists, codec_names, NULL, .flags = FIELD_OPTIONAL, .refers = KIND_USERSET),
    KEY( 0, "A"),          KEY( 1, "a"),           KEY( 2, "ar"),       KEY( 3, "b"),        KEY( 4, "binding"),
    KEY( 5, "c_interval"), KEY( 6, "c_occasion"),  KEY( 7, "CMDNAME"),  KEY( 8, "CMDARG"),   KEY( 9, "ckpt"),
    KEY(10, "ac"),         KEY(11, "cwd"),         KEY(12, "dl"),       KEY(13, "e"),        KEY(14, "h"),
    KEY(15, "hold_jid"),   KEY(16, "hold_jid_ad"), KEY(17, "i"),        KEY(18, "j"),        KEY(19, "js"),
    KEY(20, "l_hard"),     KEY(21, "l_soft"),      KEY(22, "masterl"),  KEY(23, "m"),        KEY(24, "mbind"),
    KEY(25, "M"),          KEY(26, "masterq"),     KEY(27, "N"),        KEY(28, "notify"),   KEY(29, "now"),
    KEY(30, "o"),          KEY(31, "P"),           KEY(32, "p"),        KEY(33, "pe_name"),  KEY(34, "pe_range"),
    KEY(35, "par"),        KEY(36, "q_hard"),      KEY(37, "q_soft"),   KEY(38, "R"),        KEY(39, "r"),
    KEY(40, "rou"),        KEY(41, "S"),           KEY(42, "shell"),    KEY(43, "t"),        KEY(44, "tc"),
    KEY(45, "V"),          KEY(46, "v"),           KEY(47, "xd"),       KEY(48, "rdi"),
    FIELD(55, "umask", struct job_class, values[49], codec_class_value, NULL, .flags = FIELD_FOREIGN),
};

/* Univa 8.7 writes what is for some tasks of a parallel job behind the value: VALUE;0|VALUE;1-n|VALUE */
static const struct {
    const char *key, *of_master, *of_slaves;
} task_parts[] = {
    { "l_hard", "masterl", "slave_l_hard" },
    { "q_hard", "masterq", "slave_q_hard" },
    { "par", "master_par", "slave_par" },
};
/* clang-format on */
_Static_assert(ARRAY_SIZE(job_class_fields) == FIRST_KEY + JOB_CLASS_KEY_COUNT, "each key needs its value");

const struct object_type job_class_type =
    OBJECT_TYPE("job class", struct job_class, job_class_fields, KEEPS_UNKNOWN(struct job_class), .name_width = 16);

char *job_class_name(const char *request)
{
    return xstrndup(request, strcspn(request, "."));
}

const char *job_class_variant(const char *request)
{
    return strchr(request, '.') ? strchr(request, '.') + 1 : JOB_CLASS_DEFAULT_VARIANT;
}

bool job_class_has_variant(const struct job_class *class, const char *variant)
{
    return streq(variant, JOB_CLASS_DEFAULT_VARIANT) || strv_contains(&class->variants, variant);
}

bool job_class_matches(const char *pattern, const char *request)
{
    AUTO(freep) char *wanted = job_class_name(pattern), *name = job_class_name(request);
    return pattern_match(wanted, name) &&
           (!strchr(pattern, '.') || pattern_match(job_class_variant(pattern), job_class_variant(request)));
}

bool job_class_is_listed(const char *list, const char *request)
{
    AUTO(strv_free) struct strv entries = { 0 };
    if (!list)
        return true;
    strv_split(&entries, list, LIST_SEPARATORS);
    EACH (char, entry, &entries)
        if (request ? streq(entry, ANY_JOB_CLASS) || job_class_matches(entry, request)
                    : streq(entry, NO_JOB_CLASS) || strcaseeq(entry, "NONE"))
            return true;
    return false;
}

static void rule_free(struct class_rule *rule)
{
    strv_free(&rule->entries);
    ids_free(&rule->entry_allows);
    free(rule);
}

void class_rules_free(struct vec *rules)
{
    EACH (struct class_rule, rule, rules)
        rule_free(rule);
    vec_free(rules);
}

/* Moves *text past a specifier, if it starts with one. */
static bool read_specifier(const char **text, unsigned *ret)
{
    static const char signs[] = "~-+"; /* in the order of their bits */
    const char *at = *text + strspn(*text, BLANKS);
    size_t length = *at == '{' ? strspn(at + 1, signs) : 0;
    if (*at != '{' || at[length + 1] != '}')
        return false;
    for (size_t i = 1; i <= length; i++)
        *ret |= 1U << (strchr(signs, at[i]) - signs);
    *text = at + length + 2;
    return true;
}

/* Entries without a specifier are fixed. Only where none has one, they follow that of the list. */
static int read_entries(const char *text, struct class_rule *rule, struct error *err)
{
    AUTO(strv_free) struct strv items = { 0 };
    bool any_specifier = false;
    strv_split(&items, text, ",");
    EACH (char, item, &items) {
        const char *entry = text_trim(item);
        unsigned allows = 0;
        any_specifier |= read_specifier(&entry, &allows);
        if (allows & MAY_ADD || (*entry == '{' && rule->option->form != AS_NAMES))
            return error_set(err, -EINVAL, "the entry \"%s\" takes none but {~}, {-} or {~-} in front", item);
        strv_push(&rule->entries, entry);
        ids_push(&rule->entry_allows, allows);
    }
    for (uint32_t i = 0; !any_specifier && i < rule->entry_allows.count; i++)
        rule->entry_allows.items[i] = rule->allows & (MAY_CHANGE | MAY_REMOVE);
    return 0;
}

/* A variant's specifier stands before its name, and has been read. One before its value is taken too, unless that can
 * be the specifier of a list's first entry. */
static int read_value(const char *text, bool of_variant, struct class_rule *rule, struct error *err)
{
    bool is_list = rule->option && job_option_is_list(rule->option);
    const char *rest = text, *after_second;
    unsigned allows = 0;
    read_specifier(&rest, &allows);
    after_second = rest;
    if (!of_variant || !is_list || allows & MAY_ADD || read_specifier(&after_second, &(unsigned){ 0 }) ||
        streq(rest, UNSPECIFIED)) {
        rule->allows |= allows;
        text = rest;
    }
    text += strspn(text, BLANKS);
    rule->specified = !strcaseeq(text, UNSPECIFIED);
    if (!rule->specified || strcaseeq(text, "NONE"))
        return 0;
    if (is_list)
        return read_entries(text, rule, err);
    if (!*text || *text == '{')
        return error_set(err, -EINVAL, "\"%s\" is no value with at most one of {~}, {-}, {~-} and {+} in front", text);
    strv_push(&rule->entries, text);
    return 0;
}

static int read_variant(const struct job_class *class, const char *variant, const char *text, struct class_rule *rule,
                        struct error *err)
{
    AUTO(freep) char *plain = NULL;
    AUTO(strv_free) struct strv variants = { 0 };
    const char *own = NULL;
    if (queue_split_overrides(text, &plain, &variants, err) < 0)
        return -EINVAL;
    EACH (char, pair, &variants) {
        const char *rest = pair;
        unsigned allows = 0;
        read_specifier(&rest, &allows);
        AUTO(freep) char *name = pair_name(rest);
        if (!job_class_has_variant(class, name))
            return error_set(err, -ENOENT, "the variant \"%s\" is not in variant_list", name);
        if (streq(name, variant)) {
            own = pair_value(rest);
            rule->allows = allows;
        }
    }
    return read_value(text_or(own, *plain ? plain : OPEN_VALUE), own != NULL, rule, err);
}

static int add_rule(const struct job_class *class, const char *variant, const char *key, const char *text,
                    struct vec *rules, struct error *err)
{
    struct class_rule *rule = xmalloc(sizeof *rule);
    *rule = (struct class_rule){ key, job_option_named(key) };
    struct class_rule *earlier = (struct class_rule *)class_rule_find(rules, key);
    int rc = read_variant(class, variant, text, rule, err);
    if (earlier && !rule->specified) {
        rule_free(rule);
        return rc;
    }
    if (earlier && vec_remove(rules, earlier))
        rule_free(earlier);
    vec_push(rules, rule);
    return rc;
}

/* Where the next part for some tasks begins, or NULL. */
static char *find_part(char *text)
{
    while ((text = strchr(text, ';')) && !(strchr(DIGITS, text[1]) && text[1 + strspn(text + 1, DIGITS "-:n")] == '|'))
        text++;
    return text;
}

static const char *key_of_part(const char *key, const char *part)
{
    for (size_t i = 0; i < ARRAY_SIZE(task_parts); i++)
        if (streq(task_parts[i].key, key))
            return text_after(part, "0|")                           ? task_parts[i].of_master
                   : pattern_match("1-[|]*|1-n[|]*|1-99999*", part) ? task_parts[i].of_slaves
                                                                    : NULL;
    return NULL;
}

static int add_rules_of_key(const struct job_class *class, const char *variant, const char *key, const char *value,
                            struct vec *rules, struct error *err)
{
    AUTO(freep) char *copy = xstrdup(value);
    for (char *part = copy, *next; part; part = next) {
        if ((next = find_part(part)))
            *next++ = '\0';
        const char *own = part == copy ? key : key_of_part(key, part);
        if (!own)
            return error_set(err, -ENOTSUP, "\"%s\" is neither for the master (0|) nor for all other tasks (1-n|)",
                             part);
        if (add_rule(class, variant, own, part == copy ? part : strchr(part, '|') + 1, rules, err) < 0)
            return -EINVAL;
    }
    return 0;
}

int job_class_rules(const struct job_class *class, const char *variant, struct vec *ret, struct error *err)
{
    for (size_t i = 0; i < JOB_CLASS_KEY_COUNT; i++) {
        const char *key = job_class_fields[FIRST_KEY + i].name;
        if (add_rules_of_key(class, variant, key, text_or(class->values[i], OPEN_VALUE), ret, err) < 0) {
            error_prefix(err, "Error during parsing of attribute value of %s in job class \"%s\": ", key, class->name);
            return -EINVAL;
        }
    }
    return 0;
}

const struct class_rule *class_rule_find(const struct vec *rules, const char *key)
{
    EACH (struct class_rule, rule, rules)
        if (streq(rule->key, key))
            return rule;
    return NULL;
}

const char *class_rule_value(const struct class_rule *rule)
{
    return rule->entries.count ? rule->entries.items[0] : NULL;
}

bool class_rule_is_yes(const struct class_rule *rule)
{
    bool yes = false;
    field_parse(&(struct field){ .codec = &codec_bool }, &yes, text_or(class_rule_value(rule), "n"),
                &(struct error){ 0 });
    return yes;
}
