#include "base/log.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"

#include <stdarg.h>
#include <syslog.h>

static char *log_path, *log_host;
static _Atomic enum log_level threshold = LOG_LEVEL_WARNING;
static _Atomic bool to_syslog;

void log_use_syslog(bool wanted)
{
    to_syslog = wanted;
}

void log_open(const char *path, const char *host)
{
    text_replace(&log_path, path);
    text_replace(&log_host, host);
}

bool log_is_open(void)
{
    return log_path != NULL;
}

void log_set_level(enum log_level level)
{
    threshold = level;
}

PRINTF(2, 0) static void write_line(enum log_level level, const char *format, va_list arguments)
{
    char message[4096];
    vsnprintf(message, sizeof message, format, arguments);
    for (char *at = message; *at; at++) /* no user's text can forge a line */
        if ((unsigned char)*at < ' ')
            *at = ' ';
    if (to_syslog) {
        static const int priorities[] = { LOG_ERR, LOG_WARNING, LOG_INFO };
        syslog(LOG_DAEMON | priorities[level], "%s", message);
        return;
    }

    AUTO(freep) char *line = xasprintf("%s|  main|%s|%c|%s\n", date_format(now_usec(), DATE_TABLE).text,
                                       text_or(log_host, "-"), "EWI"[level], message);
    AUTO(closep) int fd = log_path ? open(log_path, O_WRONLY | O_APPEND | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0644) : -1;
    if (fd < 0 || fd_write_all(fd, line, strlen(line)) < 0)
        fputs(line, stderr);
}

void log_line(enum log_level level, const char *format, ...)
{
    if (level > threshold)
        return;
    va_list arguments;
    va_start(arguments, format);
    write_line(level, format, arguments);
    va_end(arguments);
}

void log_milestone(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    write_line(LOG_LEVEL_INFO, format, arguments);
    va_end(arguments);
}
