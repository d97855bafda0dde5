/* One page of the jobs, for sge_webd. */
#pragma once

#include "net/peer.h"

request_handler handle_search;
