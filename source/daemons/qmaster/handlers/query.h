/* Answers to qstat, qhost, qselect, qquota, qrstat and sge_share_mon. */
#pragma once

#include "net/peer.h"

request_handler handle_query;
