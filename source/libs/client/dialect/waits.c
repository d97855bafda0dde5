#include "client/dialect/dialect.h"

#define WAIT(code) [WAIT_##code - WAIT_CODE_BASE]

const char *const wait_wordings[WAIT_CODE_END - WAIT_CODE_BASE] = {
    WAIT(NO_JOB_INFO) = "(Collecting of scheduler job information is turned off)",
};
