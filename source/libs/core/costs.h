/* What each user has spent for each project, and what their runs have yet to cost. It is kept while there are budgets.
 */
#pragma once

#include "core/internal.h"

/* Where a budget stands. */
struct purse {
    const struct budget *budget;
    const char *name; /* the budget's, as is the amount; each start reads them */
    struct span period;
    money amount, spent, claimed;
    struct budget_mail {
        uint32_t period_from, percent; /* the highest that was told of */
        uint64_t cents;                /* of the budget then */
    } told;
};

struct month_sum {
    uint32_t month; /* its first second */
    money sum;
};

/* A user with a project. It lasts as long as the core. */
struct payer {
    char *user, *project;
    struct vec purses;
    struct buf months; /* of struct month_sum: of the runs that have ended, and of the others until now */
    money claimed;
};

struct costs {
    struct map purses, payers;
    struct rates rates; /* without any resource until the spending has been counted */
    struct price_lists prices;
    uint32_t since;       /* the months before it are not known */
    struct span month;    /* the present one */
    struct span reckoned; /* a time around now, in which no month ends and no price changes */
    struct buf scratch;
    struct treasury treasury;
    char *problem;
};

static inline bool costs_are_kept(const struct core *core)
{
    return core->costs->rates.resources.count;
}

/* Makes it, if need be. The project is NULL for none. */
struct payer *payer_of(struct core *core, const char *user, const char *project);
void payer_spend(struct payer *payer, uint32_t month, money sum);

/* After any change to what the run holds, to its limit or to its suspension. */
void costs_follow_run(struct core *core, struct run *run);
/* Adds the time since it was last looked at. */
void costs_accrue_run(struct core *core, struct run *run);
/* When it has ended, as its record says; and then, or when it is withdrawn, the second. */
void costs_settle_run(struct core *core, const struct run *run, const struct run_report *report);
void costs_drop_run(struct run *run);
