#include "files.h"

#include "acct/index.h"

struct acct_scan scan_for(const struct settings *settings, void *context)
{
    return (struct acct_scan){ .bounds = settings->selection.bounds,
                               .index = settings->no_index  ? INDEX_NEVER
                                        : settings->of_cell ? INDEX_ALWAYS
                                                            : INDEX_AS_NEEDED,
                               .progress = true,
                               .context = context };
}

int scan_one(const struct settings *settings, struct acct_scan *scan, const char *path, struct error *err)
{
    int rc = acct_scan_file(scan, path, err);
    if (rc == 0 && scan->damage.count) {
        fflush(stdout); /* a failure shows at the end */
        acct_print_damage(&scan->damage, path, settings->of_cell);
    }
    return rc;
}
