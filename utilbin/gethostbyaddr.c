/* gethostbyaddr: the names of the host that has an address. */
#include "base/core.h"
#include "client/resolve.h"

int main(UNUSED int argc, char **argv)
{
    return resolve_main(LOOKUP_ADDRESS, argv);
}
