/* A daemon's `messages` file. Until log_open(), lines go to standard error. Any thread may log. */
#pragma once

#include "base/core.h"

enum log_level { LOG_LEVEL_ERROR, LOG_LEVEL_WARNING, LOG_LEVEL_INFO };

/* The file is opened for each line, so it can be rotated by renaming. */
void log_open(const char *path, const char *host);
bool log_is_open(void);
void log_set_level(enum log_level level);
/* Sends the lines to the system's logger in place of the file. */
void log_use_syslog(bool wanted);
void log_line(enum log_level level, const char *format, ...) PRINTF(2, 3);
/* For starting and stopping, which are logged at every level. */
void log_milestone(const char *format, ...) PRINTF(1, 2);

#define log_error(...) log_line(LOG_LEVEL_ERROR, __VA_ARGS__)
#define log_warning(...) log_line(LOG_LEVEL_WARNING, __VA_ARGS__)
#define log_info(...) log_line(LOG_LEVEL_INFO, __VA_ARGS__)
