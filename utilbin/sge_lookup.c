/* sge_lookup KIND KEY: asks the name service for the commands that are linked statically; see libs/standalone/nss.c.
 * It prints a line for each part of the answer, and then an empty one. */
#include "base/nss.h"
#include "base/text.h"

int main(int argc, char **argv)
{
    AUTO(strv_free) struct strv names = { 0 };
    AUTO(freep) char *text = NULL;
    const char *kind = argc == 3 ? argv[1] : "", *key = argc == 3 ? argv[2] : "";
    uint32_t id = (uint32_t)strtoul(key, NULL, 10), gid;
    if (streq(kind, "-user-name")) {
        nss_user_name(id, &text);
    } else if (streq(kind, "-user-ids")) {
        text = nss_user_ids(key, &id, &gid) == 0 ? xasprintf("%u\n%u", id, gid) : NULL;
    } else if (streq(kind, "-home") || streq(kind, "-home-of-id")) {
        nss_home(streq(kind, "-home") ? key : NULL, id, &text);
    } else if (streq(kind, "-group-name")) {
        nss_group_name(id, &text);
    } else if (streq(kind, "-group-id")) {
        text = nss_group_id(key, &gid) == 0 ? xasprintf("%u", gid) : NULL;
    } else if (streq(kind, "-host-names")) {
        nss_host_names(key, &names);
    } else {
        fputs("sge_lookup: it is started by qsub and qstat, not by hand\n", stderr);
        return 1;
    }
    if (text)
        strv_push(&names, text);
    EACH (char, name, &names)
        puts(name);
    return puts("") < 0;
}
