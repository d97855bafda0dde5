/* What Debian's static libraries call, and a host with glibc 2.28 may lack. Only a release has this. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/random.h>

/* For libevent, which needs neither many nor secret numbers. */
void arc4random_buf(void *out, size_t size)
{
    if (getrandom(out, size, 0) != (ssize_t)size)
        abort();
}

uint32_t arc4random(void)
{
    uint32_t number;
    arc4random_buf(&number, sizeof number);
    return number;
}

size_t strlcpy(char *out, const char *text, size_t room)
{
    return (size_t)snprintf(out, room, "%s", text);
}

/* hwloc asks udev for the serial numbers of disks, and does without if there is none. */
static void *nothing(void)
{
    return NULL;
}

#define ABSENT(name) void *name(void) __attribute__((alias("nothing")))

ABSENT(udev_new);
ABSENT(udev_unref);
ABSENT(udev_device_new_from_subsystem_sysname);
ABSENT(udev_device_get_property_value);
ABSENT(udev_device_unref);
ABSENT(missing_dlopen);
