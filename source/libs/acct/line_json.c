/* A line of JSON, laid out as the fields of a classic one. It is read in one pass and builds no tree, because a
 * scan meets millions of them. */
#include "acct/line.h"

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

/* In the order in which they are written, so that the search for a key mostly ends at once. */
/* clang-format off */
#define KEY(place, name, ...) { name, sizeof(name) - 1, place, __VA_ARGS__ }
#define EXTENDED_USAGE \
    KEY(IN_EUSAGE, "wallclock", ACCT_EXACT_WALLCLOCK), KEY(IN_EUSAGE, "cpu", ACCT_CPU), KEY(IN_EUSAGE, "mem", ACCT_MEM), \
    KEY(IN_EUSAGE, "io", ACCT_IO), KEY(IN_EUSAGE, "ioops", ACCT_IOOPS), KEY(IN_EUSAGE, "iow", ACCT_IOW), \
    KEY(IN_EUSAGE, "maxvmem", ACCT_MAXVMEM), KEY(IN_EUSAGE, "maxrss", ACCT_PEAK_RSS), KEY(IN_EUSAGE, "maxpss", ACCT_PEAK_PSS)
static const struct key {
    const char *name;
    size_t size;
    enum place place;
    int value;          /* a field, a member of an item, or -1 */
    enum place inside;  /* for an object or an array */
    const char *absent; /* what stands for a text that is left out */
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
    KEY(IN_PAUSE, "lent", PAUSE_LENT),                    KEY(IN_RECORD, "suspended", -1),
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
    KEY(IN_USAGE, "eusage", -1, IN_EUSAGE),               EXTENDED_USAGE,
    KEY(IN_USAGE, "usage", -1, IN_EUSAGE),                EXTENDED_USAGE,
};
/* clang-format on */

struct reader {
    const char *at, *end;
    size_t next_key;
    struct slice values[VALUE_COUNT]; /* as written, without quotes */
    struct acct_line *line;
    uint32_t holdings; /* of the place that is being read */
};

static char peek(struct reader *reader)
{
    while (reader->at < reader->end && (*reader->at == ' ' || *reader->at == '\t'))
        reader->at++;
    return (char)(reader->at < reader->end ? *reader->at : '\0');
}

static bool take(struct reader *reader, char token)
{
    bool found = peek(reader) == token;
    reader->at += found;
    return found;
}

static bool read_string(struct reader *reader, struct slice *ret)
{
    if (!take(reader, '"'))
        return false;
    const char *at = reader->at;
    while (at < reader->end && *at != '"')
        at += *at == '\\' ? 2 : 1;
    if (at >= reader->end)
        return false;
    *ret = (struct slice){ reader->at, (size_t)(at - reader->at) };
    reader->at = at + 1;
    return true;
}

/* A number, true, false or null. */
static bool read_word(struct reader *reader, struct slice *ret)
{
    const char *start = reader->at, *at = start;
    while (at < reader->end && (isalnum((unsigned char)*at) || *at == '.' || *at == '-' || *at == '+'))
        at++;
    reader->at = at;
    *ret = (struct slice){ start, *start == 'n' ? 0 : (size_t)(at - start) };
    return at > start;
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

static const struct key *find_key(struct reader *reader, enum place place, struct slice name)
{
    static const struct key unknown = { .value = -1 };
    for (size_t left = place ? ARRAY_SIZE(keys) : 0, i = reader->next_key; left; left--, i++) {
        i = i == ARRAY_SIZE(keys) ? 0 : i;
        if (keys[i].size == name.size && keys[i].place == place && memcmp(keys[i].name, name.data, name.size) == 0) {
            reader->next_key = i + 1;
            return &keys[i];
        }
    }
    return &unknown;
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
        struct acct_holding item = { take_text(reader, HOLDING_NAME),
                                     take_number(reader, HOLDING_BOOKED) + take_number(reader, HOLDING_REQUESTED),
                                     take_number(reader, HOLDING_KEPT), (uint64_t)take_number(reader, ITEM_FROM),
                                     (uint64_t)take_number(reader, ITEM_UNTIL) };
        buf_append(&line->holdings, &item, sizeof item);
        reader->holdings++;
    } else if (place == IN_PAUSE && line->pauses.size < MOST_PAUSES * sizeof(struct acct_pause)) {
        struct acct_pause item = { (uint64_t)take_number(reader, ITEM_FROM), (uint64_t)take_number(reader, ITEM_UNTIL),
                                   take_text(reader, PAUSE_LENT) };
        buf_append(&line->pauses, &item, sizeof item);
    }
}

static bool read_value(struct reader *reader, enum place place, unsigned depth, struct slice *ret);

static bool read_members(struct reader *reader, enum place place, unsigned depth)
{
    if (take(reader, '}'))
        return true;
    do {
        struct slice name, value = { 0 };
        if (!read_string(reader, &name) || !take(reader, ':'))
            return false;
        const struct key *key = find_key(reader, place, name);
        if (!read_value(reader, key->inside, depth, &value))
            return false;
        if (key->value >= 0)
            reader->values[key->value] = value;
    } while (take(reader, ','));
    finish_item(reader, place);
    return take(reader, '}');
}

static bool read_items(struct reader *reader, enum place place, unsigned depth)
{
    struct slice item;
    bool is_listed = place >= IN_GRANTS && place < IN_PAUSE && (place - IN_GRANTS) % 2 == 0;
    reader->line->has_granted |= place == IN_PLACES;
    if (take(reader, ']'))
        return true;
    do {
        if (!read_value(reader, is_listed ? place + 1 : IN_OTHER, depth, &item))
            return false;
    } while (take(reader, ','));
    return take(reader, ']');
}

static bool read_value(struct reader *reader, enum place place, unsigned depth, struct slice *ret)
{
    if (take(reader, '{'))
        return depth < MOST_DEPTH && read_members(reader, place, depth + 1);
    if (take(reader, '['))
        return depth < MOST_DEPTH && read_items(reader, place, depth + 1);
    return peek(reader) == '"' ? read_string(reader, ret) : read_word(reader, ret);
}

bool acct_line_decode_json(struct acct_line *line, const char *text, size_t size)
{
    struct reader reader = { .at = text, .end = text + size, .line = line };
    struct buf *out = &line->decoded;
    struct slice unused;
    out->size = line->grants.size = 0;
    /* Records of other types in a reporting file have job numbers too. */
    if (!read_value(&reader, IN_RECORD, 0, &unused) || peek(&reader) || !reader.values[ACCT_END_TIME].size)
        return false;
    for (const struct key *key = keys; key < keys + ARRAY_SIZE(keys); key++)
        if (key->absent && reader.values[key->value].size == 0)
            reader.values[key->value] = (struct slice){ key->absent, strlen(key->absent) };
    for (int field = 0; field < ACCT_GRANTS; field++) {
        line->edges[field] = (uint32_t)out->size;
        append_text(out, reader.values[field], ':');
    }
    line->edges[ACCT_GRANTS] = (uint32_t)out->size;
    buf_append(out, line->grants.data, line->grants.size);
    line->edges[ACCT_JSON_FIELD_COUNT] = (uint32_t)out->size + 1;
    memset(buf_reserve(out, ACCT_LINE_PADDING), 0, ACCT_LINE_PADDING);
    line->base = out->data;
    return true;
}
