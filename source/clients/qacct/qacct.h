/* What the parts of qacct share. */
#pragma once

#include "acct/scan.h"
#include "client/session.h"
#include "model/catalog.h"
#include "table.h"

/* What totals can be broken down by, in the order of their columns. */
enum category {
    BY_HOST,
    BY_QUEUE,
    BY_GROUP,
    BY_OWNER,
    BY_PROJECT,
    BY_DEPARTMENT,
    BY_PE,
    BY_SLOTS,
    BY_RESERVATION,
    BY_ACCOUNT,
    CATEGORY_COUNT
};

struct category_info {
    const char *title, *key; /* in the classic table; in the others and after -report */
    enum acct_field field;
    bool is_number;
};
extern const struct category_info categories[CATEGORY_COUNT];

struct criterion {
    bool given;  /* its option was */
    char *value; /* NULL admits all */
    bool is_pattern;
    uint32_t number;
};

struct selection {
    struct criterion criteria[CATEGORY_COUNT]; /* the queues have a list in place of a value */
    struct strv queues, resources;
    struct criterion job;
    struct ranges tasks;
    bool masters_only;
    struct acct_bounds bounds;

    struct criterion *narrowing[CATEGORY_COUNT + 1]; /* those but the host's that have a value; ends with NULL */
    struct catalog catalog;
    struct map instances, offering; /* for -l, by name: all there are, and those that offer the resources */
    _Atomic uint64_t homeless;      /* records that -l cannot judge, because their queue instance is gone */
};

struct settings {
    struct selection selection;
    struct strv files;
    bool of_cell; /* no file was named */
    uint64_t begin_usec, end_usec;
    char *days, *report, *gpu;
    bool by_end, make_index, no_index;
    enum table_format format;
    struct session session;
    bool has_cell;
};

/* select.c */
int selection_prepare(struct settings *settings, struct error *err);
enum verdict { ADMITTED, REFUSED, HOMELESS };
/* It looks at the times only if the bounds are of the fields. */
enum verdict selection_judge(const struct selection *selection, const struct acct_line *line,
                             struct acct_worker *worker);
/* The same, and it counts the homeless. */
bool selection_admits(struct selection *selection, const struct acct_line *line, struct acct_worker *worker);

/* main.c: a scan within the selection's bounds; one file of it, with its damage named; and all files. */
struct acct_scan scan_for(const struct settings *settings, void *context);
int scan_one(const struct settings *settings, struct acct_scan *scan, const char *path, struct error *err);
int scan_all(const struct settings *settings, struct acct_scan *scan, struct error *err);

/* The three things that qacct prints. */
int print_jobs(struct settings *settings, struct error *err);
int print_totals(struct settings *settings, struct error *err);
int print_report(struct settings *settings, struct error *err);

/* totals.c: the sums, which a scan keeps in its groups. */
struct totals {
    struct selection *selection;
    enum category columns[CATEGORY_COUNT];
    size_t count;
    bool one_row; /* each column has one value that was asked for */
};
struct totals totals_prepare(struct selection *selection, struct acct_scan *scan);
void totals_add(const struct totals *totals, const struct acct_line *line, struct acct_worker *worker);
void totals_print(const struct totals *totals, const struct acct_scan *scan, enum table_format format);

/* reasons.c: what a classic record lacks, and the JSON file beside its own has. */
struct extras {
    char *end_reason, *deleted_by, *grants; /* NULL for none */
    double peak_rss;                        /* NAN if it is not known */
};
struct extras extras_of(const struct acct_line *line);
void extras_clear(struct extras *extras);
/* NULL if there is no such file. */
char *companion_path(const char *path);

struct reasons {
    struct map by_run;
    bool all; /* also of the runs that ended for no special reason */
    struct selection *selection;
};
/* Keeps those of the selected records. */
int reasons_load(struct reasons *reasons, struct settings *settings, const char *path, struct error *err);
/* Runs that look alike get theirs in order. */
struct extras reasons_take(struct reasons *reasons, const struct acct_line *line);
void end_reasons_free(struct reasons *reasons);

/* show.c: one record in the classic layout, or as a row. */
void show_record(const struct acct_line *record, const struct extras *extras);
void show_columns(struct table *table);
void show_row(struct table *table, const struct acct_line *record, const struct extras *extras);
