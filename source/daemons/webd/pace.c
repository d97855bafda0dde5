#include "pace.h"

#include <math.h>

#define LEAST_SECONDS 3
#define MOST_SECONDS 30
#define SHARE 0.04               /* of the time, in which a page's request is being served */
#define MOST_CHARGED_USEC 50000U /* one slow request does not slow everybody's pages */

void pace_charge(struct pace *pace, uint64_t usec)
{
    pace->busy_usec += MIN(usec, MOST_CHARGED_USEC);
}

/* Each page asks once within the present pause, so what was spent in that time is the cost of one round. */
unsigned pace_seconds(struct pace *pace)
{
    uint64_t now = monotonic_usec();
    double busy = usec_to_seconds(pace->busy_usec), passed = usec_to_seconds(now - pace->since_usec);
    if (passed >= pace->seconds) {
        double round = busy * pace->seconds / passed;
        *pace = (struct pace){ now, 0, MAX(LEAST_SECONDS, MIN(MOST_SECONDS, round / SHARE)) };
    }
    return (unsigned)lround(pace->seconds);
}
