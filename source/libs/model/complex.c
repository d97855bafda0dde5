#include "model/complex.h"

#include "base/number.h"
#include "base/pattern.h"
#include "base/text.h"
#include "model/codecs.h"
#include "model/names.h"
#include "model/rsmap.h"

static const struct codec codec_type =
    CODEC_ENUM("type", "INT", "DOUBLE", "TIME", "MEMORY", "BOOL", "STRING", "CSTRING", "RESTRING", "HOST", "RSMAP");
const struct codec codec_relation = CODEC_ENUM("relation", "==", "!=", "<", "<=", ">", ">=", "EXCL");
static const struct codec codec_requestable = CODEC_ENUM("requestable", "NO", "YES", "FORCED");
static const struct codec codec_consumable = CODEC_ENUM("consumable", "NO", "YES", "JOB", "HOST");

int centry_check_name(const char *name, struct error *err)
{
    AUTO(freep) char *plain = xstrdup(name);
    for (char *at = plain; (at = strpbrk(at, ".:@%/"));) /* as in the names of licences */
        *at = '_';
    return name_check_object(plain, err);
}

/* A site that wants no shortcut writes NONE. */
static int accept_name(const struct codec *codec, char **text, struct error *err)
{
    bool is_keyword = (codec->keeps_none && strcaseeq(*text, "NONE")) || streq(*text, "template");
    return is_keyword ? 0 : centry_check_name(*text, err);
}

static int accept_further_column(UNUSED const struct codec *codec, char **text, struct error *err)
{
    if (field_accepts(&(struct field){ .codec = &codec_bool }, *text) || parse_double(*text, &(double){ 0 }))
        return 0;
    return error_set(err, -EINVAL, "error: the columns after urgency take YES, NO or a number, not \"%s\"", *text);
}

static const struct codec codec_complex_name = { .storage = STORE_STRING, .accept = accept_name };
static const struct codec codec_shortcut = { .storage = STORE_STRING, .accept = accept_name, .keeps_none = true };
static const struct codec codec_further_column = { .storage = STORE_STRING,
                                                   .accept = accept_further_column,
                                                   .keeps_none = true };

/* clang-format off */
#define UNIVA(index, name, usual_) FIELD(9 + (index), name, struct centry, foreign[index], codec_further_column, NULL, \
                                         .usual = (usual_), .flags = FIELD_FOREIGN | FIELD_IDLE)
static const struct field centry_fields[] = {
    FIELD(1, "name",        struct centry, name,            codec_complex_name, NULL),
    FIELD(2, "shortcut",    struct centry, shortcut,        codec_shortcut,    NULL),
    FIELD(3, "type",        struct centry, type,            codec_type,        NULL),
    FIELD(4, "relop",       struct centry, relation,        codec_relation,    NULL),
    FIELD(5, "requestable", struct centry, requestable,     codec_requestable, NULL),
    FIELD(6, "consumable",  struct centry, consumable,      codec_consumable,  NULL),
    FIELD(7, "default",     struct centry, default_request, codec_string,      NULL),
    FIELD(8, "urgency",     struct centry, urgency,         codec_string,      "0"),
    FIELD(9, "aapre",       struct centry, foreign[0],      codec_further_column, NULL, .flags = FIELD_FOREIGN),
    UNIVA(1, "affinity", NULL), UNIVA(2, "do_report", "YES"), UNIVA(3, "is_static", NULL),
};

#define MEMORY_LIMIT(name) "h_" name " h_" name " MEMORY <= YES NO 0 0\ns_" name " s_" name " MEMORY <= YES NO 0 0\n"
#define TIME_LIMIT(name)   "h_" name " h_" name " TIME <= YES NO 0:0:0 0\ns_" name " s_" name " TIME <= YES NO 0:0:0 0\n"

const char centry_builtin_text[] = "\n"
    MEMORY_LIMIT("core") MEMORY_LIMIT("data") MEMORY_LIMIT("fsize") MEMORY_LIMIT("rss") MEMORY_LIMIT("stack")
    MEMORY_LIMIT("vmem") TIME_LIMIT("cpu") TIME_LIMIT("rt")
    "arch             a      STRING == YES NO  NONE  0\n"
    "calendar         c      STRING == YES NO  NONE  0\n"
    "cpu              cpu    DOUBLE >= YES NO  0     0\n"
    "display_win_gui  dwg    BOOL   == YES NO  0     0\n"
    "hostname         h      HOST   == YES NO  NONE  0\n"
    "load_avg         la     DOUBLE >= NO  NO  0     0\n"
    "load_long        ll     DOUBLE >= NO  NO  0     0\n"
    "load_medium      lm     DOUBLE >= NO  NO  0     0\n"
    "load_short       ls     DOUBLE >= NO  NO  0     0\n"
    "m_core           core   INT    <= YES NO  0     0\n"
    "m_socket         socket INT    <= YES NO  0     0\n"
    "m_thread         thread INT    <= YES NO  0     0\n"
    "m_topology       topo   STRING == YES NO  NONE  0\n"
    "m_topology_inuse utopo  STRING == YES NO  NONE  0\n"
    "mem_free         mf     MEMORY <= YES NO  0     0\n"
    "mem_total        mt     MEMORY <= YES NO  0     0\n"
    "mem_used         mu     MEMORY >= YES NO  0     0\n"
    "min_cpu_interval mci    TIME   <= NO  NO  0:0:0 0\n"
    "np_load_avg      nla    DOUBLE >= NO  NO  0     0\n"
    "np_load_long     nll    DOUBLE >= NO  NO  0     0\n"
    "np_load_medium   nlm    DOUBLE >= NO  NO  0     0\n"
    "np_load_short    nls    DOUBLE >= NO  NO  0     0\n"
    "num_proc         p      INT    == YES NO  0     0\n"
    "qname            q      STRING == YES NO  NONE  0\n"
    "rerun            re     BOOL   == NO  NO  0     0\n"
    "seq_no           seq    INT    == NO  NO  0     0\n"
    "slots            s      INT    <= YES YES 1     1000\n"
    "swap_free        sf     MEMORY <= YES NO  0     0\n"
    "swap_rate        sr     MEMORY >= YES NO  0     0\n"
    "swap_rsvd        srsv   MEMORY >= YES NO  0     0\n"
    "swap_total       st     MEMORY <= YES NO  0     0\n"
    "swap_used        su     MEMORY >= YES NO  0     0\n"
    "tmpdir           tmp    STRING == NO  NO  NONE  0\n"
    "virtual_free     vf     MEMORY <= YES NO  0     0\n"
    "virtual_total    vt     MEMORY <= YES NO  0     0\n"
    "virtual_used     vu     MEMORY >= YES NO  0     0\n";
/* clang-format on */

const struct object_type centry_type =
    OBJECT_TYPE("complex entry", struct centry, centry_fields, KEEPS_UNKNOWN(struct centry));

bool centry_is_freed_by_preemption(const struct centry *centry)
{
    bool is_freed = false;
    if (centry->foreign[0])
        field_parse(&(struct field){ .codec = &codec_bool }, &is_freed, centry->foreign[0], &(struct error){ 0 });
    return is_freed;
}

bool centry_is_builtin(const char *name)
{
    AUTO(freep) char *line_start = xasprintf("\n%s ", name);
    return strstr(centry_builtin_text, line_start) != NULL;
}

/* In the two yes-or-no columns, a first letter stands for the word. */
static const char *spell_out(const struct field *field, const char *word)
{
    if (field->codec == &codec_requestable || field->codec == &codec_consumable)
        for (const char *const *choice = field->codec->words; *choice; choice++)
            if (!word[1] && strncasecmp(word, *choice, 1) == 0)
                return *choice;
    return word;
}

int centry_parse(const char *name, const char *columns, struct centry **ret, struct error *err)
{
    AUTO(centry_freep) struct centry *centry = object_new(&centry_type);
    AUTO(strv_free) struct strv words = { 0 };
    AUTO(freep) char *uncommented = xstrndup(columns, strcspn(columns, "#"));
    strv_push(&words, name);
    strv_split(&words, uncommented, BLANKS);
    if (words.count < CENTRY_COLUMNS || words.count > ARRAY_SIZE(centry_fields))
        return error_set(err, -EINVAL, "error: complex \"%s\" has %u columns instead of %d", name, words.count,
                         CENTRY_COLUMNS);
    for (uint32_t i = 0; i < words.count; i++)
        if (field_parse(&centry_fields[i], centry, spell_out(&centry_fields[i], words.items[i]), err) < 0)
            return -EINVAL;
    if (centry_check(centry, err) < 0)
        return -EINVAL;
    *ret = TAKE(centry);
    return 0;
}

/* Only a consumable's default is ever used, and only if it need not be requested. */
static int check_default(const struct centry *centry, struct error *err)
{
    double number = 0;
    if (centry->default_request && centry_measure(centry, centry->default_request, &number, err) < 0)
        return -EINVAL;
    bool has_default = centry_is_numeric(centry) ? number != 0 : centry->default_request != NULL;
    if (has_default && !centry->consumable)
        return error_set(err, -EINVAL, "Complex \"%s\" cannot have a (non-zero) default value", centry->name);
    if (has_default && centry->requestable == REQUESTABLE_FORCED)
        return error_set(err, -EINVAL, "Consumable \"%s\" cannot have a (non-zero) default value because it is forced.",
                         centry->name);
    if (!has_default && centry->consumable && centry->requestable == REQUESTABLE_NO)
        return error_set(err, -EINVAL, "Consumable \"%s\" needs a default value because it is not requestable.",
                         centry->name);
    return 0;
}

bool centry_is_among(const struct centry *centry, const struct strv *pairs)
{
    return pairs_get(pairs, centry->name) || pairs_get(pairs, centry->shortcut);
}

int centry_check(const struct centry *centry, struct error *err)
{
    const char *name = centry->name;
    double number;
    if (!name || !centry->shortcut || centry->type > TYPE_RSMAP)
        return error_set(err, -EINVAL, "a complex needs a name, a shortcut and a type");
    if (centry->type == TYPE_RSMAP && !centry->consumable)
        return error_set(err, -EINVAL, "RSMAP complex \"%s\" needs to be a consumable", name);
    if (centry->consumable && !centry_is_numeric(centry))
        return error_set(err, -EINVAL, "Complex \"%s\" of type \"%s\" cannot be a consumable", name,
                         codec_type.words[centry->type]);
    if (centry->relation == RELATION_EXCL && centry->type != TYPE_BOOL)
        return error_set(err, -EINVAL, "Complex \"%s\" must be BOOL to use EXCL as relational operator", name);
    if (centry->relation == RELATION_EXCL && !centry->consumable)
        return error_set(err, -EINVAL, "Complex \"%s\" must be a consumable to use EXCL as relational operator", name);
    if (centry->consumable && centry->relation != RELATION_LE && centry->relation != RELATION_EXCL)
        return error_set(err, -EINVAL, "Consumable \"%s\" can have only <= as an relational operator", name);
    if (centry->relation > RELATION_NE && !centry->consumable &&
        (!centry_is_numeric(centry) || centry->type == TYPE_BOOL))
        return error_set(err, -EINVAL, "Complex \"%s\" has an invalid relational operator", name);
    if (streq(name, "slots") && (centry->type != TYPE_INT || centry->consumable != CONSUMABLE_PER_SLOT))
        return error_set(err, -EINVAL, "Complex \"slots\" must stay a consumable of type INT");
    if (!centry->urgency || !parse_size(centry->urgency, &number) || !isfinite(number))
        return error_set(err, -EINVAL, "the urgency of complex \"%s\" is not a number", name);
    return check_default(centry, err);
}

static bool measure_bool(const char *text, double *ret)
{
    return parse_bool(text, &(bool){ false }) ? parse_quantity(text, ret) : parse_double(text, ret);
}

static int measure_map(const struct centry *centry, const char *text, double *ret, struct error *err)
{
    AUTO(rsmap_free) struct vec ids = { 0 };
    uint32_t count;
    if (!parse_u32(text, &count) && rsmap_parse(centry->name, text, &ids, err) < 0)
        return -EINVAL;
    *ret = strtod(text, NULL);
    return 0;
}

int centry_measure(const struct centry *centry, const char *text, double *ret, struct error *err)
{
    static const struct {
        bool (*measure)(const char *text, double *ret);
        const char *noun;
    } types[] = {
        [TYPE_INT] = { parse_quantity, "integer" }, [TYPE_DOUBLE] = { parse_quantity, "double" },
        [TYPE_TIME] = { parse_duration, "time" },   [TYPE_MEMORY] = { parse_quantity, "memory" },
        [TYPE_BOOL] = { measure_bool, "boolean" },
    };
    *ret = 0;
    if (!centry_is_numeric(centry))
        return 0;
    if (centry->type == TYPE_RSMAP)
        return measure_map(centry, text, ret, err);
    if (!types[centry->type].measure(text, ret) || (centry->type == TYPE_MEMORY && *ret < 0))
        return error_set(err, -EINVAL, "attribute \"%s\" is not a %s value", centry->name, types[centry->type].noun);
    if (centry->consumable && *ret < 0)
        return error_set(err, -EINVAL, "attribute \"%s\" is consumable, and cannot be negative", centry->name);
    return 0;
}

bool centry_number_fits(const struct centry *centry, double requested, double offered)
{
    switch (centry->relation) {
    case RELATION_EQ:
        return requested == offered;
    case RELATION_NE:
        return requested != offered;
    case RELATION_LT:
        return requested < offered;
    case RELATION_GT:
        return requested > offered;
    case RELATION_GE:
        return requested >= offered;
    default:
        return requested <= offered;
    }
}

bool centry_text_fits(const struct centry *centry, const char *requested, const char *offered)
{
    bool matches = centry->type == TYPE_HOST      ? host_matches(requested, offered)
                   : centry->type == TYPE_CSTRING ? pattern_match_nocase(requested, offered)
                                                  : pattern_match(requested, offered);
    return matches != (centry->relation == RELATION_NE);
}

void centry_format(const struct centry *centry, double value, struct buf *out)
{
    if (centry->type == TYPE_MEMORY)
        format_size(out, value, 3);
    else if (centry->type == TYPE_TIME)
        format_duration(out, value);
    else
        buf_printf(out, centry->type == TYPE_INT || centry->type == TYPE_RSMAP ? "%.0f" : "%f", value);
}
