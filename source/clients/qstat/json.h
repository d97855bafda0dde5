/* qstat's output as JSON. */
#pragma once

#include "settings.h"

void json_print(const struct settings *settings, const struct status *status);
void json_put_details(struct json_writer *json, const struct job_details *job);
