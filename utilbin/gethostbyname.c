/* gethostbyname: the names and addresses of a host. */
#include "base/core.h"
#include "client/resolve.h"

int main(UNUSED int argc, char **argv)
{
    return resolve_main(LOOKUP_NAME, argv);
}
