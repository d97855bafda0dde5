#include "base/pattern.h"

#include "base/host_list.h"
#include "base/text.h"

#include <fnmatch.h>

#define MOST_NESTING 64

struct matcher {
    const char *at, *text;
    int flags, depth;
    bool malformed, of_hosts;
    char *(*respell)(const char *wildcard);
};

static bool any_of(struct matcher *matcher);

static bool accept(struct matcher *matcher, char token)
{
    matcher->at += strspn(matcher->at, " ");
    if (matcher->malformed || *matcher->at != token)
        return false;
    matcher->at++;
    return true;
}

static const char *end_of_wildcard(const char *end)
{
    while (*end && !strchr("()|&! ", *end)) {
        const char *closing = *end == '[' ? strchr(end, ']') : NULL;
        end = closing ? closing + 1 : end + 1;
    }
    return end;
}

static bool term(struct matcher *matcher)
{
    const char *start = matcher->at, *end = end_of_wildcard(start);
    matcher->malformed |= end == start;
    matcher->at = end;
    AUTO(freep) char *word = xstrndup(start, (size_t)(end - start));
    AUTO(freep) char *respelt = matcher->respell ? matcher->respell(word) : NULL;
    if (matcher->of_hosts)
        return host_wildcard_match(text_or(respelt, word), matcher->text);
    return fnmatch(word, matcher->text, matcher->flags) == 0;
}

static bool operand(struct matcher *matcher)
{
    bool negated = false;
    while (accept(matcher, '!'))
        negated = !negated;
    if (!accept(matcher, '('))
        return term(matcher) != negated;
    matcher->malformed |= ++matcher->depth > MOST_NESTING;
    bool result = any_of(matcher);
    matcher->malformed |= !accept(matcher, ')');
    matcher->depth--;
    return result != negated;
}

static bool all_of(struct matcher *matcher)
{
    bool result = operand(matcher);
    while (accept(matcher, '&'))
        result &= operand(matcher);
    return result;
}

static bool any_of(struct matcher *matcher)
{
    bool result = all_of(matcher);
    while (accept(matcher, '|'))
        result |= all_of(matcher);
    return result;
}

static bool match(const char *pattern, struct matcher matcher)
{
    if (matcher.respell || !pattern_is_literal(pattern)) {
        matcher.at = pattern;
        bool result = any_of(&matcher);
        if (!matcher.malformed && !*matcher.at)
            return result;
    }
    return matcher.flags ? strcaseeq(pattern, matcher.text) : streq(pattern, matcher.text);
}

int pattern_check(const char *pattern, struct error *err)
{
    if (pattern_is_literal(pattern))
        return 0;
    struct matcher matcher = { .at = pattern, .text = "" };
    any_of(&matcher);
    if (matcher.malformed || *matcher.at)
        return error_set(err, -EINVAL, "Parse error on position %td of the expression \"%s\".", matcher.at - pattern,
                         pattern);
    return 0;
}

bool pattern_match(const char *pattern, const char *text)
{
    return streq(pattern, "*") || match(pattern, (struct matcher){ .text = text });
}

bool pattern_match_name(const char *pattern, const char *name)
{
    return streq(pattern, name) || pattern_match(pattern, name);
}

bool pattern_match_any(const struct strv *patterns, const char *text)
{
    EACH (char, pattern, patterns)
        if (pattern_match(pattern, text))
            return true;
    return false;
}

bool pattern_match_nocase(const char *pattern, const char *text)
{
    return match(pattern, (struct matcher){ .text = text, .flags = FNM_CASEFOLD });
}

bool pattern_match_host(const char *pattern, const char *text, char *(*respell)(const char *wildcard))
{
    return match(pattern,
                 (struct matcher){ .text = text, .flags = FNM_CASEFOLD, .of_hosts = true, .respell = respell });
}

char *pattern_respell(const char *pattern, char *(*respell)(const char *wildcard, void *context), void *context)
{
    struct buf out = { 0 };
    for (const char *at = pattern, *end; *at; at = end) {
        if ((end = end_of_wildcard(at)) == at) {
            buf_putc(&out, *end++);
        } else {
            AUTO(freep) char *wildcard = xstrndup(at, (size_t)(end - at)), *respelt = respell(wildcard, context);
            buf_puts(&out, respelt);
        }
    }
    return buf_take(&out);
}

bool pattern_is_literal(const char *text)
{
    return !strpbrk(text, "*?[]()|&!");
}

bool wildcard_match(const char *wildcard, const char *text)
{
    return streq(wildcard, "*") || streq(wildcard, text) ||
           (!wildcard_is_literal(wildcard) && fnmatch(wildcard, text, 0) == 0);
}

bool wildcard_is_literal(const char *text)
{
    return !strpbrk(text, "*?[");
}
