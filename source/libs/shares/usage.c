#include "shares/usage.h"

#include "base/clock.h"
#include "base/text.h"

#include <math.h>

static const char *const kind_names[USAGE_KINDS] = { "cpu", "mem", "io", "wallclock" };

/* clang-format off */
static const struct field usage_account_fields[] = {
    MEMBER(1, struct usage_account, user,                   codec_string),
    MEMBER(2, struct usage_account, project,                codec_string),
    MEMBER(3, struct usage_account, as_of_usec,             codec_u64),
    MEMBER(4, struct usage_account, decayed.of[USAGE_CPU],  codec_double),
    MEMBER(5, struct usage_account, decayed.of[USAGE_MEM],  codec_double),
    MEMBER(6, struct usage_account, decayed.of[USAGE_IO],   codec_double),
    MEMBER(7, struct usage_account, lifetime.of[USAGE_CPU], codec_double),
    MEMBER(8, struct usage_account, lifetime.of[USAGE_MEM], codec_double),
    MEMBER(9, struct usage_account, lifetime.of[USAGE_IO],  codec_double),
    MEMBER(10, struct usage_account, imported.as_of_usec,             codec_u64),
    MEMBER(11, struct usage_account, imported.decayed.of[USAGE_CPU],  codec_double),
    MEMBER(12, struct usage_account, imported.decayed.of[USAGE_MEM],  codec_double),
    MEMBER(13, struct usage_account, imported.decayed.of[USAGE_IO],   codec_double),
    MEMBER(14, struct usage_account, imported.lifetime.of[USAGE_CPU], codec_double),
    MEMBER(15, struct usage_account, imported.lifetime.of[USAGE_MEM], codec_double),
    MEMBER(16, struct usage_account, imported.lifetime.of[USAGE_IO],  codec_double),
    MEMBER(17, struct usage_account, decayed.of[USAGE_WALLCLOCK],           codec_double),
    MEMBER(18, struct usage_account, lifetime.of[USAGE_WALLCLOCK],          codec_double),
    MEMBER(19, struct usage_account, imported.decayed.of[USAGE_WALLCLOCK],  codec_double),
    MEMBER(20, struct usage_account, imported.lifetime.of[USAGE_WALLCLOCK], codec_double),
};
/* clang-format on */
const struct object_type usage_account_type =
    OBJECT_TYPE("usage", struct usage_account, usage_account_fields, KEEPS_UNKNOWN(struct usage_account));

/* Grid Engine takes ln 2 / half-life off in each minute, which is a little more than true halving. */
static double rate_of(double minutes)
{
    return minutes == 0 ? 0 : minutes <= M_LN2 ? INFINITY : -log1p(-M_LN2 / minutes) / 60;
}

struct usage_policy usage_policy_of(const struct sched_config *config)
{
    AUTO(strv_free) struct strv halflives = { 0 };
    struct usage_policy policy;
    double sum = 0;
    strv_split(&halflives, text_or(config->halflife_decay_list, ""), HALFLIFE_SEPARATORS);
    for (enum usage_kind kind = 0; kind < USAGE_KINDS; kind++) {
        const char *minutes = pairs_get(&halflives, kind_names[kind]);
        policy.rates[kind] = rate_of(minutes ? strtod(minutes, NULL) : 60.0 * config->halftime);
        sum += policy.weights[kind] = strtod(text_or(pairs_get(&config->usage_weights, kind_names[kind]), "0"), NULL);
    }
    for (enum usage_kind kind = 0; kind < USAGE_KINDS && sum > 0; kind++)
        policy.weights[kind] /= sum;
    return policy;
}

double usage_combine(const struct usage_policy *policy, const struct consumption *usage)
{
    double sum = 0;
    for (enum usage_kind kind = 0; kind < USAGE_KINDS; kind++)
        sum += policy->weights[kind] * usage->of[kind];
    return sum;
}

static double part_left(double rate, double length, double age)
{
    if (isinf(rate))
        return age == 0;
    return rate > 0 ? exp(-rate * age) * (length > 0 ? -expm1(-rate * length) / (rate * length) : 1) : 1;
}

struct consumption usage_decay(const struct usage_policy *policy, struct consumption usage, uint64_t start_usec,
                               uint64_t end_usec, uint64_t now_usec)
{
    double length = usec_to_seconds(end_usec - MIN(start_usec, end_usec)),
           age = usec_to_seconds(now_usec - MIN(end_usec, now_usec));
    double rate = 0, left = 1; /* the kinds mostly have one rate */
    for (enum usage_kind kind = 0; kind < USAGE_KINDS; kind++) {
        if (usage.of[kind] != 0 && policy->rates[kind] != rate) {
            rate = policy->rates[kind];
            left = part_left(rate, length, age);
        }
        usage.of[kind] *= left;
    }
    return usage;
}

/* The whole request is charged only at the end, so that what is charged never falls. */
struct consumption usage_charge(const struct usage_facts *facts, bool reserved, bool requested)
{
    struct consumption charged = facts->measured;
    charged.of[USAGE_WALLCLOCK] = facts->seconds * facts->slots;
    if (!reserved && !requested)
        return charged;
    double seconds =
        requested && facts->ended && facts->requested_seconds > 0 ? facts->requested_seconds : facts->seconds;
    charged.of[USAGE_CPU] = seconds * facts->slots;
    charged.of[USAGE_MEM] = charged.of[USAGE_CPU] * facts->bytes_a_slot / (double)(KIB * MIB);
    return charged;
}

char *usage_key(const char *user, const char *project)
{
    char *key = xmalloc(strlen(text_or(project, "")) + strlen(user) + sizeof "/");
    stpcpy(stpcpy(stpcpy(key, text_or(project, "")), "/"), user);
    return key;
}

void usage_accounts_free(struct map *accounts)
{
    MAP_EACH (struct usage_account, account, accounts)
        object_free(&usage_account_type, account);
    map_free(accounts);
}

struct usage_account *usage_book(struct map *accounts, const struct usage_policy *policy, const char *user,
                                 const char *project, struct consumption usage, uint64_t start_usec, uint64_t end_usec)
{
    AUTO(freep) char *key = usage_key(user, project);
    struct usage_account *account = map_get(accounts, key);
    if (!account) {
        account = xmalloc(sizeof *account);
        *account = (struct usage_account){ .user = xstrdup(user), .project = xstrdup(project) };
        map_put(accounts, key, account);
    }
    uint64_t now = MAX(account->as_of_usec, end_usec);
    struct consumption added = usage_decay(policy, usage, start_usec, end_usec, now);
    account->decayed = usage_decay(policy, account->decayed, account->as_of_usec, account->as_of_usec, now);
    account->as_of_usec = now;
    for (enum usage_kind kind = 0; kind < USAGE_KINDS; kind++) {
        account->decayed.of[kind] += added.of[kind];
        account->lifetime.of[kind] += usage.of[kind];
    }
    return account;
}
