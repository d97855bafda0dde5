/* Sums of money. They are whole numbers, so that they add up alike in any order and however time is cut. */
#pragma once

#include "base/core.h"

/* The unit is what a price of one billionth for an hour comes to in a second. */
typedef __int128 money;
#define BILLION 1e9
#define MONEY_A_CENT ((money)36000000000)

/* Rounds a number that is not negative. */
static inline __int128 to_whole(double number)
{
    /* NOLINTNEXTLINE(bugprone-incorrect-roundings): llround() would be a call, several times for each record */
    return number < 9e18 ? (int64_t)(number + 0.5) : (__int128)MIN(number, 1e27);
}

/* What is billed is each owner's sum for one project and month, rounded by this. */
int64_t money_cents(money sum);

struct cents_text {
    char text[24];
};
/* Such as -12.50. */
struct cents_text cents_format(int64_t cents);

/* Hands out a sum of cents in proportion to exact amounts. Start with the first two members. */
struct apportioning {
    int64_t cents;
    money whole, passed;
    int64_t given;
};
/* Once the parts come to the whole, the results come to the cents. A part of 0 gets nothing. */
int64_t cents_share(struct apportioning *sharing, money part);
