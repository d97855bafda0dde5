#include "report.h"

#include "base/clock.h"
#include "client/closures.h"
#include "client/markup.h"
#include "client/status.h"

#include <math.h>
#include <stdarg.h>

static const struct {
    const char *nagios, *json;
} words[] = { { "OK", "ok" }, { "WARNING", "warning" }, { "CRITICAL", "critical" }, { "UNKNOWN", "unknown" } };

void report_free(struct report *report)
{
    buf_free(&report->message);
    pong_free(&report->pong);
    closures_free(&report->closures);
}

void report_judge(struct report *report, enum verdict verdict, const char *format, ...)
{
    struct error text;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text.text, sizeof text.text, format, arguments);
    va_end(arguments);
    report->verdict = verdict;
    buf_resize(&report->message, 0);
    buf_puts(&report->message, text.text);
}

static uint64_t uptime_seconds(const struct report *report)
{
    uint64_t now = now_usec();
    return (now - MIN(now, report->pong.started_usec)) / USEC_PER_SEC;
}

/* A message may quote what somebody typed. To Nagios a bar starts the figures, and a newline ends the status. */
static void format_nagios(const struct report *report, struct buf *out)
{
    buf_printf(out, "SGE %s - ", words[report->verdict].nagios);
    text_append_printable(out, buf_text(&report->message));
    for (char *at = out->data; (at = strpbrk(at, "|\n"));)
        *at = *at == '|' ? '/' : ' ';
    if (report->is_up)
        buf_printf(out, " | time=%.6fs;;;0 uptime=%" PRIu64 "s;;;0 connections=%u;;;0 held_replies=%u;;;0",
                   report->response_seconds, uptime_seconds(report), report->pong.clients, report->pong.held);
    buf_putc(out, '\n');
}

static void format_json(const struct report *report, struct buf *out)
{
    struct json_writer json = { .out = out };
    status_open_json(&json, "daemons");
    json_open(&json, NULL, '{');
    json_put_text(&json, "daemon", report->daemon);
    json_put_text(&json, "host", report->is_up ? report->pong.host : report->host);
    json_put_text(&json, "status", words[report->verdict].json);
    json_put_text(&json, "message", buf_text(&report->message));
    json_put_bool(&json, "up", report->is_up);
    json_put_time(&json, "start_time", report->pong.started_usec);
    json_put_number(&json, "response_time", report->is_up ? report->response_seconds : NAN);
    json_put_number(&json, "connections", report->is_up ? (double)report->pong.clients : NAN);
    json_put_number(&json, "held_replies", report->is_up ? (double)report->pong.held : NAN);
    closures_put_json(&json, &report->closures);
    json_close(&json, '}');
    status_close_json(&json);
}

void report_format(const struct report *report, enum form form, struct buf *out)
{
    (form == FORM_JSON ? format_json : format_nagios)(report, out);
}
