#include "model/job_filter.h"

#include "base/list.h"
#include "base/text.h"

#define SHOW_HOLDS \
    (SHOW_HOLD_USER | SHOW_HOLD_OPERATOR | SHOW_HOLD_SYSTEM | SHOW_HOLD_ARRAY | SHOW_HOLD_JOB | SHOW_HOLD_TIME)

/* The first that fits counts. */
static const struct {
    const char *letters;
    uint32_t states;
} names[] = {
    { "qw", SHOW_QW },
    { "hqw", SHOW_HQW },
    { "Eqw", SHOW_EQW },
    { "Ehqw", SHOW_EQW },
    { "E", SHOW_EQW },
    { "hu", SHOW_HOLD_USER },
    { "ho", SHOW_HOLD_OPERATOR },
    { "hs", SHOW_HOLD_SYSTEM },
    { "hd", SHOW_HOLD_ARRAY },
    { "hj", SHOW_HOLD_JOB },
    { "ha", SHOW_HOLD_TIME },
    { "h", SHOW_HOLDS },
    { "p", SHOW_PENDING },
    { "r", SHOW_RUNNING },
    { "s", SHOW_SUSPENDED },
    { "S", SHOW_SUSPENDED_BY_SYSTEM },
    { "N", SHOW_LENDS_CONSUMABLES },
    { "P", SHOW_LENDS_MEMORY },
    { "z", SHOW_FINISHED },
    { "f", SHOW_ENDED },
    { "a", SHOW_PRESENT },
    { ",", 0 },
};

int job_filter_parse(const char *text, uint32_t *ret, struct error *err)
{
    uint32_t states = 0;
    for (const char *at = text; *at;) {
        size_t i = 0;
        while (i < ARRAY_SIZE(names) && !text_after(at, names[i].letters))
            i++;
        if (i == ARRAY_SIZE(names))
            return error_set(err, -EINVAL, "error: invalid option argument \"-s %s\"", text);
        states |= names[i].states;
        at += strlen(names[i].letters);
    }
    *ret = states;
    return 0;
}
