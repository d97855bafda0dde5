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

/* FILE.jsonl; or for a rotated accounting.1.gz, accounting.jsonl.1.gz. */
char *companion_path(const char *path)
{
    const char *suffix = text_after(basename(path), ACCOUNTING_FILE);
    AUTO(freep) char *appended = xasprintf("%s.jsonl", path),
                     *inserted = suffix ? xasprintf("%.*s.jsonl%s", (int)(suffix - path), path, suffix) : NULL;
    if (!streq(path, "-") && access(appended, F_OK) == 0)
        return TAKE(appended);
    return inserted && access(inserted, F_OK) == 0 ? TAKE(inserted) : NULL;
}
