#include "acct/files.h"

#include "acct/ledger.h"
#include "acct/line.h"
#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"

#include <fnmatch.h>
#include <zlib.h>

#define FIRST_LINE_MOST_BYTES (64 * KIB)

/* FILE.jsonl; or for a rotated accounting.1, accounting.jsonl.1. Either of the two may be compressed. */
char *acct_companion(const char *path)
{
    AUTO(freep) char *plain = xstrndup(path, strlen(path) - (fnmatch("*.gz", path, 0) == 0 ? strlen(".gz") : 0));
    const char *suffix = text_after(basename(plain), ACCOUNTING_FILE);
    AUTO(strv_free) struct strv names = { 0 };
    strv_push_owned(&names, xasprintf("%s.jsonl", path));
    for (int is_compressed = 0; suffix && is_compressed < 2; is_compressed++)
        strv_push_owned(&names,
                        xasprintf("%.*s.jsonl%s%s", (int)(suffix - plain), plain, suffix, is_compressed ? ".gz" : ""));
    EACH (char, name, &names)
        if (!streq(path, "-") && access(name, F_OK) == 0)
            return xstrdup(name);
    return NULL;
}

static void gzclosep(gzFile *file)
{
    if (*file)
        gzclose(*file);
}

/* What cannot be read here makes the scan fail, with the cause. */
static void read_first_record(struct acct_file *file)
{
    AUTO(gzclosep) gzFile stream = gzopen(file->path, "re");
    AUTO(freep) char *text = xcalloc(FIRST_LINE_MOST_BYTES + ACCT_LINE_PADDING, 1);
    AUTO(acct_line_free) struct acct_line line = { 0 };
    while (stream && !file->has_record && gzgets(stream, text, FIRST_LINE_MOST_BYTES))
        file->has_record = *text != '#' && *text != '\n';
    if (file->has_record && acct_line_parse(&line, text, strcspn(text, "\r\n")))
        file->first_end = acct_until(&line);
}

static struct acct_file *add_file(struct vec *list, const char *path)
{
    struct acct_file *file = xcalloc(1, sizeof *file);
    file->path = xstrdup(path);
    vec_push(list, file);
    return file;
}

static int add_of_cell(struct vec *list, const char *path, bool is_live, struct error *err)
{
    struct stat status;
    if (stat(path, &status) < 0)
        return errno == ENOENT ? 0 : error_errno(err, "%s", path);
    if (fnmatch("*.@(xz|bz2|zst)", path, FNM_EXTMATCH) == 0)
        return error_set(err, -EILSEQ, "%s cannot be read: compress it with gzip, or move it out of its directory",
                         path);
    struct acct_file *file = add_file(list, path);
    file->is_live = is_live;
    file->is_joined = true;
    file->inode = status.st_ino;
    return 0;
}

static int compare_paths(const void *a, const void *b)
{
    return strverscmp(*(char *const *)a, *(char *const *)b);
}

/* Such as .1, .2.gz, -20240101, .2024-01.gz, .gz and .old. */
static bool is_rotated(const char *suffix)
{
    return fnmatch("?([._-]+([0-9])*([._-]+([0-9]))|.old)?(.gz|.xz|.bz2|.zst)", suffix, FNM_EXTMATCH) == 0;
}

int acct_files_of_cell(const char *path, uint32_t since, struct acct_files *ret, struct error *err)
{
    AUTO(strv_free) struct strv others = { 0 };
    AUTO(freep) char *json = xasprintf("%s.jsonl", path);
    if (add_of_cell(&ret->classic, path, true, err) < 0 || add_of_cell(&ret->json, json, true, err) < 0)
        return -EIO;
    ledger_list_rotated(path, since * USEC_PER_SEC, &others);
    if (others.count)
        qsort(others.items, others.count, sizeof(char *), compare_paths);
    EACH (char, other, &others) {
        bool is_json = text_after(other, json);
        if (streq(other, json))
            continue;
        if (!is_rotated(text_after(other, is_json ? json : path)))
            strv_push(&ret->left_out, basename(other));
        else if (add_of_cell(is_json ? &ret->json : &ret->classic, other, false, err) < 0)
            return -EIO;
    }
    EACH (struct acct_file, file, &ret->json)
        read_first_record(file);
    return 0;
}

/* A companion that is named too, as by accounting*, is read only as that. */
void acct_files_named(const struct strv *paths, struct acct_files *ret)
{
    AUTO(strv_free) struct strv companions = { 0 };
    EACH (char, path, paths) {
        AUTO(freep) char *companion = acct_companion(path);
        if (companion && strv_add(&companions, companion))
            read_first_record(add_file(&ret->json, companion));
    }
    EACH (char, path, paths) {
        AUTO(freep) char *companion = acct_companion(path);
        if (!strv_contains(&companions, path))
            add_file(&ret->classic, path)->is_joined = companion;
    }
}

int acct_files_check(const struct acct_files *files, struct error *err)
{
    const struct vec *lists[] = { &files->classic, &files->json };
    struct stat status;
    for (size_t i = 0; i < ARRAY_SIZE(lists); i++)
        EACH (struct acct_file, file, lists[i])
            if (file->inode && (stat(file->path, &status) < 0 || status.st_ino != file->inode))
                return error_set(err, -ESTALE, "%s was rotated while it was being read; try again", file->path);
    return 0;
}

void acct_files_free(struct acct_files *files)
{
    struct vec *lists[] = { &files->classic, &files->json };
    for (size_t i = 0; i < ARRAY_SIZE(lists); i++) {
        EACH (struct acct_file, file, lists[i]) {
            free(file->path);
            free(file);
        }
        vec_free(lists[i]);
    }
    strv_free(&files->left_out);
}
