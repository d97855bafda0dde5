#include "client/dialect/dialect.h"

const char *const reply_wordings[REPLY_CODE_END] = {
    [REPLY_TEXT] = "{1}",
};
