/* qstat's tables. Programs cut them by column, so every width is Grid Engine's. */
#pragma once

#include "settings.h"

void text_print(const struct settings *settings, const struct status *status);
