#include "base/number.h"

#include "base/text.h"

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

bool parse_size(const char *text, double *ret)
{
    static const char suffixes[] = "kmgtKMGT";
    static const double factors[] = { 1e3, 1e6, 1e9, 1e12, 0x1p10, 0x1p20, 0x1p30, 0x1p40 };
    char *end;
    double value = strtod(text, &end);
    if (end == text || isnan(value))
        return false;
    if (*end) {
        const char *suffix = strchr(suffixes, *end);
        if (!suffix || end[1])
            return false;
        value *= factors[suffix - suffixes];
    }
    *ret = value;
    return true;
}

bool parse_duration(const char *text, double *ret_seconds)
{
    double seconds = 0;
    if (!strchr(text, ':')) {
        if (!parse_size(text, &seconds) || seconds < 0)
            return false;
        *ret_seconds = seconds;
        return true;
    }
    for (int part = 0; part < 3; part++) {
        size_t length = strspn(text, DIGITS ".");
        char *end = (char *)text;
        seconds = 60 * seconds + (length ? strtod(text, &end) : 0);
        if (end != text + length || *end != (part < 2 ? ':' : '\0'))
            return false;
        text = end + 1;
    }
    *ret_seconds = seconds;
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
