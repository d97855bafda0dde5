#include "model/names.h"

#include "base/map.h"
#include "base/pattern.h"
#include "base/text.h"

#include <ctype.h>

#define JOB_FORBIDDEN "\n\t\r /:@\\*?"

static const struct {
    char character;
    const char *name;
} character_names[] = {
    { '\n', "Return" },      { '\t', "Tabulator" }, { '\r', "Carriage Return" },
    { ' ', "Space" },        { '/', "Slash" },      { ':', "Colon" },
    { '@', "At" },           { '\\', "Backslash" }, { '*', "Asterisk" },
    { '?', "Questionmark" }, { '\'', "Quote" },     { '"', "Double Quote" },
    { '[', "Brackets" },     { ']', "Brackets" },   { '{', "Braces" },
    { '}', "Braces" },       { '|', "Pipe" },       { '(', "Parentheses" },
    { ')', "Parentheses" },  { '%', "Percent" },    { ',', "Comma" },
    { '=', "Equals sign" },
};

static const char *keyword_of(const char *name)
{
    static const char *const keywords[] = { "NONE", "ALL", "TEMPLATE" };
    for (size_t i = 0; i < ARRAY_SIZE(keywords); i++)
        if (strcaseeq(name, keywords[i]))
            return keywords[i];
    return NULL;
}

static int check(const char *name, const char *forbidden, struct error *err)
{
    if (!*name)
        return error_set(err, -EINVAL, "an empty name is not allowed");
    if (strlen(name) > NAME_MOST_BYTES)
        return error_set(err, -EINVAL, "string is longer than %d, this is not allowed for object names",
                         NAME_MOST_BYTES);
    for (const char *at = name; *at; at++) {
        if ((unsigned char)*at < ' ' || *at == 0x7f)
            return error_set(err, -EINVAL, "Control character (0x%02x) not allowed in objectname", (unsigned)*at);
        for (size_t i = 0; strchr(forbidden, *at) && i < ARRAY_SIZE(character_names); i++)
            if (character_names[i].character == *at)
                return error_set(err, -EINVAL, "%s ('%c') not allowed in objectname", character_names[i].name, *at);
    }
    if (keyword_of(name))
        return error_set(err, -EINVAL, "Keyword (\"%s\") not allowed as objectname", keyword_of(name));
    return 0;
}

int name_check_job(const char *name, struct error *err)
{
    if (isdigit((unsigned char)*name))
        return error_set(err, -EINVAL, "denied: \"%s\" is not a valid object name (cannot start with a digit)", name);
    return check(name, JOB_FORBIDDEN, err);
}

int name_check_account(const char *name, struct error *err)
{
    return check(name, "/:@\\*?", err);
}

int name_check_object(const char *name, struct error *err)
{
    if (*name == '.' || *name == '#')
        return error_set(err, -EINVAL, "'%c' not allowed as first character of objectname", *name);
    return check(name, JOB_FORBIDDEN "'\"[]{}|()%,=", err);
}

int name_check_host(const char *name, struct error *err)
{
    const char *at = name;
    while (isalnum((unsigned char)*at) || (*at && strchr("._-", *at)))
        at++;
    if (*at || strchr("-.", *name) || at - name > 255)
        return error_set(err, -EINVAL, "\"%s\" is not a valid host name", name);
    return 0;
}

void mail_addresses_tidy(struct strv *addresses)
{
    EACH (char, address, addresses) {
        size_t length = strlen(address);
        if (length > 1 && strchr(address, '@') == address + length - 1)
            address[length - 1] = '\0';
        for (char *at = address; *at; at++)
            if (iscntrl((unsigned char)*at))
                *at = '?';
    }
}

char *mail_recipient(const char *address)
{
    size_t length = strlen(address), bracket = *address == '<' && address[length - 1] == '>';
    AUTO(freep) char *bare = xstrndup(address + bracket, length - 2 * bracket);
    for (const unsigned char *at = (unsigned char *)bare; *at; at++)
        if (*at < 0x80 && !isalnum(*at) && !strchr("._-+=%@'${}", *at))
            return NULL;
    return strchr("-.+@", *bare) || length > 255 ? NULL : TAKE(bare);
}

char *name_from_command(const char *command, bool binary)
{
    command += binary ? strspn(command, BLANKS) : 0;
    AUTO(freep) char *path = xstrndup(command, binary ? strcspn(command, ";" BLANKS) : strlen(command));
    const char *base = basename(path);
    bool needs_prefix = !*base || isdigit((unsigned char)*base) || keyword_of(base);
    char *name = xasprintf("%s%.200s", needs_prefix ? "_" : "", base); /* leaves room for .oJOB.TASK in a file name */
    for (char *at = name; *at; at++)
        if ((unsigned char)*at < ' ' || *at == 0x7f || strchr(JOB_FORBIDDEN, *at))
            *at = '_';
    return name;
}

static struct {
    bool keep_domain;
    char *default_domain;
} host_rules;

void host_rules_set(bool ignore_fqdn, const char *default_domain)
{
    host_rules.keep_domain = !ignore_fqdn;
    text_replace(&host_rules.default_domain, default_domain);
}

static struct map host_aliases;

static char *(*host_finder)(const char *name);

static char *spell(const char *name)
{
    bool is_address = name[strspn(name, DIGITS ".")] == '\0';
    if (*name == '@' || is_address || streq(name, "global") || streq(name, "template"))
        return xstrdup(name);
    char *label;
    if (!host_rules.keep_domain)
        label = xstrndup(name, strcspn(name, "."));
    else if (host_rules.default_domain && !strchr(name, '.'))
        label = xasprintf("%s.%s", name, host_rules.default_domain);
    else
        label = xstrdup(name);
    for (char *at = label; *at; at++)
        *at = (char)tolower((unsigned char)*at);
    return label;
}

void host_alias_add(const char *alias, const char *name)
{
    AUTO(freep) char *key = spell(alias);
    free(map_put(&host_aliases, key, host_plain_label(name)));
}

void host_aliases_forget(void)
{
    MAP_EACH (char, label, &host_aliases)
        free(label);
    map_free(&host_aliases);
}

bool host_is_in_aliases(const char *label)
{
    return map_get(&host_aliases, label);
}

char *host_plain_label(const char *name)
{
    char *label = spell(name);
    const char *primary = map_get(&host_aliases, label);
    if (primary)
        text_replace(&label, primary);
    return label;
}

void host_finder_set(char *(*finder)(const char *name))
{
    host_finder = finder;
}

char *host_label(const char *name)
{
    return host_finder ? host_finder(name) : host_plain_label(name);
}

const char *host_full_name(const char *name, const char *label)
{
    size_t length = strlen(label);
    bool adds_domain = name && strncasecmp(name, label, length) == 0 && name[length] == '.';
    return adds_domain && name_check_host(name, &(struct error){ 0 }) == 0 ? name : label;
}

/* A wildcard at the end covers the domain too. */
static char *label_of_wildcard(const char *wildcard)
{
    bool covers_domain = host_rules.keep_domain && *wildcard && wildcard[strlen(wildcard) - 1] == '*';
    return covers_domain ? xstrdup(wildcard) : host_plain_label(wildcard);
}

bool host_matches(const char *pattern, const char *label)
{
    bool is_spelt = !strchr(pattern, '.') && !host_rules.default_domain && map_count(&host_aliases) == 0;
    return pattern_match_host(pattern, label, is_spelt ? NULL : label_of_wildcard);
}
