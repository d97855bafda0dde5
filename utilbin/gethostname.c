/* gethostname: this host's name; with -aname as the cell spells it. */
#include "base/text.h"
#include "wire/cell.h"

int main(int argc, char **argv)
{
    AUTO(cell_free) struct cell cell = { 0 };
    char name[HOST_NAME_MAX + 1] = "";
    struct error err;
    if (argc != 2 || !(streq(argv[1], "-name") || streq(argv[1], "-aname"))) {
        fprintf(stderr, "usage: gethostname -name | -aname\n");
        return 1;
    }
    if (streq(argv[1], "-aname") ? cell_load(&cell, &err) < 0
                                 : gethostname(name, sizeof name - 1) < 0 && error_errno(&err, "gethostname")) {
        fprintf(stderr, "%s\n", err.text);
        return 1;
    }
    return puts(text_or(cell.host, name)) < 0 || fflush(stdout) != 0;
}
