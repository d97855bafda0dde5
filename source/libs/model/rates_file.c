/* Reading a file of rates, as it is typed or as a spreadsheet saves it. */
#include "model/rates.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/host_list.h"
#include "base/number.h"
#include "base/pattern.h"
#include "base/text.h"

#include <ctype.h>
#include <fnmatch.h>

#define MOST_BYTES MIB
#define MOST_LINES 10000
#define MOST_PRICE 1e9
#define MOST_COLUMNS 32

enum column { COLUMN_UNNAMED, COLUMN_RESOURCE, COLUMN_PRICE, COLUMN_QUEUES, COLUMN_HOSTS, COLUMN_FROM, COLUMN_COMMENT };

struct reader {
    const struct catalog *catalog;
    struct rates *rates;
    enum column columns[MOST_COLUMNS];
    char headings_separator; /* 0 until a line has named the columns */
    char separator;          /* of the present line; a blank for any white space */
    struct map seen;
};

/* One line, while it is read. */
struct draft {
    const char *resource, *price, *from;
    struct rate rate;
};

static enum column column_named(const char *word)
{
    static const char *const names[] = {
        [COLUMN_RESOURCE] = "resource|name", [COLUMN_PRICE] = "price|rate|cost",
        [COLUMN_QUEUES] = "queue|queues",    [COLUMN_HOSTS] = "host|hosts",
        [COLUMN_FROM] = "from|date|since",   [COLUMN_COMMENT] = "comment*|note|notes|remark*|unit|description",
    };
    for (enum column column = COLUMN_RESOURCE; column < ARRAY_SIZE(names); column++)
        if (pattern_match_nocase(names[column], word))
            return column;
    return COLUMN_UNNAMED;
}

/* What follows the first cell says how the others are separated. */
static char separator_of(const char *line)
{
    const char *at = line + strspn(line, " ");
    at = *at == '"' ? strchrnul(at + 1, '"') : at;
    at += strcspn(at, ",; \t");
    at += strspn(at, " ");
    return (char)(*at && strchr(",;\t", *at) ? *at : ' ');
}

static enum column column_at(const struct reader *reader, uint32_t place)
{
    return place < MOST_COLUMNS && reader->separator != ' ' ? reader->columns[place] : COLUMN_UNNAMED;
}

static int split_cells(const struct reader *reader, const char *line, struct strv *ret, struct error *err)
{
    char separator = reader->separator;
    struct buf cell = { 0 };
    bool quoted = false;
    for (const char *at = line;; at++) {
        bool ends = !*at || (!quoted && *at == '#' && column_at(reader, ret->count) != COLUMN_COMMENT);
        if (ends || (!quoted && (*at == separator || (separator == ' ' && *at == '\t')))) {
            AUTO(freep) char *text = buf_take(&cell);
            if (*text_trim(text) || separator != ' ')
                strv_push(ret, text_trim(text));
            if (ends)
                return quoted ? error_set(err, -EINVAL, "a quotation mark is not closed") : 0;
        } else if (*at == '"') {
            quoted = !quoted;
        } else if (text_after(at, "\xc2\xa0")) { /* the blank that a spreadsheet puts before a currency */
            at++;
        } else {
            buf_putc(&cell, *at);
        }
    }
}

static bool is_currency(const char *text)
{
    return pattern_match("$|€|£|¥", text);
}

static char *without_currency(const char *text)
{
    size_t start = strcspn(text, DIGITS ".,-"), end = strlen(text);
    while (end > start && !isdigit((unsigned char)text[end - 1]))
        end--;
    AUTO(freep) char *before = xstrndup(text, start), *after = xstrdup(text + end);
    start = is_currency(text_trim(before)) ? start : 0;
    return xstrndup(text + start, (is_currency(text_trim(after)) ? end : strlen(text)) - start);
}

static bool may_group_thousands(const char *text, char mark)
{
    size_t digits = strspn(text, DIGITS);
    return digits >= 1 && digits <= 3 && *text != '0' && text[digits] == mark && strlen(text + digits + 1) == 3;
}

static int parse_price(const struct reader *reader, const char *given, double *ret, struct error *err)
{
    AUTO(freep) char *text = without_currency(given);
    char *comma = strchr(text, ',');
    double price;
    if (may_group_thousands(text, ',') || (reader->separator == ';' && may_group_thousands(text, '.')))
        return error_set(err, -EINVAL,
                         "the price \"%s\" may have three decimals or a mark for thousands; write four decimals, or "
                         "leave the mark out",
                         given);
    if (comma)
        *comma = '.';
    if (text[strspn(text, DIGITS ".eE+-")] || !parse_double(text, &price) || price < 0 || price > MOST_PRICE)
        return error_set(err, -EINVAL, "the price \"%.100s\" is not a number from 0 to %.0f, such as 0.05", given,
                         MOST_PRICE);
    *ret = (double)to_whole(price * BILLION);
    return price > 0 && *ret == 0 ? error_set(err, -EINVAL, "the price \"%s\" has over nine decimals", given) : 0;
}

static int parse_date(const char *given, uint32_t *ret, struct error *err)
{
    AUTO(freep) char *text = xstrdup(given);
    uint64_t usec;
    for (char *at = text; *at; at++)
        *at = (char)(*at == '/' && fnmatch("[12][0-9][0-9][0-9]/*", given, 0) == 0 ? '-' : *at == 'T' ? ' ' : *at);
    if (!date_parse_sortable(text, &usec) || usec / USEC_PER_SEC >= UINT32_MAX)
        return error_set(err, -EINVAL, "the date \"%.100s\" is not YYYY-MM-DD or YYYY-MM-DDThh:mm", given);
    *ret = (uint32_t)(usec / USEC_PER_SEC);
    return 0;
}

static int add_places(struct strv *list, const char *text, struct error *err)
{
    host_list_words(list, text);
    EACH (char, pattern, list)
        if (pattern_check(pattern, err) < 0)
            return -EINVAL;
    return 0;
}

static int set_column(struct draft *draft, enum column column, const char *text, struct error *err)
{
    const char **place = column == COLUMN_RESOURCE ? &draft->resource
                         : column == COLUMN_PRICE  ? &draft->price
                                                   : &draft->from;
    if (column == COLUMN_QUEUES || column == COLUMN_HOSTS)
        return add_places(column == COLUMN_QUEUES ? &draft->rate.queues : &draft->rate.hosts, text, err);
    if (column == COLUMN_COMMENT)
        return 0;
    if (*place)
        return error_set(err, -EINVAL, "\"%.100s\" comes after \"%.100s\", in the same role", text, *place);
    *place = text;
    return 0;
}

/* A bare word must look like what it is, or "EUR" would be a queue, and its line never count. */
static enum column column_by_looks(const struct draft *draft, const char *text)
{
    if (!draft->resource || !draft->price)
        return draft->resource ? COLUMN_PRICE : COLUMN_RESOURCE;
    if (isdigit((unsigned char)*text))
        return strpbrk(text, "-/") || strchr(text, '.') != strrchr(text, '.') ? COLUMN_FROM : COLUMN_UNNAMED;
    if (is_currency(text))
        return COLUMN_COMMENT;
    return *text == '@' ? COLUMN_HOSTS : strpbrk(text, ".@") ? COLUMN_QUEUES : COLUMN_UNNAMED;
}

static int read_cells(const struct reader *reader, const struct strv *cells, struct draft *draft, struct error *err)
{
    for (uint32_t i = 0; i < cells->count; i++) {
        const char *text = cells->items[i];
        AUTO(freep) char *key = pair_name(text);
        enum column column = column_at(reader, i), named = draft->price ? column_named(text_trim(key)) : COLUMN_UNNAMED;
        if (!*text)
            continue;
        if (named && (strchr(text, '=') || (!column && i + 1 < cells->count))) {
            column = named;
            text = strchr(text, '=') ? pair_value(text) : cells->items[++i];
            if (!*text)
                return error_set(err, -EINVAL, "%s has no value", key);
        }
        if (!column && !(column = strchr(text, '=') ? COLUMN_UNNAMED : column_by_looks(draft, text)))
            return error_set(err, -EINVAL,
                             "\"%.100s\" is not understood; a line is RESOURCE PRICE [queues=LIST] [hosts=LIST] "
                             "[from=YYYY-MM-DD]",
                             text);
        if (set_column(draft, column, text, err) < 0)
            return -EINVAL;
    }
    return 0;
}

/* A spreadsheet gives a word a capital letter unasked. */
static int find_resource(const struct reader *reader, const char *given, uint32_t *ret, struct error *err)
{
    struct strv *names = &reader->rates->resources;
    AUTO(freep) char *lower = xstrdup(given);
    for (char *at = lower; *at; at++)
        *at = (char)tolower((unsigned char)*at);
    const struct centry *centry = reader->catalog ? catalog_find_complex(reader->catalog, given) : NULL;
    centry = centry || !reader->catalog ? centry : catalog_find_complex(reader->catalog, lower);
    const char *name = centry                                         ? centry->name
                       : pattern_match("mem|" ANY_MEMORY, lower)      ? ANY_MEMORY
                       : streq(lower, "slots") || streq(lower, "gpu") ? lower
                                                                      : given;
    if (centry_check_name(name, &(struct error){ 0 }) < 0 || isdigit((unsigned char)*name))
        return error_set(err, -EINVAL, "\"%.100s\" is not the name of a resource", given);
    if (centry && !centry_can_be_held(centry))
        return error_set(err, -EINVAL, "\"%s\" is no amount that a job holds, and so can have no price", given);
    strv_add(names, name);
    for (*ret = 0; !streq(names->items[*ret], name);)
        ++*ret;
    return *ret < RATES_MOST_RESOURCES ? 0
                                       : error_set(err, -E2BIG, "over %d resources have prices", RATES_MOST_RESOURCES);
}

static int check_unique(struct reader *reader, struct rate *rate, struct error *err)
{
    AUTO(buf_free) struct buf key = { 0 };
    buf_printf(&key, "%u %u ", rate->resource, rate->from);
    strv_join(&rate->queues, ",", &key);
    buf_putc(&key, ' ');
    strv_join(&rate->hosts, ",", &key);
    const struct rate *other = map_put(&reader->seen, key.data, rate);
    if (other && other->billionths != rate->billionths)
        return error_set(err, -EINVAL, "line %u has another price for the same resource, place and date", other->line);
    return 0;
}

static bool is_header(const struct strv *cells)
{
    bool has_resource = false, has_price = false;
    EACH (char, cell, cells) {
        has_resource |= column_named(cell) == COLUMN_RESOURCE;
        has_price |= column_named(cell) == COLUMN_PRICE || strcasestr(cell, "price");
    }
    return has_resource && has_price;
}

static int read_header(struct reader *reader, const struct strv *cells, struct error *err)
{
    for (uint32_t i = 0; i < MIN(cells->count, MOST_COLUMNS) && reader->separator != ' '; i++) {
        const char *name = cells->items[i];
        reader->headings_separator = reader->separator;
        if (!(reader->columns[i] = strcasestr(name, "price") ? COLUMN_PRICE : column_named(name)) && *name)
            return error_set(err, -EINVAL,
                             "the column \"%.100s\" is none of resource, price, queues, hosts, from and comment", name);
    }
    return 0;
}

static int read_line(struct reader *reader, const char *line, uint32_t number, struct error *err)
{
    AUTO(strv_free) struct strv cells = { 0 };
    struct draft draft = { .rate.line = number };
    const char *start = line + strspn(line, "\" \t");
    reader->separator = separator_of(line);
    if (reader->columns[0] == COLUMN_COMMENT && strchr(line, reader->headings_separator))
        reader->separator = reader->headings_separator;
    bool starts_with_comment = column_at(reader, 0) == COLUMN_COMMENT;
    if ((*start == '#' && !starts_with_comment) || !start[strspn(start, "\",; \t")] ||
        (number == 1 && text_after(start, "sep=")))
        return 0;
    if (split_cells(reader, line, &cells, err) < 0)
        return -EINVAL;
    if (is_header(&cells))
        return read_header(reader, &cells, err);
    if (reader->separator == '\t' && !reader->headings_separator) { /* as typed, it may have blanks too */
        strv_free(&cells);
        reader->separator = ' ';
        split_cells(reader, line, &cells, err);
    }
    int rc = read_cells(reader, &cells, &draft, err);
    if (rc == 0 && *start == '#' && !draft.resource && !draft.rate.queues.count && !draft.rate.hosts.count)
        return 0;
    struct rate *rate = memcpy(xmalloc(sizeof *rate), &draft.rate, sizeof *rate);
    rate->has_matched = xcalloc(rate->queues.count + rate->hosts.count + 1, sizeof *rate->has_matched);
    vec_push(&reader->rates->lines, rate);
    if (rc < 0)
        return rc;
    if (!draft.resource || !draft.price)
        return error_set(err, -EINVAL, "a resource and its price are needed, as in \"slots 0.05\"");
    if (reader->rates->lines.count > MOST_LINES)
        return error_set(err, -E2BIG, "there are over %d prices", MOST_LINES);
    reader->rates->has_places |= rate->queues.count || rate->hosts.count;
    return parse_price(reader, draft.price, &rate->billionths, err) < 0 ||
                   find_resource(reader, draft.resource, &rate->resource, err) < 0 ||
                   (draft.from && parse_date(draft.from, &rate->from, err) < 0)
               ? -EINVAL
               : check_unique(reader, rate, err);
}

static int compare_dates(const void *a, const void *b)
{
    const struct rate *x = *(struct rate *const *)a, *y = *(struct rate *const *)b;
    return x->from != y->from ? (x->from > y->from) - (x->from < y->from) : (x->line > y->line) - (x->line < y->line);
}

int rates_parse(const char *path, struct buf *text, const struct catalog *catalog, struct rates *ret, struct error *err)
{
    struct reader reader = { catalog, ret };
    uint32_t number = 0;
    int rc = text_normalize(text, err);
    ret->path = xstrdup(path);
    if (rc == 0 && strlen(buf_text(text)) < text->size)
        rc = error_set(err, -EILSEQ, "it is not text; from a spreadsheet, save it as CSV");
    for (char *rest = text->data, *line; rc == 0 && (line = strsep(&rest, "\n"));)
        if ((rc = read_line(&reader, line, ++number, err)) < 0)
            error_prefix(err, "line %u: ", number);
    map_free(&reader.seen);
    if (rc == 0 && ret->resources.count == 0)
        rc = error_set(err, -EINVAL, "it has no price");
    if (rc < 0)
        error_prefix(err, "%s: ", path);
    vec_sort(&ret->lines, compare_dates);
    return rc;
}

int rates_read_text(const char *path, struct buf *out, struct error *err)
{
    return file_read(AT_FDCWD, path, MOST_BYTES, out) < 0 ? error_errno(err, "%s", path) : 0;
}

int rates_read(const char *path, const struct catalog *catalog, struct rates *ret, struct error *err)
{
    AUTO(buf_free) struct buf text = { 0 };
    int rc = rates_read_text(path, &text, err);
    return rc < 0 ? rc : rates_parse(path, &text, catalog, ret, err);
}
