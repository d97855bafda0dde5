#include "handlers/audit.h"

int handle_audit(UNUSED struct peer *peer, UNUSED void *message, UNUSED const struct frame *frame,
                 UNUSED struct error *err)
{
    return 0;
}
