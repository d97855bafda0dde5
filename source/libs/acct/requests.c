#include "acct/requests.h"

#include "base/number.h"

static double amount_of(struct slice value)
{
    char text[40];
    double amount = 0;
    size_t size = 0;
    for (; size < value.size && size < 15 && value.data[size] >= '0' && value.data[size] <= '9'; size++)
        amount = amount * 10 + (value.data[size] - '0');
    if (size == value.size) /* the usual forms, quickly */
        return amount;
    if (size && size < 7 && size + 1 == value.size && (value.data[size] == 'G' || value.data[size] == 'M'))
        return amount * (double)MIB * (value.data[size] == 'G' ? 1024 : 1);
    for (size = 0; size < value.size && size + 1 < sizeof text; size++)
        text[size] = (char)(value.data[size] == '_' ? ':' : value.data[size]); /* as the colon format has a duration */
    text[size] = '\0';
    return parse_quantity(text, &amount) && amount > 0 && amount < 1e18 ? amount : 0;
}

/* What the options before `end` make of the request that stands there. */
static enum reach reach_at(const char *at, const char *end)
{
    enum reach scope = FOR_JOB;
    bool soft = false;
    struct slice previous = { "", 0 };
    for (const char *blank; (blank = memchr(at, ' ', (size_t)(end - at))); at = blank + 1) {
        struct slice word = { at, (size_t)(blank - at) };
        if (slice_is(previous, "-scope"))
            scope = slice_is(word, "master") ? FOR_MASTER : slice_is(word, "slave") ? FOR_SLAVE : FOR_JOB;
        soft = (soft || slice_is(word, "-soft")) && !slice_is(word, "-hard");
        previous = word;
    }
    return slice_is(previous, "-masterl") ? FOR_MASTER : soft ? FOR_NONE : scope;
}

struct request_walk request_walk_begin(const struct acct_line *line)
{
    struct slice category = acct_field(line, ACCT_CATEGORY);
    return (struct request_walk){ category, category.data };
}

bool request_walk_next(struct request_walk *walk)
{
    const char *at = walk->at, *end = walk->category.data + walk->category.size, *name = at;
    for (; at < end && *at != '='; at++) {
        name = *at == ',' || *at == ' ' ? at + 1 : name;
        walk->has_scopes |= *at == '-' && (at[1] == 's' || at[1] == 'm');
    }
    if (at == end)
        return false;
    walk->name = (struct slice){ name, (size_t)(at - name) };
    for (walk->value.data = ++at; at < end && *at != ',' && *at != ' ';)
        at++;
    walk->value.size = (size_t)(at - walk->value.data);
    walk->at = at;
    return true;
}

void request_walk_note(const struct request_walk *walk, double amounts[FOR_NONE + 1])
{
    double *amount = &amounts[walk->has_scopes ? reach_at(walk->category.data, walk->name.data) : FOR_JOB];
    *amount = *amount < 0 ? amount_of(walk->value) : *amount;
}

struct acct_amounts amounts_by_reach(const double amounts[FOR_NONE + 1], double usual)
{
    double whole = amounts[FOR_JOB] < 0 ? usual : amounts[FOR_JOB];
    return (struct acct_amounts){ amounts[FOR_MASTER] < 0 ? whole : amounts[FOR_MASTER],
                                  amounts[FOR_SLAVE] < 0 ? whole : amounts[FOR_SLAVE] };
}

struct acct_amounts acct_requests(const struct acct_line *line, const char *resource)
{
    double amounts[FOR_NONE + 1] = { -1, -1, -1, -1 };
    int found = 0;
    for (struct request_walk walk = request_walk_begin(line); found < MOST_REPEATS && request_walk_next(&walk);) {
        if (slice_is(walk.name, resource)) {
            request_walk_note(&walk, amounts);
            found++;
        }
    }
    return amounts_by_reach(amounts, 0);
}

double acct_request(const struct acct_line *line, const char *resource)
{
    return acct_requests(line, resource).master;
}
