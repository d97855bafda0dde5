#include "base/number.h"

#include "base/text.h"

#include <ctype.h>

static bool parse_integer(const char *text, long long least, long long most, long long *ret)
{
    if (!text_is_number(text + (*text == '-' || *text == '+')))
        return false;
    *ret = strtoll(text, NULL, 10);
    return *ret >= least && *ret <= most;
}

bool parse_u32(const char *text, uint32_t *ret)
{
    long long value;
    if (!parse_integer(text, 0, UINT32_MAX, &value))
        return false;
    *ret = (uint32_t)value;
    return true;
}

bool parse_i32(const char *text, int32_t *ret)
{
    long long value;
    if (!parse_integer(text, INT32_MIN, INT32_MAX, &value))
        return false;
    *ret = (int32_t)value;
    return true;
}

bool parse_double(const char *text, double *ret)
{
    char *end;
    double value = strtod(text, &end);
    if (end == text || *end || !isfinite(value))
        return false;
    *ret = value;
    return true;
}

bool parse_bool(const char *text, bool *ret)
{
    bool yes = strcaseeq(text, "true") || streq(text, "1");
    if (!yes && !strcaseeq(text, "false") && !streq(text, "0"))
        return false;
    *ret = yes;
    return true;
}

/* The letter of a unit such as GB or GiB, in any case: a capital, or 0 for B alone. -1 if it is no such unit. */
static int byte_unit(const char *unit)
{
    if (strcaseeq(unit, "b"))
        return 0;
    bool valid = *unit && strchr("kmgtKMGT", *unit) && (strcaseeq(unit + 1, "b") || strcaseeq(unit + 1, "ib"));
    return valid ? toupper((unsigned char)*unit) : -1;
}

bool parse_size(const char *text, double *ret)
{
    static const char suffixes[] = "kmgtKMGT";
    static const double factors[] = { 1e3, 1e6, 1e9, 1e12, 0x1p10, 0x1p20, 0x1p30, 0x1p40, 1 };
    char *end;
    double value = strtod(text, &end);
    int letter = byte_unit(end) >= 0 ? byte_unit(end) : *end && end[1] ? '?' : *end;
    const char *suffix = strchr(suffixes, letter);
    if (end == text || isnan(value) || !suffix)
        return false;
    *ret = value * factors[suffix - suffixes];
    return true;
}

char *size_with_classic_unit(const char *text)
{
    char *end;
    strtod(text, &end); /* NOLINT(cert-err33-c,cert-err34-c): only its end counts */
    return byte_unit(end) < 0 ? xstrdup(text) : xasprintf("%.*s%c", (int)(end - text), text, byte_unit(end));
}

/* Such as 2d, 90min or 1h30min. Beside another unit, m is minutes too. */
static bool parse_time_units(const char *text, double *ret_seconds)
{
    static const struct {
        const char *name;
        double seconds;
    } units[] = { { "d", 86400 }, { "h", 3600 }, { "min", 60 }, { "m", 60 }, { "s", 1 } };
    double seconds = 0;
    const char *at = text;
    for (size_t i = 0; i < ARRAY_SIZE(units); i++) {
        size_t digits = strspn(at, DIGITS "."), length = strlen(units[i].name);
        char *end;
        double count = strtod(at, &end);
        if (digits && end == at + digits && strncasecmp(end, units[i].name, length) == 0) {
            seconds += count * units[i].seconds;
            at = end + length;
        }
    }
    if (at == text || *at)
        return false;
    *ret_seconds = seconds;
    return true;
}

bool parse_duration(const char *text, double *ret_seconds)
{
    double seconds = 0;
    if (!strchr(text, ':')) {
        bool is_number = !strpbrk(text, "bB") && parse_size(text, &seconds);
        if (is_number ? seconds < 0 : !parse_time_units(text, &seconds))
            return false;
        *ret_seconds = seconds;
        return true;
    }
    size_t day_digits = strspn(text, DIGITS), colons = 0;
    for (const char *at = text; (at = strchr(at, ':')); at++)
        colons++;
    bool has_days = day_digits && text[day_digits] == (colons == 3 ? ':' : '-');
    double days = has_days ? strtod(text, NULL) : 0;
    text += has_days ? day_digits + 1 : 0;
    for (int part = 0; part < 3; part++) {
        size_t length = strspn(text, DIGITS ".");
        char *end = (char *)text;
        seconds = 60 * seconds + (length ? strtod(text, &end) : 0);
        if (end != text + length || *end != (part < 2 ? ':' : '\0'))
            return false;
        text = end + 1;
    }
    *ret_seconds = days * 24 * 3600 + seconds;
    return true;
}

bool parse_quantity(const char *text, double *ret)
{
    bool truth;
    if (!parse_bool(text, &truth))
        return strchr(text, ':') ? parse_duration(text, ret) : parse_size(text, ret);
    *ret = truth;
    return true;
}

void format_size(struct buf *out, double bytes, int decimals)
{
    static const char *const suffixes[] = { "", "K", "M", "G", "T" };
    size_t unit = 0;
    if (isinf(bytes)) {
        buf_puts(out, "infinity");
        return;
    }
    for (; (bytes >= 1024 || bytes <= -1024) && unit + 1 < ARRAY_SIZE(suffixes); unit++)
        bytes /= 1024;
    buf_printf(out, "%.*f%s", decimals, bytes, suffixes[unit]);
}

void format_duration(struct buf *out, double seconds)
{
    if (!(seconds < 1e18)) {
        buf_puts(out, "infinity");
        return;
    }
    uint64_t whole = seconds > 0 ? (uint64_t)seconds : 0;
    if (whole >= 86400)
        buf_printf(out, "%" PRIu64 ":", whole / 86400);
    buf_printf(out, "%02u:%02u:%02u", (unsigned)(whole / 3600 % 24), (unsigned)(whole / 60 % 60),
               (unsigned)(whole % 60));
}
