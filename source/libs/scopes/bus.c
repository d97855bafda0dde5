#include "scopes/bus.h"

/* The private socket is systemd's own, and works while no bus daemon does. */
int bus_open(sd_bus **ret)
{
    int rc = sd_bus_new(ret);
    if (rc >= 0 && sd_bus_set_address(*ret, "unix:path=/run/systemd/private") >= 0 && sd_bus_start(*ret) >= 0)
        return 0;
    *ret = sd_bus_unref(*ret);
    return sd_bus_open_system(ret);
}

void bus_closep(sd_bus **bus)
{
    if (*bus)
        sd_bus_close(*bus);
    sd_bus_unref(*bus);
}
