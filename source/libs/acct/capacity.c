#include "acct/capacity.h"

#include "base/file.h"
#include "base/text.h"

#define MOST_BYTES (256 * MIB)

void capacity_add(struct capacity *capacity, uint32_t time, const char *host, const char *text)
{
    struct host_capacity *own = map_get(&capacity->hosts, host);
    if (!own) {
        map_put(&capacity->hosts, host, own = xcalloc(1, sizeof *own));
        own->name = xstrdup(host);
    }
    struct capacity_line *line = xmalloc(sizeof *line),
                         *last = own->lines.count ? own->lines.items[own->lines.count - 1] : NULL;
    *line = (struct capacity_line){ last ? MAX(time, last->time) : time, xstrdup(text) }; /* a clock may be set back */
    strv_split(&line->pairs, text, BLANKS);
    vec_push(&own->lines, line);
    EACH (char, pair, &line->pairs)
        map_put_bytes(&capacity->resources, pair, strcspn(pair, "="), capacity);
    capacity->since = capacity->since ? MIN(capacity->since, time) : time;
}

int capacity_read(const char *path, struct capacity *ret, struct error *err)
{
    AUTO(buf_free) struct buf file = { 0 };
    if (file_read(AT_FDCWD, path, MOST_BYTES, &file) < 0)
        return errno == ENOENT ? 0 : error_errno(err, "%s", path);
    for (char *line = file.data, *end; line && (end = memchr(line, '\n', (size_t)(file.data + file.size - line)));
         line = end + 1) {
        char *host;
        *end = '\0';
        unsigned long time = strtoul(line, &host, 10);
        size_t length = *host == ' ' ? strcspn(++host, BLANKS) : 0;
        AUTO(freep) char *name = xstrndup(host, length);
        if (length && time && time < UINT32_MAX)
            capacity_add(ret, (uint32_t)time, name, host + length);
    }
    return 0;
}

void capacity_free(struct capacity *capacity)
{
    MAP_EACH (struct host_capacity, host, &capacity->hosts) {
        EACH (struct capacity_line, line, &host->lines) {
            strv_free(&line->pairs);
            free(line->text);
            free(line);
        }
        vec_free(&host->lines);
        free(host->name);
        free(host);
    }
    map_free(&capacity->hosts);
    map_free(&capacity->resources);
    capacity->since = 0;
}

static uint32_t place_at(const struct host_capacity *host, uint32_t time)
{
    uint32_t low = 1, high = host->lines.count;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (((struct capacity_line *)host->lines.items[middle])->time <= time)
            low = middle + 1;
        else
            high = middle;
    }
    return low - 1;
}

const struct capacity_line *capacity_at(const struct capacity *capacity, const char *host, uint32_t time)
{
    const struct host_capacity *own = map_get(&capacity->hosts, host);
    return own ? own->lines.items[place_at(own, time)] : NULL;
}

double capacity_of(const struct capacity_line *line, const char *resource)
{
    double amount = strtod(text_or(pairs_get(&line->pairs, resource), "0"), NULL);
    return amount > 0 && amount < 1e18 ? amount : 0;
}

char *capacity_queue_of(const char *pair)
{
    return strstr(pair, "@=") ? xstrndup(pair, strcspn(pair, "@")) : NULL;
}

/* Queues may overlap, and have no more than their host. */
static double in_instances(const struct capacity_line *line, const char *resource, const char *host,
                           instance_test *test, void *context)
{
    double slots = 0;
    EACH (char, pair, &line->pairs) {
        AUTO(freep) char *queue = capacity_queue_of(pair);
        slots += queue && test(queue, host, context) ? strtod(pair_value(pair), NULL) : 0;
    }
    double whole = capacity_of(line, resource);
    return !(slots > 0) ? 0 : streq(resource, "slots") ? MIN(slots, whole) : whole;
}

static double host_over(const struct host_capacity *host, const char *resource, struct span span, instance_test *test,
                        void *context)
{
    double sum = 0;
    for (uint32_t i = host ? place_at(host, span.from) : 0; host && i < host->lines.count; i++) {
        const struct capacity_line *line = host->lines.items[i];
        uint32_t from = MAX(span.from, line->time), until = span.until;
        if (i + 1 < host->lines.count)
            until = MIN(until, ((const struct capacity_line *)host->lines.items[i + 1])->time);
        if (line->time >= span.until)
            break;
        if (from < until)
            sum += (until - from) *
                   (test ? in_instances(line, resource, host->name, test, context) : capacity_of(line, resource));
    }
    return sum;
}

double capacity_over(const struct capacity *capacity, const char *resource, const char *host, struct span span,
                     instance_test *test, void *context)
{
    const struct host_capacity *global = map_get(&capacity->hosts, GLOBAL);
    double sum = host ? host_over(map_get(&capacity->hosts, host), resource, span, test, context) : 0,
           of_cluster = host_over(global, resource, span, NULL, NULL);
    MAP_EACH (const struct host_capacity, own, host ? &(struct map){ 0 } : &capacity->hosts)
        sum += own == global ? 0 : host_over(own, resource, span, test, context);
    return sum > 0 && of_cluster > 0 ? MIN(sum, of_cluster) : MAX(sum, of_cluster);
}
