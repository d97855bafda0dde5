#include "acct/files.h"

#include "acct/ledger.h"
#include "acct/line.h"
#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"

#include <fnmatch.h>
#include <zlib.h>

#define FIRST_LINE_MOST_BYTES (64 * KIB)

/* FILE.jsonl; or for a rotated accounting.1.gz, accounting.jsonl.1.gz. */
char *acct_companion(const char *path)
{
    const char *suffix = text_after(basename(path), ACCOUNTING_FILE);
    AUTO(freep) char *appended = xasprintf("%s.jsonl", path),
                     *inserted = suffix ? xasprintf("%.*s.jsonl%s", (int)(suffix - path), path, suffix) : NULL;
    if (!streq(path, "-") && access(appended, F_OK) == 0)
        return TAKE(appended);
    return inserted && access(inserted, F_OK) == 0 ? TAKE(inserted) : NULL;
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

void acct_files_named(const struct strv *paths, struct acct_files *ret)
{
    EACH (char, path, paths) {
        AUTO(freep) char *companion = acct_companion(path);
        add_file(&ret->classic, path)->is_joined = companion;
        if (companion)
            read_first_record(add_file(&ret->json, companion));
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
