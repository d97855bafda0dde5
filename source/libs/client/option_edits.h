/* The options that edit what other options have set: -adds, -mods, -clears and -clearp. */
#pragma once

#include "client/option_values.h"

int option_edit_list(const struct use *use, struct error *err);
int option_clear_parameter(const struct use *use, struct error *err);
