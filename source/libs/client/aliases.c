#include "client/aliases.h"

#include "base/clock.h"
#include "base/nss.h"
#include "base/pattern.h"
#include "client/session.h"
#include "model/job_options.h"
#include "model/names.h"

#define MOST_WASTED_USEC (10 * USEC_PER_SEC)

void aliases_free(struct aliases *aliases)
{
    MAP_EACH (char, label, &aliases->answers)
        free(label);
    map_free(&aliases->answers);
    host_names_free(&aliases->names);
    strv_free(&aliases->outside);
}

static bool is_known(struct aliases *aliases, const char *label)
{
    if (!aliases->has_names) {
        AUTO(freep) char *path = cell_path(aliases->cell, HOST_NAMES_FILE);
        host_names_read(path, &aliases->names);
        aliases->has_names = true;
    }
    return host_names_rank(&aliases->names, label) || streq(label, aliases->cell->host) || host_is_in_aliases(label);
}

/* A new host goes by its first name. But a daemon goes by what `hostname` prints, so a name is not given a domain, nor
 * is it made localhost. */
static char *label_of_stranger(const char *name, const char *first)
{
    size_t length = strcspn(name, ".");
    bool adds_domain = strncasecmp(name, first, length) == 0 && first[length] == '.';
    return host_plain_label(adds_domain || text_after(first, "localhost") ? name : first);
}

static char *ask_resolver(struct aliases *aliases, const char *name)
{
    AUTO(strv_free) struct strv names = { 0 };
    uint64_t start = monotonic_usec();
    if (aliases->wasted_usec >= MOST_WASTED_USEC)
        return xstrdup("");
    nss_host_names(name, &names);
    AUTO(freep) char *plain = host_plain_label(name);
    if (names.count == 0 && !strcaseeq(plain, name)) /* it stands for that */
        nss_host_names(plain, &names);
    EACH (char, other, &names) {
        AUTO(freep) char *label = host_plain_label(other);
        if (is_known(aliases, label))
            return TAKE(label);
    }
    if (names.count) {
        strv_push_owned(&aliases->outside, label_of_stranger(name, names.items[0]));
        return xstrdup(aliases->outside.items[aliases->outside.count - 1]);
    }
    if ((aliases->wasted_usec += monotonic_usec() - start) >= MOST_WASTED_USEC)
        advise("warning: the resolver is too slow; the host names after %s are taken as they are", name);
    return xstrdup("");
}

static bool is_wanted(const char *name)
{
    return !strchr("@", *name) && pattern_is_literal(name) && !streq(name, GLOBAL) && !streq(name, "template") &&
           !strcaseeq(name, "none") && !strcaseeq(name, "all") && !streq(getenv("SGE_HOST_LOOKUP"), "false");
}

char *aliases_label(struct aliases *aliases, const char *name)
{
    char *label = host_plain_label(name);
    if (!is_wanted(name) || is_known(aliases, label))
        return label;
    char *answer = map_get(&aliases->answers, name);
    if (!answer)
        map_put(&aliases->answers, name, answer = ask_resolver(aliases, name));
    if (*answer)
        text_replace(&label, answer);
    return label;
}

/* A name that does not resolve stays as it was typed, for the refusal. */
static char *respell(const char *word, void *context)
{
    struct aliases *aliases = context;
    AUTO(freep) char *label = pattern_is_literal(word) ? aliases_label(aliases, word) : NULL;
    return label && !streq(map_get(&aliases->answers, word), "") ? TAKE(label) : xstrdup(word);
}

/* Quotes mean nothing in an expression, and no name has one. */
void aliases_in_expression(struct aliases *aliases, char **text, const char *start)
{
    AUTO(buf_free) struct buf bare = { 0 };
    for (const char *at = start; *at; at++)
        if (!strchr("'\"", *at))
            buf_putc(&bare, *at);
    AUTO(freep) char *old = *text, *respelt = pattern_respell(buf_text(&bare), respell, aliases);
    *text = xasprintf("%.*s%s", (int)(start - old), old, respelt);
}

void aliases_in_queues(struct aliases *aliases, struct strv *patterns)
{
    for (uint32_t i = 0; i < patterns->count; i++) {
        const char *at = strchr(patterns->items[i], '@');
        if (at)
            aliases_in_expression(aliases, &patterns->items[i], at + 1);
    }
}

void aliases_in_resources(struct aliases *aliases, struct strv *pairs)
{
    for (uint32_t i = 0; i < pairs->count; i++) {
        const char *value = text_or(text_after(pairs->items[i], "h="), text_after(pairs->items[i], "hostname="));
        if (value)
            aliases_in_expression(aliases, &pairs->items[i], value);
    }
}

static void aliases_in_paths(struct aliases *aliases, struct strv *paths)
{
    for (uint32_t i = 0; i < paths->count; i++) {
        AUTO(freep) char *old = paths->items[i], *host = pair_name(old),
                         *label = *host ? aliases_label(aliases, host) : NULL;
        paths->items[i] = xasprintf("%s=%s", text_or(label, ""), pair_value(old));
    }
}

char *host_find(const struct cell *cell, const char *name)
{
    AUTO(aliases_free) struct aliases aliases = { cell };
    return aliases_label(&aliases, name);
}

void hosts_find_in_queues(const struct cell *cell, struct strv *patterns)
{
    AUTO(aliases_free) struct aliases aliases = { cell };
    aliases_in_queues(&aliases, patterns);
}

void hosts_find_in_job(const struct cell *cell, struct job_spec *spec)
{
    AUTO(aliases_free) struct aliases aliases = { cell };
    for (const struct job_option *option = job_options; option < job_options + job_option_count; option++) {
        void *member = field_at(&option->field, spec);
        if (option->form == AS_QUEUES)
            aliases_in_queues(&aliases, member);
        else if (option->form == AS_RESOURCES)
            aliases_in_resources(&aliases, member);
        else if (option->form == AS_PATHS || option->form == AS_SHELLS)
            aliases_in_paths(&aliases, member);
    }
    strv_extend(&spec->outside_hosts, &aliases.outside);
    pairs_fold(&spec->outside_hosts);
}
