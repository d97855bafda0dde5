#include "model/execd_params.h"

#include "base/number.h"
#include "base/text.h"

static int accept_pdc_interval(UNUSED const struct codec *codec, char **text, struct error *err)
{
    double seconds;
    if (strcaseeq(*text, "PER_LOAD_REPORT") || strcaseeq(*text, "NEVER") || parse_duration(*text, &seconds))
        return 0;
    return error_set(err, -EINVAL, "error: PDC_INTERVAL \"%s\" is none of a time, PER_LOAD_REPORT and NEVER", *text);
}

static const struct codec codec_pdc_interval = { .storage = STORE_STRING, .accept = accept_pdc_interval };

/* clang-format off */
static const struct field execd_param_fields[] = {
    FIELD(1, "KEEP_ACTIVE",        struct execd_params, keep_active,        codec_bool,         "false"),
    FIELD(2, "ENABLE_ADDGRP_KILL", struct execd_params, enable_addgrp_kill, codec_bool,         "true"),
    FIELD(3, "PDC_INTERVAL",       struct execd_params, pdc_interval,       codec_pdc_interval, "1"),
    FIELD(4, "NOTIFY_KILL",        struct execd_params, notify_kill,        codec_method,       "SIGUSR2"),
    FIELD(5, "NOTIFY_SUSP",        struct execd_params, notify_susp,        codec_method,       "SIGUSR1"),
    FIELD(6, "SET_LIB_PATH",       struct execd_params, set_lib_path,       codec_bool,         "false", .flags = FIELD_DEFAULT_ONLY),
};
/* clang-format on */

static const struct object_type execd_params_type =
    OBJECT_TYPE("execd_params", struct execd_params, execd_param_fields);
const struct codec codec_execd_params = CODEC_OBJECT(execd_params_type);
