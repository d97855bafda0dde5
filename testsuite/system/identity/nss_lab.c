/* A name service for the cases. It notes each group id that it is asked for, and knows none. It hangs on 3000 while
 * /srv/lab/hang exists, and fails on 3001. */
#include <errno.h>
#include <grp.h>
#include <nss.h>
#include <stdio.h>
#include <unistd.h>

enum nss_status _nss_lab_getgrgid_r(gid_t gid, struct group *entry, char *room, size_t size, int *code)
{
    (void)entry, (void)room, (void)size;
    FILE *asked = fopen("/srv/lab/asked", "ae");
    if (asked) {
        fprintf(asked, "%u\n", gid);
        fclose(asked);
    }
    while (gid == 3000 && access("/srv/lab/hang", F_OK) == 0)
        usleep(50000);
    *code = gid == 3001 ? EIO : ENOENT;
    return gid == 3001 ? NSS_STATUS_UNAVAIL : NSS_STATUS_NOTFOUND;
}
