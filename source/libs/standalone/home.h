/* Every command looks for files in its user's home, so that must not take another process. */
#pragma once

#include "base/core.h"

/* From /etc/passwd, where the name service would look there first; or else from this host's sge_relayd. */
bool home_find_quickly(uid_t uid, char **ret);
