#include "model/money.h"

int64_t money_cents(money sum)
{
    money cents = (MAX(sum, 0) + MONEY_A_CENT / 2) / MONEY_A_CENT;
    return (int64_t)MIN(cents, INT64_MAX / 1024);
}

struct cents_text cents_format(int64_t cents)
{
    struct cents_text result;
    snprintf(result.text, sizeof result.text, "%s%lld.%02lld", cents < 0 ? "-" : "", llabs(cents / 100),
             llabs(cents % 100));
    return result;
}

int64_t cents_share(struct apportioning *sharing, money part)
{
    int64_t before = sharing->given;
    sharing->passed += part;
    if (sharing->whole > 0)
        sharing->given = (int64_t)((long double)sharing->passed / (long double)sharing->whole * sharing->cents + 0.5L);
    return sharing->given - before;
}
