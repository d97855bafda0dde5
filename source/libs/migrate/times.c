#include "migrate/times.h"

#include "base/clock.h"
#include "base/text.h"

#include <time.h>

#define MOST_SECONDS UINT64_C(100000000000) /* in the year 5138; as milliseconds, in 1973 */

bool old_time_parse(const char *text, uint64_t *ret_usec)
{
    static const char *const forms[] = { "%Y-%m-%dT%T", "%Y-%m-%d %T", "%m/%d/%Y %T" };
    if (!*text || text_is_number(text)) {
        uint64_t number = strtoull(text, NULL, 10);
        *ret_usec = number * (number < MOST_SECONDS ? USEC_PER_SEC : number < 1000 * MOST_SECONDS ? 1000 : 1);
        return number < USEC_PER_SEC * MOST_SECONDS;
    }
    for (size_t i = 0; i < ARRAY_SIZE(forms); i++) {
        struct tm date = { 0 };
        const char *rest = strptime(text, forms[i], &date);
        if (!rest || timegm(&date) < 0)
            continue;
        *ret_usec = (uint64_t)timegm(&date) * USEC_PER_SEC;
        if (*rest == '.')
            for (uint64_t unit = USEC_PER_SEC / 10; *++rest >= '0' && *rest <= '9'; unit /= 10)
                *ret_usec += unit * (uint64_t)(*rest - '0');
        return !*rest || streq(rest, "Z");
    }
    return false;
}
