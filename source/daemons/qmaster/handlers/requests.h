/* Who may send which message, and what handles it. */
#pragma once

#include "net/peer.h"

extern const struct door requests_door;
