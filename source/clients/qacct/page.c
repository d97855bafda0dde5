#include "page.h"

#include "base/text.h"

static const char head[] =
    "<!DOCTYPE html>\n<html lang=en>\n<meta charset=utf-8>\n"
    "<meta http-equiv=Content-Security-Policy content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
    "<meta name=viewport content='width=device-width,initial-scale=1'>\n<style>\n"
    ":root{--ink:#1c2430;--dim:#5b6675;--line:#dde2e8;--card:#fff;--page:#f4f6f8;--a:#2563a8;--b:#a9c7e8;--c:#c2570c}\n"
    "@media screen and (prefers-color-scheme:dark){:root{--ink:#e6eaef;--dim:#9aa5b3;--line:#333c48;--card:#1b222b;"
    "--page:#11161c;--a:#6aa9ee;--b:#2f4d70;--c:#f59e5b}}\n"
    "*{box-sizing:border-box;print-color-adjust:exact}\n"
    "body{font:14px/1.4 system-ui,sans-serif;color:var(--ink);background:var(--page);max-width:1180px;margin:auto;"
    "padding:20px}\n"
    "h1{font-size:24px;margin:0}h2{font-size:15px;margin:0}p{color:var(--dim);margin:2px 0 12px}\n"
    "h1,p{overflow-wrap:anywhere}.note{border-left:3px solid var(--c);padding-left:8px}\n"
    ".row{display:flex;flex-wrap:wrap;gap:0 12px}.row>section{flex:1 1 310px}.row>.figure{flex:1 1 120px}\n"
    "section{background:var(--card);border:1px solid var(--line);border-radius:6px;padding:14px;margin-bottom:12px;"
    "min-width:0;overflow-x:auto}\n"
    ".figure{color:var(--dim)}.figure b{display:block;font-size:20px;color:var(--ink);white-space:nowrap}\n"
    ".row>.figure{min-width:min-content}\n"
    ".bars{display:grid;grid-template-columns:fit-content(40%) 1fr auto;gap:5px 8px;align-items:center}\n"
    ".bars span{overflow:hidden;text-overflow:ellipsis;white-space:pre}.bars span:nth-child(3n){text-align:right}\n"
    ".bars div{position:relative;height:14px}.bars i,.bars u{position:absolute;height:100%;background:var(--a)}\n"
    ".bars u{width:3px;margin:-2px -1px;height:18px;background:var(--c)}\n"
    "svg{width:100%}svg text{fill:var(--dim);font-size:12px}line{stroke:var(--line)}\n"
    ".a{fill:var(--a);color:var(--a)}.b{fill:var(--b);color:var(--b)}.c{color:var(--c)}\n"
    "table{border-collapse:collapse;width:100%;font-variant-numeric:tabular-nums}\n"
    "th,td{padding:4px 8px;text-align:right;border-bottom:1px solid var(--line)}td{white-space:nowrap}\n"
    ".t{text-align:left;white-space:normal;overflow-wrap:break-word;max-width:24em}\n"
    "th{color:var(--dim);font-weight:500;vertical-align:bottom}.sum{font-weight:600}\n"
    "summary{color:var(--a);cursor:pointer;padding:10px 0 4px}\n"
    "@media screen and (max-width:640px){body{padding:10px}section{padding:10px}th,td{padding:4px 5px}"
    ".names .t{overflow-wrap:anywhere}svg{overflow:visible;width:90%;margin:8px 4% 6px 6%}svg text{font-size:36px}"
    ".d{transform:translateY(20px)}.minor{display:none}}\n"
    "@media print{body{background:none;font-size:10px;padding:0}section{overflow:visible;padding:8px}"
    ".figure b{font-size:14px}.row>section{flex-basis:210px}.row>.figure{flex-basis:70px}th,td{padding:2px 3px}"
    "td{white-space:normal}tr,svg,.row>section{break-inside:avoid}h2,h2+p{break-after:avoid}"
    "details:not([open]){display:none}}\n</style>\n";

void html_escape(struct buf *out, const char *text)
{
    AUTO(buf_free) struct buf printable = { 0 };
    text_append_printable(&printable, text);
    for (const char *at = buf_text(&printable); *at; at++) {
        if (strchr("&<>\"'", *at))
            buf_printf(out, "&#%d;", *at);
        else
            buf_putc(out, *at);
    }
}

static void put_between(struct buf *out, const char *start, const char *text, const char *end)
{
    buf_puts(out, start);
    html_escape(out, text);
    buf_puts(out, end);
}

void page_begin(struct buf *out, const char *heading, const char *title, const struct strv *notes)
{
    buf_puts(out, head);
    put_between(out, "<title>", heading, ", ");
    put_between(out, "", title, "</title>\n");
    put_between(out, "<h1>", heading, "</h1>\n");
    put_between(out, "<p>Usage ", title, "</p>\n");
    EACH (char, note, notes)
        put_between(out, "<p class=note>", note, "</p>\n");
}

static struct number_text grouped(double number, int decimals, const char *unit)
{
    struct number_text plain, result = { "" };
    int at = 0;
    snprintf(plain.text, 32, "%.*f", decimals, number);
    for (size_t i = 0, digits = strspn(plain.text, DIGITS); plain.text[i]; i++) {
        if (i && i < digits && (digits - i) % 3 == 0)
            result.text[at++] = ',';
        result.text[at++] = plain.text[i];
    }
    snprintf(result.text + at, sizeof result.text - (size_t)at, "%s", unit);
    return result;
}

/* The two largest units. */
static struct number_text duration(uint64_t seconds)
{
    static const struct {
        uint64_t seconds;
        const char *name;
    } units[] = { { 86400, "d" }, { 3600, "h" }, { 60, "min" }, { 1, "s" } };
    struct number_text result;
    size_t i = 0;
    while (i + 1 < ARRAY_SIZE(units) && seconds < units[i].seconds)
        i++;
    uint64_t whole = seconds / units[i].seconds,
             rest = i + 1 < ARRAY_SIZE(units) && whole < 10 ? seconds % units[i].seconds / units[i + 1].seconds : 0;
    int length = snprintf(result.text, 32, "%" PRIu64 " %s", whole, units[i].name);
    if (rest)
        snprintf(result.text + length, 32, " %" PRIu64 " %s", rest, units[i + 1].name);
    return result;
}

struct number_text for_people(double number, enum unit unit)
{
    if (isnan(number))
        return (struct number_text){ "-" };
    if (unit == UNIT_SECONDS)
        return duration((uint64_t)number);
    if (unit == UNIT_MONEY)
        return grouped(number, 2, "");
    if (number >= 1e6 && unit != UNIT_PERCENT)
        return number >= 1e9 ? grouped(number / 1e9, 2, " billion") : grouped(number / 1e6, 2, " million");
    int decimals = number == floor(number) || number >= 100 ? 0 : number < 1 && unit == UNIT_HOURS ? 2 : 1;
    return grouped(number, decimals, unit == UNIT_PERCENT ? "%" : "");
}

void page_figure(struct buf *out, double number, enum unit unit, const char *label)
{
    if (!isnan(number))
        buf_printf(out, "<section class=figure><b>%s</b>%s</section>\n", for_people(number, unit).text, label);
}

void page_cell(struct buf *out, const char *text)
{
    put_between(out, "<td class=t>", text, "</td>");
}

void page_number_cell(struct buf *out, double number, enum unit unit)
{
    buf_printf(out, "<td>%s</td>", for_people(number, unit).text);
}
