/* qstat's listings as XML. */
#pragma once

#include "settings.h"

void xml_print(const struct settings *settings, const struct status *status);
