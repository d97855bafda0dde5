#include "lineage.h"

#include "base/file.h"
#include "base/number.h"
#include "base/text.h"

#define MOST_ANCESTORS 1024

static void add_groups(const char *status, struct ids *groups)
{
    const char *line = strstr(status, "\nGroups:");
    AUTO(freep) char *text = line ? xstrndup(line + 1, strcspn(line + 1, "\n")) : xstrdup("");
    AUTO(strv_free) struct strv words = { 0 };
    uint32_t gid;
    strv_split(&words, text, BLANKS);
    EACH (char, word, &words)
        if (parse_u32(word, &gid))
            ids_add(groups, gid);
}

struct lineage lineage_read(void)
{
    struct lineage lineage = { .is_direct = true };
    pid_t pid = getpid();
    for (int step = 0; step < MOST_ANCESTORS && pid > 1 && !lineage.shepherd; step++) {
        AUTO(freep) char *path = xasprintf("/proc/%d/status", pid);
        AUTO(buf_free) struct buf status = { 0 };
        const char *parent = file_read(AT_FDCWD, path, MIB, &status) == 0 ? strstr(buf_text(&status), "\nPPid:") : NULL;
        if (!parent)
            break;
        bool is_roots = strstr(status.data, "\nUid:\t0\t");
        lineage.is_direct &= is_roots || step == 0;
        if (step > 0 && is_roots && text_after(status.data, "Name:\tsge_shepherd"))
            lineage.shepherd = pid;
        add_groups(status.data, &lineage.groups);
        pid = (pid_t)strtol(parent + strlen("\nPPid:"), NULL, 10);
    }
    return lineage;
}

void lineage_free(struct lineage *lineage)
{
    ids_free(&lineage->groups);
}
