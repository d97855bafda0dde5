#include "handlers/demand.h"

int handle_demand(UNUSED struct peer *peer, UNUSED void *message, UNUSED const struct frame *frame,
                  UNUSED struct error *err)
{
    return 0;
}
