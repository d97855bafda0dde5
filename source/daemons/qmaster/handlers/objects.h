/* qconf's requests for configuration objects. */
#pragma once

#include "net/peer.h"

request_handler handle_object_get, handle_object_put, handle_object_edit, handle_object_remove;
