/* gethostname: this host's names and addresses. */
#include "base/core.h"
#include "client/resolve.h"

int main(UNUSED int argc, char **argv)
{
    return resolve_main(LOOKUP_SELF, argv);
}
