/* Past usage, by user and project, with its decay. */
#pragma once

#include "base/map.h"
#include "model/config.h"
#include "model/run.h"

enum usage_kind { USAGE_CPU, USAGE_MEM, USAGE_IO, USAGE_WALLCLOCK /* slots times seconds */, USAGE_KINDS };

struct consumption {
    double of[USAGE_KINDS];
};

/* What sched_conf says of usage. */
struct usage_policy {
    double rates[USAGE_KINDS]; /* of decay, a second; infinite to forget at once */
    double weights[USAGE_KINDS];
};
struct usage_policy usage_policy_of(const struct sched_config *config);
double usage_combine(const struct usage_policy *policy, const struct consumption *usage);
/* What is left now of usage that came evenly between the two times. */
struct consumption usage_decay(const struct usage_policy *policy, struct consumption usage, uint64_t start_usec,
                               uint64_t end_usec, uint64_t now_usec);

/* One run, as far as it matters for the charge. A limit that it does not have is 0. */
struct usage_facts {
    struct consumption measured;
    double seconds, slots, requested_seconds, bytes_a_slot;
    bool ended;
};
/* What it is charged under SHARETREE_RESERVED_USAGE, SHARETREE_REQUESTED_USAGE or neither. */
struct consumption usage_charge(const struct usage_facts *facts, bool reserved, bool requested);

/* What another cluster had booked at some time. */
struct imported_usage {
    uint64_t as_of_usec;
    struct consumption decayed, lifetime;
};

/* That of one user in one project, or outside any. */
struct usage_account {
    char *user, *project;
    uint64_t as_of_usec;
    struct consumption decayed, lifetime;
    struct imported_usage imported; /* part of the above */
    struct buf unknown;
};
DECLARE_OBJECT(usage_account)

/* A map of accounts, by usage_key(). */
char *usage_key(const char *user, const char *project);
void usage_accounts_free(struct map *accounts);
/* Returns the account. Runs may be booked in any order. */
struct usage_account *usage_book(struct map *accounts, const struct usage_policy *policy, const char *user,
                                 const char *project, struct consumption usage, uint64_t start_usec, uint64_t end_usec);
