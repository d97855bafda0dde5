/* How new limits get from execd to a shepherd, on the connection that also carries the wishes. */
#pragma once

/* This byte and a packed run_amendment are one message. execd sends it again to each shepherd that it starts for the
 * run, and qmaster to each execd that registers, so it is not kept on disk. */
#define EXECD_AMENDS 'M'
/* A shepherd's answers, if the kernel or systemd has refused a limit. */
#define NEWS_RLIMITS_STAY 'K'
#define NEWS_UNIT_STAYS 'U'
