#include "driver.h"

#include "model/card.h"

#include <spawn.h>
#include <sys/wait.h>

#define HELPER "/usr/bin/nvidia-modprobe"

/* If it fails, the job's own try will say why. */
static void make_file(const char *path, char *option, uint32_t minor)
{
    AUTO(freep) char *number = xasprintf("%u", minor);
    pid_t pid;
    if (access(path, F_OK) < 0 &&
        posix_spawn(&pid, HELPER, NULL, NULL, (char *[]){ HELPER, "-c", number, option, NULL }, (char *[]){ NULL }) ==
            0)
        waitpid(pid, NULL, 0);
}

void driver_prepare(const struct strv *devices)
{
    uint32_t number;
    EACH (char, entry, devices) {
        AUTO(freep) char *path = pair_name(entry);
        if (!card_number_of_file(path, &number))
            continue;
        make_file(path, NULL, number);
        make_file(NVIDIA_CONTROL, NULL, NVIDIA_CONTROL_MINOR);
        make_file(NVIDIA_PREFIX "-uvm", "-u", 0);
    }
}
