/* What a check has found, and its two forms for a monitoring system. */
#pragma once

#include "ping.h"

/* The exit statuses of a Nagios plug-in. */
enum verdict { VERDICT_OK, VERDICT_WARNING, VERDICT_CRITICAL, VERDICT_UNKNOWN };
enum form { FORM_TEXT, FORM_NAGIOS, FORM_JSON };

struct report {
    const char *daemon, *host; /* NULL if they are not known */
    enum verdict verdict;
    struct buf message;
    bool is_up;
    struct pong pong;        /* if it is up */
    double response_seconds; /* likewise */
    struct vec closures;     /* of an execd's host */
};

void report_free(struct report *report);
/* Sets the verdict and the message. */
void report_judge(struct report *report, enum verdict verdict, const char *format, ...) PRINTF(3, 4);
void report_format(const struct report *report, enum form form, struct buf *out);
