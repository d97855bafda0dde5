/* The lines of qstat -j in each dialect. */
#pragma once

#include "base/clock.h"

/* One figure of a task's usage, as name=value. */
struct usage_item {
    const char *name;
    size_t offset; /* of a double in struct task_details */
    enum { USAGE_TIME, USAGE_NUMBER, USAGE_SIZE, USAGE_SIZE_IF_KNOWN } form;
    int decimals;
    const char *unit;
};

enum task_fact {
    TASK_STATE,
    TASK_START,
    TASK_USAGE,
    TASK_BINDING,
    TASK_HOST_BINDING,
    TASK_UNBOUND,
    TASK_QUEUES,
    TASK_HOSTS,
    TASK_CONSUMED,
    TASK_MAP
};

/* A label, the task's number and a colon, some blanks, and the value. */
struct task_line {
    const char *label;
    int label_width, number_width, gap;
    enum task_fact fact;
    const char *absent; /* NULL leaves the line out then */
};

/* Each of its lists ends with a zeroed entry. */
struct details_layout {
    /* Keys of job_options.def, and of the facts in details.c. With + before it a line is printed even without a value,
     * and with - never. The * stands for the options that are not named before it. */
    const char *lines;
    const struct relabel {
        const char *key, *label;
    } * labels;
    int label_width, pe_label_width;
    enum date_style date;

    const struct task_line *task_lines;
    struct task_line error_line;
    bool by_task;           /* a task's lines stand together; otherwise those with the same label do */
    const char *slots_mark; /* between a host and its slots */
    const struct usage_item *usage;
    const char *usage_separator;
};

/* That of the dialect in use. */
const struct details_layout *details_layout(void);
