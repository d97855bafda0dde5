#include "model/budget.h"

#include "base/number.h"
#include "base/pattern.h"
#include "base/text.h"
#include "model/codecs.h"
#include "model/names.h"

#include <time.h>

#define MOST_DIGITS 13

static bool measure_money(const char *text, double *ret)
{
    size_t whole = strspn(text, DIGITS), decimals = text[whole] == '.' ? strspn(text + whole + 1, DIGITS) : 0;
    return whole <= MOST_DIGITS && decimals <= 2 && !text[whole + (decimals ? decimals + 1 : 0)] &&
           parse_double(text, ret);
}

static int accept_address(UNUSED const struct codec *codec, char **text, struct error *err)
{
    AUTO(freep) char *recipient = mail_recipient(*text);
    return recipient ? 0 : error_set(err, -EINVAL, "\"%s\" is not a mail address", *text);
}

static int accept_user(UNUSED const struct codec *codec, char **text, struct error *err)
{
    if (strpbrk(*text, "!{}"))
        return error_set(err, -EINVAL, "\"%s\" is no user, wildcard or @userset; a budget is one sum for all its users",
                         *text);
    return 0;
}

static const struct codec codec_money = { .storage = STORE_AMOUNT,
                                          .measure = measure_money,
                                          .noun = "amount",
                                          .form = "a sum such as 1500 or 1500.50, without a currency" };
static const struct codec codec_period = CODEC_ENUM("period", "month", "quarter", "year", "none");
static const struct codec codec_users = { .storage = STORE_STRINGS, .accept = accept_user, .separator = "," };
static const struct codec codec_addresses = { .storage = STORE_STRINGS, .accept = accept_address, .separator = "," };

/* clang-format off */
static const struct field budget_fields[] = {
    FIELD(1, "name",     struct budget, name,     codec_name,        "template"),
    FIELD(2, "projects", struct budget, projects, codec_comma_names, NULL, .flags = FIELD_OPTIONAL, .refers = KIND_PROJECT),
    FIELD(3, "users",    struct budget, users,    codec_users,       NULL, .flags = FIELD_OPTIONAL),
    FIELD(4, "amount",   struct budget, amount,   codec_money,       "0"),
    FIELD(5, "period",   struct budget, period,   codec_period,      "month"),
    FIELD(6, "mail",     struct budget, mail,     codec_addresses,   NULL, .flags = FIELD_OPTIONAL),
};

MESSAGE(budget_row,
    MEMBER( 1, struct budget_row, name,     codec_string),
    MEMBER( 2, struct budget_row, period,   codec_string),
    MEMBER( 3, struct budget_row, projects, codec_strings),
    MEMBER( 4, struct budget_row, users,    codec_strings),
    MEMBER( 5, struct budget_row, from,     codec_u32),
    MEMBER( 6, struct budget_row, until,    codec_u32),
    MEMBER( 7, struct budget_row, amount,   codec_u64),
    MEMBER( 8, struct budget_row, spent,    codec_u64),
    MEMBER( 9, struct budget_row, claimed,  codec_u64),
    MEMBER(10, struct budget_row, is_known, codec_bool),
    MEMBER(11, struct budget_row, problem,  codec_string),
    MEMBER(12, struct budget_row, is_outdated, codec_bool))
/* clang-format on */
const struct object_type budget_type =
    OBJECT_TYPE("budget", struct budget, budget_fields, KEEPS_UNKNOWN(struct budget), .name_width = 10);

const char *budget_period_name(const struct budget *budget)
{
    return codec_period.words[MIN(budget->period, PERIOD_ENDLESS)];
}

bool budget_covers(const struct catalog *catalog, const struct budget *budget, const char *user, const char *project)
{
    if (budget->projects.count && !(project && strv_contains(&budget->projects, project)))
        return false;
    EACH (char, entry, &budget->users) {
        const struct userset *userset = catalog_find(catalog, KIND_USERSET, text_after(entry, "@"));
        if (userset ? catalog_userset_contains(catalog, userset, &(struct identity){ .user = (char *)user })
                    : wildcard_match(entry, user))
            return true;
    }
    return budget->users.count == 0;
}

struct span period_around(enum budget_period period, uint32_t time)
{
    int months = period == PERIOD_OF_YEAR ? 12 : period == PERIOD_OF_QUARTER ? 3 : 1;
    struct tm date;
    if (period == PERIOD_ENDLESS || !localtime_r(&(time_t){ time }, &date))
        return (struct span){ 0, UINT32_MAX };
    struct tm first = { .tm_year = date.tm_year,
                        .tm_mon = date.tm_mon / months * months,
                        .tm_mday = 1,
                        .tm_isdst = -1 },
              next = first;
    next.tm_mon += months;
    time_t from = mktime(&first), until = mktime(&next);
    return (struct span){ (uint32_t)MAX(0, MIN(from, time)), (uint32_t)MIN(MAX(until, (time_t)time + 1), UINT32_MAX) };
}

static int check_lists_users(const struct budget *budget, const struct userset *userset, struct error *err)
{
    EACH (char, entry, &userset->entries)
        if (*entry == '@')
            return error_set(err, -EINVAL,
                             "denied: the userset \"%s\" of budget \"%s\" must list users, and not the group \"%s\"",
                             userset->name, budget->name, entry);
    return 0;
}

int check_budget(const struct catalog *catalog, const void *object, struct error *err)
{
    const struct budget *budget = object;
    EACH (char, entry, &budget->users) {
        const struct userset *userset = catalog_find(catalog, KIND_USERSET, text_after(entry, "@"));
        if (*entry == '@' && !userset)
            return error_set(err, -ENOENT, "Userset \"%s\" does not exist", entry + 1);
        if (userset && streq(userset->name, DEFAULT_DEPARTMENT))
            return error_set(err, -EINVAL, "denied: " DEFAULT_DEPARTMENT " lists no users; NONE stands for everybody");
        if (userset && check_lists_users(budget, userset, err) < 0)
            return -EINVAL;
    }
    return 0;
}

const struct budget *budget_of_userset(const struct catalog *catalog, const char *userset)
{
    MAP_EACH (const struct budget, budget, &catalog->objects[KIND_BUDGET])
        EACH (char, entry, &budget->users)
            if (streq(text_after(entry, "@"), userset))
                return budget;
    return NULL;
}

int check_userset_of_budgets(const struct catalog *catalog, const void *object, struct error *err)
{
    const struct budget *budget = budget_of_userset(catalog, object_name(object));
    return budget ? check_lists_users(budget, object, err) : 0;
}

void spendings_free(struct vec *spendings)
{
    EACH (struct spending, spending, spendings) {
        free(spending->user);
        free(spending->project);
        free(spending);
    }
    vec_free(spendings);
}
