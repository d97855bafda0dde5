/* Reading one line of an accounting file, in any of the formats that accounting(5) lists. */
#pragma once

#include "acct/record.h"

/* This many bytes after the end of a line must be readable. */
#define ACCT_LINE_PADDING 64

/* Sums are kept in millionths, the precision of the files: they are then exact, and equal in any order. */
typedef __int128 millionths;
#define MILLION 1000000

/* Bytes with no NUL after them. */
struct slice {
    const char *data;
    size_t size;
};

/* What a line of JSON has under "granted" and "suspensions". The texts point into the line as it was written. */
struct acct_place {
    struct slice queue, host;
    uint32_t slots, holdings; /* the second: how many of the line's, in turn, are of this place */
};

struct acct_holding {
    struct slice resource;
    double amount, kept;
    uint64_t from_usec, until_usec;
    bool is_booked;
};

struct acct_pause {
    uint64_t from_usec, until_usec;
    struct slice lent;
};

/* Start with a zeroed one, and use it for many lines. */
struct acct_line {
    uint32_t job;
    uint32_t submitted, start, end; /* in seconds; 0 for never */
    bool is_json, has_granted;
    bool is_short;                              /* it is from an older Grid Engine, and lacks the last fields */
    uint64_t position;                          /* set by a scan: it grows from each record to the next */
    const char *text, *base;                    /* as it was written, and where its fields are */
    uint32_t size;                              /* of the text */
    uint32_t edges[ACCT_JSON_FIELD_COUNT + 80]; /* where each field starts; a separator comes before the next */
    struct buf decoded, grants;                 /* of a line of JSON */
    struct buf places, holdings, pauses;        /* of those structs */
};

void acct_line_free(struct acct_line *line);
/* One that points into no other's text. It has no places. */
struct acct_line acct_line_copy(const struct acct_line *line);
/* Takes a line without its end, and returns false if it is damaged. The fields may point into the text. */
bool acct_line_parse(struct acct_line *line, const char *text, size_t size);
/* Gives a line of JSON the fields of a classic one, but for the times. */
void acct_line_overlay(struct acct_line *line, const struct acct_line *classic);
/* For a line that was parsed, and has no newline after it: whether it may be the start of a longer record. */
bool acct_line_may_be_cut(const struct acct_line *line);
/* A far quicker look, for those who want one job: whether the line has the right shape, and then its job's number. */
bool acct_line_peek(const char *text, size_t size, uint32_t *ret_job);
/* For acct_line_parse(): fills `base` and `edges`. */
bool acct_line_decode_json(struct acct_line *line, const char *text, size_t size);

static inline struct slice acct_field(const struct acct_line *line, enum acct_field field)
{
    if (field >= ACCT_FIELD_COUNT && !line->is_json)
        return (struct slice){ "", 0 };
    return (struct slice){ line->base + line->edges[field], line->edges[field + 1] - line->edges[field] - 1 };
}

/* A field after the 45th, also where a line of Univa's has it. Those have the byte 255 for a colon. */
struct slice acct_later_field(const struct acct_line *line, enum acct_field field);

static inline bool slice_is(struct slice slice, const char *text)
{
    return slice.size == strlen(text) && memcmp(slice.data, text, slice.size) == 0;
}

/* Puts the slice into the buffer in place of what it held, and returns that as a C string. */
const char *slice_text(struct slice slice, struct buf *buffer);

/* An empty field is 0. */
millionths acct_millionths(const struct acct_line *line, enum acct_field field);
double acct_number(const struct acct_line *line, enum acct_field field);
/* Saturates at 0 and UINT32_MAX. */
uint32_t acct_count(const struct acct_line *line, enum acct_field field);
/* A point in time, in seconds whatever the format. */
uint64_t acct_time(const struct acct_line *line, enum acct_field field);
/* The same in microseconds, as far as the format has them. */
uint64_t acct_time_usec(const struct acct_line *line, enum acct_field field);

static inline double from_millionths(millionths value)
{
    return (double)value / MILLION;
}

/* The most real memory that it had: of the whole job where the record says so, and else of its largest process. */
double acct_peak_bytes(const struct acct_line *line);
/* Whether it is the record of a task that a parallel job started, and not of a job. */
bool acct_is_pe_task(const struct acct_line *line);
/* Whether it is of a parallel job, or of such a task. */
bool acct_is_parallel(const struct acct_line *line);

/* When the run held its slots. One that never started has both at its submission. */
static inline uint32_t acct_from(const struct acct_line *line)
{
    return line->start ? line->start : line->submitted;
}

static inline uint32_t acct_until(const struct acct_line *line)
{
    return line->start ? MAX(line->start, line->end) : line->submitted;
}
