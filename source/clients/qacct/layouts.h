/* The lines of qacct -j in each dialect. */
#pragma once

#include "acct/record.h"
#include "base/clock.h"

enum style {
    PADDED,
    PLAIN,
    REMARK, /* a text whose line is left out if there is none */
    WHOLE,
    OPTIONAL,
    DATE,
    OPTIONAL_DATE,
    FAILURE,
    EXIT_STATUS,
    DECIMAL,
    RUN_TIME, /* with the fraction that Univa's lines have there, and others elsewhere */
    SCALED,
    /* With a unit. */
    WHOLE_SECONDS,
    SECONDS,
    BYTES,
    KIBIBYTES,
    GIBIBYTES,
    GIBIBYTE_SECONDS
};

struct line {
    const char *label;
    enum acct_field field;
    enum style style;
};

struct layout {
    const struct line *lines; /* ends with a zeroed one */
    int label_width;
    int value_width; /* of whole numbers; if it is 0, no line ends in a blank */
    enum date_style date;
    bool has_later_fields;     /* those after the 45th, which a classic record has in its companion */
    uint32_t run_time_failure; /* a code of its own for a kill at h_rt; or 0 */
};

extern const struct line classic_lines[];
/* That of the dialect in use. */
const struct layout *record_layout(void);
