/* The figures for /metrics and the overview. */
#pragma once

#include "net/peer.h"

request_handler handle_metrics;
