#include "acct/line.h"

#include "acct/bytes.h"
#include "base/number.h"
#include "base/text.h"

/* No file has seconds this large, nor milliseconds this small. */
#define LEAST_MILLISECONDS UINT64_C(100000000000)
/* Older releases write a request such as "-binding linear:1" into the category as it is. */
#define MOST_COLONS_IN_CATEGORY 8
/* Grid Engine added the later fields one by one, and its qacct counts a record that has these. */
#define LEAST_FIELDS (ACCT_PE_TASKID + 1)
#define NO_DATA 1e18 /* some Grid Engines write 2^64 - 1 for that */
#define MOST_EDGES (ACCT_FIELD_COUNT + MOST_COLONS_IN_CATEGORY + 1)

static uint64_t colons_in(const char *text)
{
    return bits_of((bytes16)(load(text) == ':'));
}

static inline uint64_t colons_in_64(const char *text)
{
    return colons_in(text) | colons_in(text + 16) << 16 | colons_in(text + 32) << 32 | colons_in(text + 48) << 48;
}

/* Returns the number of fields, or at least MOST_EDGES if there are more. */
static size_t split(const char *text, uint32_t size, uint32_t *edges)
{
    uint32_t *edge = edges;
    *edge++ = 0;
    for (uint32_t at = 0; at < size && edge <= edges + MOST_EDGES; at += 64) {
        uint64_t colons = colons_in_64(text + at);
        if (size - at < 64)
            colons &= (UINT64_C(1) << (size - at)) - 1;
        for (; colons; colons &= colons - 1)
            *edge++ = at + 1 + (uint32_t)__builtin_ctzll(colons);
    }
    *edge = size + 1;
    return (size_t)(edge - edges);
}

/* The slow way, for signs, exponents and very large values. */
static bool read_any_number(struct slice field, double *ret)
{
    char text[64];
    if (field.size >= sizeof text)
        return false;
    memcpy(text, field.data, field.size);
    text[field.size] = '\0';
    *ret = 0;
    return field.size == 0 || (parse_double(text, ret) && fabs(*ret) < 1e24);
}

static bool are_numbers_slowly(const char *base, const uint32_t *first, const uint32_t *last)
{
    double number;
    for (const uint32_t *edge = first; edge <= last; edge++)
        if (!read_any_number((struct slice){ base + edge[0], edge[1] - edge[0] - 1 }, &number))
            return false;
    return true;
}

static inline bool are_numbers(const char *base, const uint32_t *first, const uint32_t *last)
{
    uint64_t others = 0;
    uint32_t at = *first, end = last[1] - 1;
    for (; at < end && !others; at += 16) {
        bytes16 bytes = load(base + at);
        others = bits_of((bytes16)((bytes16)(bytes - '0') > ':' - '0') & (bytes16)(bytes != '.'));
        if (end - at < 16)
            others &= (UINT64_C(1) << (end - at)) - 1;
    }
    return !others || are_numbers_slowly(base, first, last);
}

/* The fields after the category, of a record with `count` fields, if they are `shift` places late. */
static inline bool is_tail(const struct acct_line *line, size_t shift, size_t count)
{
    const uint32_t *edges = line->edges + shift;
    return are_numbers(line->base, edges + ACCT_IOW, edges + ACCT_IOW) &&
           (count <= ACCT_MAXVMEM || are_numbers(line->base, edges + ACCT_MAXVMEM, edges + count - 1));
}

/* The fields that an older record lacks become empty ones. A line that ends in a colon was cut off. */
static bool find_tail(struct acct_line *line, size_t fields)
{
    uint32_t *edges = line->edges;
    size_t least = fields < ACCT_FIELD_COUNT ? LEAST_FIELDS : ACCT_FIELD_COUNT;
    if (fields < ACCT_FIELD_COUNT && edges[fields] == edges[fields - 1] + 1)
        return false;
    for (size_t shift = 0; least + shift <= fields && shift <= MOST_COLONS_IN_CATEGORY; shift++) {
        size_t count = MIN(fields - shift, ACCT_FIELD_COUNT);
        if (!is_tail(line, shift, count))
            continue;
        if (shift)
            memmove(edges + ACCT_IOW, edges + ACCT_IOW + shift, (count + 1 - ACCT_IOW) * sizeof *edges);
        line->is_short = count < ACCT_FIELD_COUNT;
        for (; count < ACCT_FIELD_COUNT; count++)
            edges[count + 1] = edges[count] + 1;
        return true;
    }
    return false;
}

/* The value of the first `count` bytes, at most 8, if they are all digits; else UINT64_MAX. */
static inline uint64_t eight_digits(const char *text, size_t count)
{
    const uint64_t ones = UINT64_C(0x0101010101010101);
    uint64_t word;
    memcpy(&word, text, sizeof word);
    word = (le64toh(word) ^ ones * '0') << (32 - 4 * count) << (32 - 4 * count);
    if (((word + ones * (0x7f - 9)) | word) & ones * 0x80)
        return UINT64_MAX;
    word = (word * 10 + (word >> 8)) & UINT64_C(0x00ff00ff00ff00ff);
    word = (word * 100 + (word >> 16)) & UINT64_C(0x0000ffff0000ffff);
    return (word * 10000 + (word >> 32)) & UINT32_MAX;
}

/* UINT64_MAX unless it is at most 16 digits. */
static inline uint64_t plain_digits(const char *text, size_t count)
{
    if (count <= 8)
        return eight_digits(text, count);
    if (count > 16)
        return UINT64_MAX;
    uint64_t high = eight_digits(text, count - 8), low = eight_digits(text + count - 8, 8);
    return high == UINT64_MAX || low == UINT64_MAX ? UINT64_MAX : high * 100000000 + low;
}

static inline bool has_six_decimals(struct slice text)
{
    return text.size >= 7 && text.data[text.size - 7] == '.';
}

millionths acct_millionths(const struct acct_line *line, enum acct_field field)
{
    static const uint32_t scales[] = { 1000000, 100000, 10000, 1000, 100, 10, 1 };
    struct slice text = acct_field(line, field);
    double number;
    if (text.size == 0)
        return 0;
    const char *point = line->is_json && !has_six_decimals(text) ? memchr(text.data, '.', text.size) : NULL;
    size_t digits = point ? (size_t)(point - text.data) : text.size - (has_six_decimals(text) ? 7 : 0),
           decimals = text.size - MIN(text.size, digits + 1);
    uint64_t whole = plain_digits(text.data, digits), fraction = decimals == 0 ? 0
                                                                 : decimals <= 6
                                                                     ? eight_digits(text.data + digits + 1, decimals)
                                                                     : UINT64_MAX;
    if (whole != UINT64_MAX && fraction != UINT64_MAX)
        return (millionths)whole * MILLION + (millionths)(fraction * scales[decimals]);
    return read_any_number(text, &number) ? (millionths)round(number * MILLION) : 0;
}

double acct_number(const struct acct_line *line, enum acct_field field)
{
    return from_millionths(acct_millionths(line, field));
}

static inline uint64_t whole_number(const struct acct_line *line, enum acct_field name)
{
    struct slice field = acct_field(line, name);
    uint64_t value = field.size ? plain_digits(field.data, field.size) : 0;
    if (value != UINT64_MAX)
        return value;
    millionths whole = acct_millionths(line, name) / MILLION;
    return whole < 0 ? 0 : (uint64_t)MIN(whole, UINT64_MAX);
}

uint32_t acct_count(const struct acct_line *line, enum acct_field field)
{
    uint64_t value = whole_number(line, field);
    return (uint32_t)MIN(value, UINT32_MAX);
}

inline uint64_t acct_time(const struct acct_line *line, enum acct_field field)
{
    uint64_t value = whole_number(line, field);
    return line->is_json ? value / MILLION : value >= LEAST_MILLISECONDS ? value / 1000 : value;
}

uint64_t acct_time_usec(const struct acct_line *line, enum acct_field field)
{
    uint64_t value = whole_number(line, field);
    return line->is_json ? value : value * (value >= LEAST_MILLISECONDS ? 1000 : MILLION);
}

struct slice acct_later_field(const struct acct_line *line, enum acct_field field)
{
    static const enum acct_field of_univa[] = { ACCT_JOB_CLASS,    ACCT_DELETED_BY,      ACCT_PEAK_RSS,
                                                ACCT_PEAK_PSS,     ACCT_SUBMIT_HOST,     ACCT_DIRECTORY,
                                                ACCT_COMMAND_LINE, ACCT_EXACT_WALLCLOCK, ACCT_IOOPS,
                                                ACCT_BOUND_CORES };
    size_t at = line->edges[ACCT_FIELD_COUNT];
    for (size_t i = 0; !line->is_json && i < ARRAY_SIZE(of_univa) && at < line->size; i++) {
        const char *start = line->base + at, *colon = memchr(start, ':', line->size - at);
        struct slice text = { start, colon ? (size_t)(colon - start) : line->size - at };
        if (of_univa[i] == field && !slice_is(text, "NONE"))
            return text;
        at += text.size + 1;
    }
    return acct_field(line, field);
}

bool acct_line_parse(struct acct_line *line, const char *text, size_t size)
{
    const uint32_t *edges = line->edges;
    line->is_json = *text == '{';
    line->is_short = line->has_granted = false;
    line->places.size = line->holdings.size = line->pauses.size = 0;
    line->text = line->base = text;
    line->size = (uint32_t)size;
    if (line->is_json ? !acct_line_decode_json(line, text, size)
                      : !find_tail(line, split(text, (uint32_t)size, line->edges)))
        return false;
    if (!are_numbers(line->base, edges + ACCT_PRIORITY, edges + ACCT_NIVCSW) ||
        !are_numbers(line->base, edges + ACCT_SLOTS, edges + ACCT_IO))
        return false;

    struct slice number = acct_field(line, ACCT_JOB_NUMBER);
    uint64_t job = number.size ? plain_digits(number.data, number.size) : UINT64_MAX,
             submitted = acct_time(line, ACCT_SUBMISSION_TIME), start = acct_time(line, ACCT_START_TIME),
             end = acct_time(line, ACCT_END_TIME);
    line->job = (uint32_t)job;
    line->submitted = (uint32_t)submitted;
    line->start = (uint32_t)start;
    line->end = (uint32_t)end;
    return (job | submitted | start | end) <= UINT32_MAX;
}

bool acct_line_may_be_cut(const struct acct_line *line)
{
    struct slice last = acct_field(line, ACCT_MAXVMEM);
    return line->is_short && !(has_six_decimals(last) && acct_field(line, ACCT_ARID).size == 0);
}

/* It counts in bytes, and so up to 255. */
static bool has_45_fields(const char *text, size_t size)
{
    bytes16 counts = { 0 };
    size_t at = 0;
    for (; at + 16 <= size; at += 16)
        counts -= (bytes16)(load(text + at) == ':');
    static const bytes16 places = { 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15 };
    counts -= (bytes16)(load(text + at) == ':') & (bytes16)(places < (unsigned char)(size - at));
    uint64_t halves[2];
    memcpy(halves, &counts, sizeof halves);
    return (halves[0] + halves[1]) * UINT64_C(0x0101010101010101) >> 56 == ACCT_FIELD_COUNT - 1;
}

bool acct_line_peek(const char *text, size_t size, uint32_t *ret_job)
{
    static const char json_start[] = "{\"job_number\":";
    size_t first = strlen(json_start), end = 0;
    if (*text == '{') {
        if (size <= first || text[size - 1] != '}' || memcmp(text, json_start, first) != 0)
            return false;
        end = first + strspn(text + first, DIGITS);
    } else {
        uint64_t colons = 0;
        if (!has_45_fields(text, size))
            return false;
        for (size_t at = 0, left = ACCT_JOB_NUMBER + 1; left; left--, colons &= colons - 1) {
            for (; !colons && at < size; at += 64)
                colons = colons_in_64(text + at);
            if (!colons)
                return false;
            first = end + 1;
            end = at - 64 + (size_t)__builtin_ctzll(colons);
        }
    }
    uint64_t number = end > first ? plain_digits(text + first, end - first) : UINT64_MAX;
    *ret_job = (uint32_t)number;
    return number <= UINT32_MAX;
}

void acct_line_free(struct acct_line *line)
{
    buf_free(&line->decoded);
    buf_free(&line->grants);
    buf_free(&line->places);
    buf_free(&line->holdings);
    buf_free(&line->pauses);
}

struct acct_line acct_line_copy(const struct acct_line *line)
{
    struct acct_line copy = *line;
    copy.decoded = copy.grants = copy.places = copy.holdings = copy.pauses = (struct buf){ 0 };
    buf_append(&copy.decoded, line->base, line->is_json ? line->edges[ACCT_JSON_FIELD_COUNT] - 1 : line->size);
    memset(buf_reserve(&copy.decoded, ACCT_LINE_PADDING), 0, ACCT_LINE_PADDING);
    copy.text = NULL;
    copy.base = copy.decoded.data;
    return copy;
}

void acct_line_overlay(struct acct_line *line, const struct acct_line *classic)
{
    struct buf fields = { 0 };
    uint32_t edges[ACCT_JSON_FIELD_COUNT + 1] = { 0 };
    for (enum acct_field field = 0; field < ACCT_JSON_FIELD_COUNT; field++) {
        bool is_time = (field >= ACCT_SUBMISSION_TIME && field <= ACCT_END_TIME) || field == ACCT_AR_SUBMISSION_TIME;
        struct slice text = acct_field(field < ACCT_FIELD_COUNT && !is_time ? classic : line, field);
        buf_append(&fields, text.data, text.size);
        buf_putc(&fields, ':');
        edges[field + 1] = (uint32_t)fields.size;
    }
    memset(buf_reserve(&fields, ACCT_LINE_PADDING), 0, ACCT_LINE_PADDING);
    memcpy(line->edges, edges, sizeof edges);
    buf_free(&line->decoded);
    line->decoded = fields;
    line->base = fields.data;
    line->submitted = classic->submitted;
}

const char *slice_text(struct slice slice, struct buf *buffer)
{
    buffer->size = 0;
    buf_append(buffer, slice.data, slice.size);
    return slice.size ? buffer->data : "";
}

double acct_peak_bytes(const struct acct_line *line)
{
    double of_process = acct_number(line, ACCT_MAXRSS) * (double)KIB, of_job = 0;
    if (line->is_json)
        of_job = acct_number(line, ACCT_PEAK_RSS);
    else if (line->edges[ACCT_FIELD_COUNT] < line->size &&
             !read_any_number(acct_later_field(line, ACCT_PEAK_RSS), &of_job))
        of_job = 0;
    return MAX(0, MAX(of_job < NO_DATA ? of_job : 0, of_process < NO_DATA ? of_process : 0));
}

bool acct_is_pe_task(const struct acct_line *line)
{
    struct slice name = acct_field(line, ACCT_PE_TASKID);
    return name.size && !slice_is(name, "NONE");
}

bool acct_is_parallel(const struct acct_line *line)
{
    struct slice name = acct_field(line, ACCT_GRANTED_PE);
    return (name.size && !slice_is(name, "NONE")) || acct_is_pe_task(line);
}
