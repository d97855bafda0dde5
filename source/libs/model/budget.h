/* A cap on what some projects and users may spend: sge_budget(5). */
#pragma once

#include "model/catalog.h"
#include "model/holding.h"

/* The order reaches the disk. */
enum budget_period { PERIOD_OF_MONTH, PERIOD_OF_QUARTER, PERIOD_OF_YEAR, PERIOD_ENDLESS };

struct budget {
    char *name;
    struct strv projects, users; /* none for all; the second are names, wildcards and @usersets */
    struct amount amount;
    uint32_t period;
    struct strv mail;
    struct buf unknown;
};
DECLARE_OBJECT(budget)

static inline int64_t budget_cents(const struct budget *budget)
{
    return (int64_t)(budget->amount.value * 100 + 0.5);
}

const char *budget_period_name(const struct budget *budget);
/* The project is NULL for none. */
bool budget_covers(const struct catalog *catalog, const struct budget *budget, const char *user, const char *project);
/* The one that has this time, in local time. */
struct span period_around(enum budget_period period, uint32_t time);

/* For catalog_check_put(): records name no groups of a user but one, so a budget's usersets must list users. */
int check_budget(const struct catalog *catalog, const void *object, struct error *err);
int check_userset_of_budgets(const struct catalog *catalog, const void *object, struct error *err);
/* One that names the userset, or NULL. */
const struct budget *budget_of_userset(const struct catalog *catalog, const char *userset);

/* What one user has spent for one project in one month. */
struct spending {
    char *user, *project;
    uint32_t month; /* its first second */
    money sum;
};
void spendings_free(struct vec *spendings);

/* Where a budget stands. The sums are in cents. */
struct budget_row {
    char *name, *period;
    struct strv projects, users;
    uint32_t from, until; /* 0 without a period */
    uint64_t amount, spent, claimed;
    bool is_known;    /* or else the last two are not */
    char *problem;    /* with the rates or the accounting files */
    bool is_outdated; /* the files are being counted anew */
};
DECLARE_OBJECT(budget_row)
