#include "model/rank.h"

/* clang-format off */
MESSAGE(rank,
    MEMBER( 1, struct rank, priority,         codec_double),
    MEMBER( 2, struct rank, nposix,           codec_double),
    MEMBER( 3, struct rank, nurgency,         codec_double),
    MEMBER( 4, struct rank, ntickets,         codec_double),
    MEMBER( 5, struct rank, urgency,          codec_double),
    MEMBER( 6, struct rank, resource_urgency, codec_double),
    MEMBER( 7, struct rank, waiting_urgency,  codec_double),
    MEMBER( 8, struct rank, deadline_urgency, codec_double),
    MEMBER( 9, struct rank, tickets,          codec_double),
    FIELD(10, "override_tickets",   struct rank, by_policy[POLICY_OVERRIDE],   codec_double, NULL),
    FIELD(11, "functional_tickets", struct rank, by_policy[POLICY_FUNCTIONAL], codec_double, NULL),
    FIELD(12, "share_tree_tickets", struct rank, by_policy[POLICY_SHARE],      codec_double, NULL),
    MEMBER(13, struct rank, share,            codec_double))
/* clang-format on */
