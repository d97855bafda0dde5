/* The file `config` of a run's directory, with the keys that Grid Engine has there. */
#pragma once

#include "files.h"

void job_config_describe(const struct shepherd *shepherd, const struct job_files *files, struct buf *out);
