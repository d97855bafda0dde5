/* The checks of single values in a request: resources and hosts. core.h has core_check_resources(). */
#pragma once

#include "core/internal.h"

/* Adds to a refusal which option it is about. */
int blame_option(struct error *err, const char *flag, const char *value);
/* qmaster asks no resolver. The command has, and `outside` are the hosts that it found beside the cluster's. */
int check_host(const struct catalog *catalog, const struct strv *outside, const char *host, struct error *err);
/* core_check_resources() for each list of the request. */
int core_check_all_resources(const struct catalog *catalog, struct request *request, const struct job_spec *job,
                             struct error *err);
