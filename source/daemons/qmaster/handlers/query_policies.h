/* Answers to qquota, qrstat and sge_share_mon. */
#pragma once

#include "net/peer.h"

void query_send_shares(struct peer *peer);
void query_send_quotas(struct peer *peer, const struct query *query);
void query_send_advances(struct peer *peer, const struct query *query);
void query_send_budgets(struct peer *peer, const struct query *query);
