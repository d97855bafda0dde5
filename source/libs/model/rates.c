#include "model/rates.h"

#include "base/pattern.h"
#include "base/text.h"
#include "model/names.h"

void rates_free(struct rates *rates)
{
    EACH (struct rate, rate, &rates->lines) {
        strv_free(&rate->queues);
        strv_free(&rate->hosts);
        free(rate->has_matched);
        free(rate);
    }
    vec_free(&rates->lines);
    strv_free(&rates->resources);
    free(rates->path);
    *rates = (struct rates){ 0 };
}

static int check_group(const struct rates *rates, const struct rate *rate, const char *name,
                       const struct catalog *catalog, struct error *err)
{
    if (*name != '@' || strpbrk(name, "*?[") || catalog_find(catalog, KIND_HOSTGROUP, name))
        return 0;
    return error_set(err, -ENOENT, "%s: line %u: there is no host group \"%s\"", rates->path, rate->line, name);
}

int rates_check_groups(const struct rates *rates, const struct catalog *catalog, struct error *err)
{
    EACH (struct rate, rate, &rates->lines) {
        EACH (char, host, &rate->hosts)
            if (check_group(rates, rate, host, catalog, err) < 0)
                return -ENOENT;
        EACH (char, queue, &rate->queues)
            if (strchr(queue, '@') && check_group(rates, rate, strchr(queue, '@') + 1, catalog, err) < 0)
                return -ENOENT;
    }
    return 0;
}

uint32_t rates_line_of(const struct rates *rates, uint32_t resource)
{
    EACH (struct rate, rate, &rates->lines)
        if (rate->resource == resource)
            return rate->line;
    return 0;
}

uint32_t rates_line_of_group(const struct rates *rates, const char *group)
{
    EACH (struct rate, rate, &rates->lines) {
        bool is_named = strv_contains(&rate->hosts, group);
        EACH (char, queue, &rate->queues)
            is_named |= streq(text_after(strchrnul(queue, '@'), "@"), group);
        if (is_named)
            return rate->line;
    }
    return 0;
}

uint32_t rates_next_change(const struct rates *rates, uint32_t time)
{
    uint32_t next = UINT32_MAX;
    EACH (struct rate, rate, &rates->lines)
        next = rate->from > time ? MIN(next, rate->from) : next;
    return next;
}

enum { BY_QUEUE_NAME = 1, BY_HOST_NAME = 2, BY_QUEUE = 4, BY_HOST = 8 };

static int closeness_of_host(const char *pattern)
{
    return BY_HOST | (*pattern != '@' && pattern_is_literal(pattern) ? BY_HOST_NAME : 0);
}

static int closeness_of_queue(const char *pattern)
{
    const char *at = strchrnul(pattern, '@');
    AUTO(freep) char *queue = xstrndup(pattern, (size_t)(at - pattern));
    return (*at ? closeness_of_host(at + 1) : 0) | (*at && streq(queue, "*") ? 0 : BY_QUEUE) |
           (pattern_is_literal(queue) ? BY_QUEUE_NAME : 0);
}

/* Higher for a line that names the place more closely; -1 if it is not for that place. With `marks`, it notes which
 * of the line's patterns match. */
static int closeness(const struct catalog *catalog, const struct rate *rate, const char *queue, const char *host,
                     _Atomic bool *marks)
{
    int of_queue = rate->queues.count ? -1 : 0, of_host = rate->hosts.count ? -1 : 0;
    for (uint32_t i = 0; i < rate->queues.count + rate->hosts.count; i++) {
        const char *pattern = rate_pattern(rate, i);
        if (i < rate->queues.count && catalog_queue_matches(catalog, pattern, queue, host))
            of_queue = MAX(of_queue, closeness_of_queue(pattern));
        else if (i >= rate->queues.count && catalog_host_matches(catalog, pattern, host))
            of_host = MAX(of_host, closeness_of_host(pattern));
        else
            continue;
        if (marks)
            marks[i] = true;
    }
    return of_queue < 0 || of_host < 0 ? -1 : of_queue | of_host;
}

/* The lines are in the order of their dates, and then of the file. */
static struct price *work_out(const struct price_lists *lists, const char *queue, const char *host)
{
    struct price *prices = xcalloc(lists->rates->resources.count + 1, sizeof *prices);
    int closest[RATES_MOST_RESOURCES] = { 0 };
    EACH (struct rate, rate, &lists->rates->lines) {
        struct price *price = &prices[rate->resource];
        int own = closeness(lists->catalog, rate, queue, host, NULL);
        if (own >= 0)
            closeness(lists->catalog, rate, queue, host, rate->has_matched);
        if (own < closest[rate->resource])
            continue;
        closest[rate->resource] = own;
        price->steps = xreallocarray(price->steps, price->count + 1, sizeof *price->steps);
        price->steps[price->count++] = (struct price_step){ rate->from, rate->billionths };
    }
    return prices;
}

static void prices_free(const struct rates *rates, struct price *prices)
{
    for (uint32_t i = 0; prices && i < rates->resources.count; i++)
        free(prices[i].steps);
    free(prices);
}

/* Takes the prices. */
static struct price *share(struct price_lists *lists, struct price *prices)
{
    AUTO(buf_free) struct buf content = { 0 };
    for (uint32_t i = 0; i < lists->rates->resources.count; i++)
        for (const struct price_step *step = prices[i].steps; step && step < prices[i].steps + prices[i].count; step++)
            buf_printf(&content, "%u %u %a,", i, step->from, step->billionths);
    struct price *known = map_get(&lists->by_content, buf_text(&content));
    if (known)
        prices_free(lists->rates, prices);
    else
        map_put(&lists->by_content, buf_text(&content), known = prices);
    return known;
}

const struct price *prices_by_key(struct price_lists *lists, const struct buf *key)
{
    struct price *prices = map_get_bytes(&lists->by_instance, key->data, key->size);
    if (prices)
        return prices;
    AUTO(freep) char *label = host_plain_label(key->data + strlen(key->data) + 1);
    prices = share(lists, work_out(lists, key->data, label));
    map_put_bytes(&lists->by_instance, key->data, key->size, prices);
    lists->everywhere = lists->rates->has_places ? NULL : prices;
    return prices;
}

const struct price *prices_in(struct price_lists *lists, const char *queue, const char *host)
{
    if (lists->everywhere)
        return lists->everywhere;
    if (lists->last && streq(queue, lists->key.data) && streq(host, lists->key.data + strlen(queue) + 1))
        return lists->last;
    lists->key.size = 0;
    buf_append(&lists->key, queue, strlen(queue) + 1);
    buf_append(&lists->key, host, strlen(host) + 1);
    return lists->last = prices_by_key(lists, &lists->key);
}

void price_lists_clear(struct price_lists *lists)
{
    MAP_EACH (struct price, prices, &lists->by_content)
        prices_free(lists->rates, prices);
    lists->everywhere = lists->last = NULL;
    map_free(&lists->by_instance);
    map_free(&lists->by_content);
    buf_free(&lists->key);
}
