/* The events after a given one. It answers at once, so qmaster holds nothing for a reader. */
#pragma once

#include "net/peer.h"

request_handler handle_journal;
