/* The one table of a job's options, for command lines, directives, JSVs, qalter and qstat -j.
 * A new option is a member of struct job_spec or struct request, and a row of job_options.def. */
#pragma once

#include "model/job.h"

enum submit_command { COMMAND_QSUB, COMMAND_QALTER, COMMAND_QRSH, COMMAND_QRSUB };
/* Sets of them. */
enum {
    FOR_QSUB = 1 << COMMAND_QSUB,
    FOR_QALTER = 1 << COMMAND_QALTER,
    FOR_QRSH = 1 << COMMAND_QRSH,
    FOR_QRSUB = 1 << COMMAND_QRSUB,
    FOR_NEW = FOR_QSUB | FOR_QRSH,
    FOR_JOBS = FOR_NEW | FOR_QALTER,
    FOR_ALL = FOR_JOBS | FOR_QRSUB,
};

/* How a value is written. Each view prints a form that it has no rule for by the type of the member. */
enum option_form {
    AS_TEXT,    /* char * */
    AS_LABEL,   /* the same; an empty one is none */
    AS_CHECKED, /* the same, as the row's `check` takes it */
    AS_NUMBER,  /* uint32_t */
    AS_DATE,    /* uint64_t microseconds */
    AS_FLAG,    /* bool; the option has no argument */
    AS_YES,     /* bool, from y|n */
    AS_NO,      /* the same, negated */
    AS_CHOICE,  /* uint32_t: enum choice */
    /* struct strv */
    AS_NAMES,
    AS_ADDRESSES,
    AS_CONTEXT,
    AS_JOBS,
    AS_PATHS,
    AS_QUEUES,
    AS_RESOURCES,
    AS_SHELLS,
    AS_VARIABLES,
    /* Grid Engine has rules or messages of their own for these. */
    AS_BINDING,
    AS_CONCURRENCY,
    AS_DIRECTORY,
    AS_HOLD,
    AS_INTERVAL,
    AS_MAIL,
    AS_NAME,
    AS_OCCASIONS,
    AS_PE,
    AS_PRIORITY,
    AS_SHARE,
    AS_SLOTS,
    AS_TASKS,
    AS_VALIDATION,
    OPTION_FORM_COUNT
};

/* Which tasks of a parallel job a request is for. */
enum scope { SCOPE_ANY, SCOPE_GLOBAL, SCOPE_MASTER, SCOPE_SLAVE };

struct job_option {
    struct field field;    /* its offset is within struct job_spec, also for a member of the request */
    const char *key;       /* in an action's changes, and in jsv_allowed_mod */
    const char *flag;      /* where several rows have one flag, it sets them all; NULL if none sets this member */
    const char *arguments; /* a placeholder for each */
    enum option_form form;
    unsigned commands; /* a bit for each enum submit_command that takes it */
    const char *help;
    enum { UNDER_EITHER, UNDER_HARD, UNDER_SOFT } under; /* the flag sets this member only after -hard, or -soft */
    enum scope scope;                                    /* and only after this -scope */
    const struct codec *check;
    const char *alias;              /* a further name, for JSVs and edits */
    bool follows;                   /* qalter changes it with the row before it */
    const char *param;              /* what a JSV calls it, if not by the key */
    const char *noun;               /* in "modified NOUN of job N"; NULL if qalter has another sentence for it */
    const char *label, *xml, *json; /* in qstat -j; NULL where it is not shown */
};

/* In the order of qalter's messages. */
extern const struct job_option job_options[];
extern const size_t job_option_count;
#define JOB_MOST_OPTIONS 128

/* NULL for a key that no row has. */
const struct job_option *job_option_find(const char *key);
/* The same by any name that a job class or a JSV has for it. */
const struct job_option *job_option_named(const char *name);
bool job_option_is_list(const struct job_option *option);
/* Whether its key among an action's changes has an effect, and gets a message. */
bool job_option_is_alterable(const struct job_option *option);
/* Whether its member is other than zero, NULL or empty. */
bool job_option_is_set(const struct job_option *option, const struct job_spec *spec);
/* The member, if that is a number or a bool; otherwise 0. */
int64_t job_option_number(const struct job_option *option, const struct job_spec *spec);
/* What else jsv_allowed_mod may call a key: "pe" for pe_min, "l" for l_hard. Mostly the key itself. */
const char *job_option_letter(const char *key);

void job_option_copy(const struct job_option *option, const struct job_spec *from, struct job_spec *spec);
/* For a row that is no list. */
bool job_option_is_equal(const struct job_option *option, const struct job_spec *a, const struct job_spec *b);
/* For a row with a `check`: sets its member, or words the error with the flag and the right form. */
int job_option_set_checked(const struct job_option *option, const char *text, struct job_spec *spec, struct error *err);

/* Each view has an order that programs rely on. It names those rows, and ends with "*" for all that it has not named,
 * so a new row needs no place in any view. Start with a zeroed walk. */
struct option_walk {
    bool named[JOB_MOST_OPTIONS];
};
/* The row for the first of the keys, which have a blank between them; it moves *keys on. NULL at their end. */
const struct job_option *job_options_next(struct option_walk *walk, const char **keys);
