/* The execd_params of a configuration. */
#pragma once

#include "model/codecs.h"

struct execd_params {
    bool keep_active, enable_addgrp_kill, set_lib_path;
    char *pdc_interval; /* a duration, PER_LOAD_REPORT or NEVER */
    char *notify_kill, *notify_susp;
};
extern const struct codec codec_execd_params;
