#pragma once

#include "net/peer.h"

request_handler handle_audit;
