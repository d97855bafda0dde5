/* A line of JSON, laid out as the fields of a classic one. It is read in one pass and builds no tree, because a
 * scan meets millions of them. */
#include "acct/line.h"

#include "acct/bytes.h"

#include <ctype.h>

#define MOST_DEPTH 32
#define MOST_PAUSES 128 /* qmaster writes fewer */

/* Which object or array a value is in. From IN_GRANTS to IN_PAUSE, each array is followed by its items. */
enum place {
    IN_OTHER,
    IN_RECORD,
    IN_USAGE,
    IN_RUSAGE,
    IN_EUSAGE,
    IN_GRANTS,
    IN_GRANT,
    IN_PLACES,
    IN_PLACE,
    IN_HOLDINGS,
    IN_HOLDING,
    IN_PAUSES,
    IN_PAUSE,
    IN_LIMITS
};

/* The members of those items come after the fields. */
enum {
    GRANT_RESOURCE = ACCT_JSON_FIELD_COUNT,
    GRANT_HOST,
    GRANT_ID,
    PLACE_QUEUE,
    PLACE_HOST,
    PLACE_SLOTS,
    HOLDING_NAME,
    HOLDING_BOOKED,
    HOLDING_REQUESTED,
    HOLDING_KEPT,
    ITEM_FROM,
    ITEM_UNTIL,
    PAUSE_LENT,
    VALUE_COUNT
};

/* clang-format off */
#define KEY(place, name, ...) { name, sizeof(name) - 1, place, __VA_ARGS__ }
static const struct key {
    char name[24];
    size_t size;
    enum place place;
    int value;          /* a field, a member of an item, or -1 */
    enum place inside;  /* for an object or an array */
    char absent[16]; /* what stands for a text that is left out */
} keys[] = {
    KEY(IN_RECORD, "job_number", ACCT_JOB_NUMBER),        KEY(IN_RECORD, "task_number", ACCT_TASK_NUMBER),
    KEY(IN_RECORD, "start_time", ACCT_START_TIME),        KEY(IN_RECORD, "end_time", ACCT_END_TIME),
    KEY(IN_RECORD, "owner", ACCT_OWNER, 0, "NONE"),       KEY(IN_RECORD, "group", ACCT_GROUP, 0, "NONE"),
    KEY(IN_RECORD, "account", ACCT_ACCOUNT, 0, "NONE"),   KEY(IN_RECORD, "qname", ACCT_QNAME, 0, "UNKNOWN"),
    KEY(IN_RECORD, "hostname", ACCT_HOSTNAME, 0, "UNKNOWN"), KEY(IN_RECORD, "project", ACCT_PROJECT, 0, "NONE"),
    KEY(IN_RECORD, "department", ACCT_DEPARTMENT, 0, "NONE"), KEY(IN_RECORD, "granted_pe", ACCT_GRANTED_PE, 0, "NONE"),
    KEY(IN_RECORD, "slots", ACCT_SLOTS),                  KEY(IN_RECORD, "arid", ACCT_ARID),
    KEY(IN_RECORD, "job_name", ACCT_JOB_NAME, 0, "NONE"), KEY(IN_RECORD, "priority", ACCT_PRIORITY),
    KEY(IN_RECORD, "submission_time", ACCT_SUBMISSION_TIME), KEY(IN_RECORD, "submit_cmd_line", ACCT_COMMAND_LINE),
    KEY(IN_RECORD, "ar_submission_time", ACCT_AR_SUBMISSION_TIME),
    KEY(IN_RECORD, "pe_taskid", ACCT_PE_TASKID, 0, "NONE"), KEY(IN_RECORD, "category", ACCT_CATEGORY, 0, "NONE"),
    KEY(IN_RECORD, "failed", ACCT_FAILED),                KEY(IN_RECORD, "exit_status", ACCT_EXIT_STATUS),
    KEY(IN_RECORD, "deleted_by", ACCT_DELETED_BY),        KEY(IN_RECORD, "end_reason", ACCT_END_REASON),
    KEY(IN_RECORD, "unbound", ACCT_UNBOUND),              KEY(IN_RECORD, "cwd", ACCT_DIRECTORY),
    KEY(IN_RECORD, "submit_host", ACCT_SUBMIT_HOST),      KEY(IN_RECORD, "job_class", ACCT_JOB_CLASS),
    KEY(IN_RECORD, "bound_cores", ACCT_BOUND_CORES),
    KEY(IN_RECORD, "preempted", ACCT_PREEMPTED),          KEY(IN_RECORD, "preempted_by", ACCT_PREEMPTED_BY),
    KEY(IN_RECORD, "resource_map", -1, IN_GRANTS),        KEY(IN_GRANT, "resource", GRANT_RESOURCE),
    KEY(IN_GRANT, "host", GRANT_HOST),                    KEY(IN_GRANT, "id", GRANT_ID),
    KEY(IN_RECORD, "granted", -1, IN_PLACES),             KEY(IN_PLACE, "qname", PLACE_QUEUE),
    KEY(IN_PLACE, "hostname", PLACE_HOST),                KEY(IN_PLACE, "slots", PLACE_SLOTS),
    KEY(IN_PLACE, "resources", -1, IN_HOLDINGS),          KEY(IN_HOLDING, "name", HOLDING_NAME),
    KEY(IN_HOLDING, "booked", HOLDING_BOOKED),            KEY(IN_HOLDING, "requested", HOLDING_REQUESTED),
    KEY(IN_HOLDING, "kept", HOLDING_KEPT),                KEY(IN_HOLDING, "from", ITEM_FROM),
    KEY(IN_HOLDING, "until", ITEM_UNTIL),                 KEY(IN_RECORD, "run_id", ACCT_RUN_ID),
    KEY(IN_RECORD, "eligible_time", ACCT_ELIGIBLE_TIME),  KEY(IN_RECORD, "limits", -1, IN_LIMITS),
    KEY(IN_LIMITS, "h_rt", ACCT_RUN_TIME_LIMIT),          KEY(IN_RECORD, "suspensions", -1, IN_PAUSES),
    KEY(IN_PAUSE, "from", ITEM_FROM),                     KEY(IN_PAUSE, "until", ITEM_UNTIL),
    KEY(IN_PAUSE, "lent", PAUSE_LENT),                    
    KEY(IN_RECORD, "summary", ACCT_SUMMARY),              KEY(IN_RECORD, "tasks_cpu", ACCT_TASKS_CPU),
    KEY(IN_RECORD, "usage", -1, IN_USAGE),                KEY(IN_USAGE, "rusage", -1, IN_RUSAGE),
    KEY(IN_RUSAGE, "ru_wallclock", ACCT_WALLCLOCK),       KEY(IN_RUSAGE, "ru_utime", ACCT_UTIME),
    KEY(IN_RUSAGE, "ru_stime", ACCT_STIME),               KEY(IN_RUSAGE, "ru_maxrss", ACCT_MAXRSS),
    KEY(IN_RUSAGE, "ru_ixrss", ACCT_IXRSS),               KEY(IN_RUSAGE, "ru_ismrss", ACCT_ISMRSS),
    KEY(IN_RUSAGE, "ru_idrss", ACCT_IDRSS),               KEY(IN_RUSAGE, "ru_isrss", ACCT_ISRSS),
    KEY(IN_RUSAGE, "ru_minflt", ACCT_MINFLT),             KEY(IN_RUSAGE, "ru_majflt", ACCT_MAJFLT),
    KEY(IN_RUSAGE, "ru_nswap", ACCT_NSWAP),               KEY(IN_RUSAGE, "ru_inblock", ACCT_INBLOCK),
    KEY(IN_RUSAGE, "ru_oublock", ACCT_OUBLOCK),           KEY(IN_RUSAGE, "ru_msgsnd", ACCT_MSGSND),
    KEY(IN_RUSAGE, "ru_msgrcv", ACCT_MSGRCV),             KEY(IN_RUSAGE, "ru_nsignals", ACCT_NSIGNALS),
    KEY(IN_RUSAGE, "ru_nvcsw", ACCT_NVCSW),               KEY(IN_RUSAGE, "ru_nivcsw", ACCT_NIVCSW),
    KEY(IN_USAGE, "eusage", -1, IN_EUSAGE),               KEY(IN_USAGE, "usage", -1, IN_EUSAGE),
    KEY(IN_EUSAGE, "wallclock", ACCT_EXACT_WALLCLOCK),    KEY(IN_EUSAGE, "cpu", ACCT_CPU),
    KEY(IN_EUSAGE, "mem", ACCT_MEM),                      KEY(IN_EUSAGE, "io", ACCT_IO),
    KEY(IN_EUSAGE, "ioops", ACCT_IOOPS),                  KEY(IN_EUSAGE, "iow", ACCT_IOW),
    KEY(IN_EUSAGE, "maxvmem", ACCT_MAXVMEM),              KEY(IN_EUSAGE, "maxrss", ACCT_PEAK_RSS),
    KEY(IN_EUSAGE, "maxpss", ACCT_PEAK_PSS),
};
/* clang-format on */

#define KEY_PLACES 512
static const struct key *by_hash[KEY_PLACES];
static struct slice absent[ACCT_JSON_FIELD_COUNT];

/* Its first and its last eight bytes, or all. The padding makes that safe. */
struct name_words {
    uint64_t first, last;
};

static inline struct name_words words_of(const char *name, size_t size)
{
    struct name_words words = { 0 };
    memcpy(&words.first, name, 8);
    if (size >= 8)
        memcpy(&words.last, name + size - 8, 8);
    else
        words.first = le64toh(words.first) & ((UINT64_C(1) << 8 * size) - 1);
    return words;
}

static inline size_t hash_of(enum place place, struct name_words words)
{
    return ((words.first + place) * UINT64_C(0x9e3779b97f4a7c15) + words.last * UINT64_C(0xc2b2ae3d27d4eb4f)) >> 55;
}

__attribute__((constructor)) static void index_keys(void)
{
    for (const struct key *key = keys; key < keys + ARRAY_SIZE(keys); key++) {
        size_t at = hash_of(key->place, words_of(key->name, key->size));
        while (by_hash[at])
            at = (at + 1) % KEY_PLACES;
        by_hash[at] = key;
        if (*key->absent)
            absent[key->value] = (struct slice){ key->absent, strlen(key->absent) };
    }
}

static inline const struct key *find_key(enum place place, struct slice name)
{
    static const struct key unknown = { .value = -1 };
    struct name_words words = words_of(name.data, name.size);
    for (size_t at = hash_of(place, words); by_hash[at]; at = (at + 1) % KEY_PLACES) {
        const struct key *key = by_hash[at];
        struct name_words own = words_of(key->name, key->size);
        if (key->size == name.size && key->place == place && own.first == words.first && own.last == words.last &&
            (name.size <= 16 || memcmp(key->name, name.data, name.size) == 0))
            return key;
    }
    return &unknown;
}

struct reader {
    const char *end;
    struct slice values[VALUE_COUNT]; /* as written, without quotes */
    struct slice usage;               /* the last such object, which mostly comes twice */
    struct acct_line *line;
    uint32_t holdings; /* of the place that is being read */
    bool has_escapes;
};

/* The functions that read take a place in the line, and return the next, or NULL if the line is damaged. */

static inline const char *after_blanks(const struct reader *reader, const char *at)
{
    while ((unsigned char)*at <= ' ' && at < reader->end && (*at == ' ' || *at == '\t'))
        at++;
    return at;
}

/* From its opening quote. */
static inline const char *read_string(struct reader *reader, const char *at, struct slice *ret)
{
    ret->data = ++at;
    while (at < reader->end) {
        bytes16 bytes = load(at);
        uint64_t marks = bits_of((bytes16)(bytes == '"') | (bytes16)(bytes == '\\'));
        at += marks ? __builtin_ctzll(marks) : 16;
        if (marks && *at == '"')
            break;
        reader->has_escapes |= marks != 0;
        at += marks ? 2 : 0;
    }
    ret->size = (size_t)(at - ret->data);
    return at < reader->end ? at + 1 : NULL;
}

/* A number, true, false or null. */
static inline const char *read_word(const struct reader *reader, const char *start, struct slice *ret)
{
    bytes16 bytes = load(start);
    const char *at =
        start + __builtin_ctzll(bits_of((bytes16)((bytes16)(bytes - '0') > 9) & (bytes16)(bytes != '.')) | 1 << 16);
    while (*at != ',' && at < reader->end && (isalnum((unsigned char)*at) || *at == '.' || *at == '-' || *at == '+'))
        at++;
    *ret = (struct slice){ start, *start == 'n' ? 0 : (size_t)(at - start) };
    return at > start && at < reader->end ? at : NULL;
}

static uint32_t read_hex(const char *at, const char *end)
{
    char digits[5] = "";
    if (end - at < 6 || at[0] != '\\' || at[1] != 'u')
        return 0;
    memcpy(digits, at + 2, 4);
    return strspn(digits, "0123456789abcdefABCDEF") == 4 ? (uint32_t)strtoul(digits, NULL, 16) : 0;
}

/* Returns the end of the \u escape, or of the pair of them. */
static const char *append_character(struct buf *out, const char *at, const char *end)
{
    uint32_t code = read_hex(at, end), low = code >> 10 == 0x36 ? read_hex(at + 6, end) : 0;
    size_t taken = MIN((size_t)(end - at), low >> 10 == 0x37 ? 12U : 6U);
    if (low >> 10 == 0x37)
        code = 0x10000 + ((code & 0x3ff) << 10 | (low & 0x3ff));
    else if (code == 0 || code >> 11 == 0x1b)
        code = 0xfffd;
    int more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    buf_putc(out, (char)(more ? 0xff80U >> more | code >> 6 * more : code < ' ' ? ' ' : code));
    while (more--)
        buf_putc(out, (char)(0x80 | (code >> 6 * more & 0x3f)));
    return at + taken;
}

/* Control characters become blanks, as in the colon format. */
static void append_text(struct buf *out, struct slice text, char separator)
{
    const char *at = text.size ? text.data : "", *end = at + text.size;
    for (const char *escape; (escape = memchr(at, '\\', (size_t)(end - at)));) {
        buf_append(out, at, (size_t)(escape - at));
        if (escape[1] == 'u') {
            at = append_character(out, escape, end);
        } else {
            buf_putc(out, (char)(strchr("bfnrt", escape[1]) ? ' ' : escape[1]));
            at = MIN(escape + 2, end);
        }
    }
    buf_append(out, at, (size_t)(end - at));
    buf_putc(out, separator);
}

/* Each of these empties the value, for the next item. */
static struct slice take_text(struct reader *reader, int value)
{
    struct slice text = reader->values[value];
    reader->values[value] = (struct slice){ "", 0 };
    return text.size ? text : reader->values[value];
}

static double take_number(struct reader *reader, int value)
{
    struct slice text = take_text(reader, value);
    uint64_t whole = 0;
    size_t digits = 0;
    for (; digits < MIN(text.size, 18) && isdigit((unsigned char)text.data[digits]); digits++)
        whole = whole * 10 + (uint64_t)(text.data[digits] - '0');
    double number = digits == text.size ? (double)whole : strtod(text.data, NULL);
    return number > 0 && number < 1e18 ? number : 0;
}

static void finish_item(struct reader *reader, enum place place)
{
    struct acct_line *line = reader->line;
    for (int part = GRANT_RESOURCE; place == IN_GRANT && part <= GRANT_ID; part++)
        append_text(&line->grants, take_text(reader, part), part == GRANT_ID ? '\n' : '\t');
    if (place == IN_PLACE) {
        double slots = take_number(reader, PLACE_SLOTS);
        struct acct_place item = { take_text(reader, PLACE_QUEUE), take_text(reader, PLACE_HOST),
                                   (uint32_t)MIN(slots, UINT32_MAX), reader->holdings };
        buf_append(&line->places, &item, sizeof item);
        reader->holdings = 0;
    } else if (place == IN_HOLDING) {
        double booked = take_number(reader, HOLDING_BOOKED);
        struct acct_holding item = {
            take_text(reader, HOLDING_NAME),           booked + take_number(reader, HOLDING_REQUESTED),
            take_number(reader, HOLDING_KEPT),         (uint64_t)take_number(reader, ITEM_FROM),
            (uint64_t)take_number(reader, ITEM_UNTIL), booked > 0
        };
        buf_append(&line->holdings, &item, sizeof item);
        reader->holdings++;
    } else if (place == IN_PAUSE && line->pauses.size < MOST_PAUSES * sizeof(struct acct_pause)) {
        struct acct_pause item = { (uint64_t)take_number(reader, ITEM_FROM), (uint64_t)take_number(reader, ITEM_UNTIL),
                                   take_text(reader, PAUSE_LENT) };
        buf_append(&line->pauses, &item, sizeof item);
    }
}

static const char *read_members(struct reader *reader, const char *at, enum place place, unsigned depth);
static const char *read_items(struct reader *reader, const char *at, enum place place, unsigned depth);

/* With the blanks around it. */
static inline const char *read_value(struct reader *reader, const char *at, enum place place, unsigned depth,
                                     struct slice *ret)
{
    at = after_blanks(reader, at);
    if (at >= reader->end || depth >= MOST_DEPTH)
        return NULL;
    at = *at == '"'   ? read_string(reader, at, ret)
         : *at == '{' ? read_members(reader, at + 1, place, depth + 1)
         : *at == '[' ? read_items(reader, at + 1, place, depth + 1)
                      : read_word(reader, at, ret);
    return at ? after_blanks(reader, at) : NULL;
}

static const char *read_members(struct reader *reader, const char *at, enum place place, unsigned depth)
{
    const char *start = at;
    if (place == IN_EUSAGE && reader->usage.size && reader->usage.size <= (size_t)(reader->end - at) &&
        memcmp(at, reader->usage.data, reader->usage.size) == 0)
        return at + reader->usage.size;
    for (bool has_more = *after_blanks(reader, at) != '}'; has_more; at += has_more) {
        struct slice name, value = { 0 };
        at = after_blanks(reader, at);
        if (*at != '"' || !(at = read_string(reader, at, &name)) || *(at = after_blanks(reader, at)) != ':')
            return NULL;
        const struct key *key = find_key(place, name);
        if (!(at = read_value(reader, at + 1, key->inside, depth, &value)))
            return NULL;
        if (key->value >= 0)
            reader->values[key->value] = value;
        has_more = *at == ',';
    }
    if ((at = after_blanks(reader, at)) >= reader->end || *at++ != '}')
        return NULL;
    if (place == IN_EUSAGE)
        reader->usage = (struct slice){ start, (size_t)(at - start) };
    finish_item(reader, place);
    return at;
}

static const char *read_items(struct reader *reader, const char *at, enum place place, unsigned depth)
{
    struct slice item;
    bool is_listed = place >= IN_GRANTS && place < IN_PAUSE && (place - IN_GRANTS) % 2 == 0;
    reader->line->has_granted |= place == IN_PLACES;
    for (bool has_more = *after_blanks(reader, at) != ']'; has_more; at += has_more) {
        if (!(at = read_value(reader, at, is_listed ? place + 1 : IN_OTHER, depth, &item)))
            return NULL;
        has_more = *at == ',';
    }
    return (at = after_blanks(reader, at)) < reader->end && *at == ']' ? at + 1 : NULL;
}

/* Without escapes, which is nearly always, a field is copied as it is. */
static void lay_out(const struct reader *reader, size_t size)
{
    struct acct_line *line = reader->line;
    struct buf *out = &line->decoded;
    buf_reserve(out, size + ACCT_JSON_FIELD_COUNT * sizeof "UNKNOWN" + ACCT_LINE_PADDING);
    for (int field = 0; field < ACCT_GRANTS; field++) {
        struct slice text = reader->values[field].size ? reader->values[field] : absent[field];
        line->edges[field] = (uint32_t)out->size;
        if (reader->has_escapes) {
            append_text(out, text, ':');
            continue;
        }
        char *to = out->data + out->size;
        for (size_t at = 0; at < text.size; at += 16)
            memcpy(to + at, text.data + at, 16);
        to[text.size] = ':';
        out->size += text.size + 1;
    }
    line->edges[ACCT_GRANTS] = (uint32_t)out->size;
    buf_append(out, line->grants.data, line->grants.size);
    line->edges[ACCT_JSON_FIELD_COUNT] = (uint32_t)out->size + 1;
    memset(buf_reserve(out, ACCT_LINE_PADDING), 0, ACCT_LINE_PADDING);
    line->base = out->data;
}

bool acct_line_decode_json(struct acct_line *line, const char *text, size_t size)
{
    struct reader reader = { .end = text + size, .line = line };
    line->decoded.size = line->grants.size = 0;
    /* Records of other types in a reporting file have job numbers too. */
    if (read_value(&reader, text, IN_RECORD, 0, &(struct slice){ 0 }) != reader.end ||
        !reader.values[ACCT_END_TIME].size)
        return false;
    lay_out(&reader, size);
    return true;
}
