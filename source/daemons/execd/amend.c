#include "amend.h"

void amendment_take(UNUSED struct execd *execd, UNUSED const struct run_amendment *amendment)
{
}
