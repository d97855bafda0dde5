#include "acct/files.h"

#include "acct/ledger.h"
#include "acct/line.h"
#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"

#include <fnmatch.h>
#include <zlib.h>

#define FIRST_LINE_MOST_BYTES (64 * KIB)
#define CHUNK_BYTES (64 * KIB)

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
    while (stream && !file->first_line && gzgets(stream, text, FIRST_LINE_MOST_BYTES))
        file->first_line = *text == '#' || *text == '\n' ? NULL : xstrdup(text);
    if (file->first_line && acct_line_parse(&line, text, strcspn(text, "\r\n")))
        file->first_end = acct_until(&line);
}

/* In whole lines. */
static uint64_t common_bytes(const char *one, const char *other)
{
    AUTO(gzclosep) gzFile a = gzopen(one, "re"), b = gzopen(other, "re");
    AUTO(freep) char *x = xmalloc(2 * CHUNK_BYTES);
    char *y = x + CHUNK_BYTES;
    uint64_t common = 0;
    for (uint64_t at = 0; a && b; at += CHUNK_BYTES) {
        int got = gzread(a, x, CHUNK_BYTES), also = gzread(b, y, CHUNK_BYTES);
        size_t size = (size_t)MAX(0, MIN(got, also)), same = memcmp(x, y, size) == 0 ? size : 0;
        while (same < size && x[same] == y[same])
            same++;
        const char *newline = memrchr(x, '\n', same);
        common = newline ? at + (uint64_t)(newline + 1 - x) : common;
        if (same < CHUNK_BYTES)
            break;
    }
    return common;
}

static struct acct_file *add_file(struct vec *list, const char *path)
{
    struct acct_file *file = xcalloc(1, sizeof *file);
    file->path = xstrdup(path);
    vec_push(list, file);
    return file;
}

/* A copy, a backup that was restored and a file that is just being compressed must not be billed twice. */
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
    read_first_record(file);
    EACH (struct acct_file, other, list) {
        uint64_t common = other != file && file->first_line && streq(other->first_line, file->first_line)
                              ? common_bytes(other->path, path)
                              : 0;
        file->skipped_bytes = MAX(file->skipped_bytes, common);
    }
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
            free(file->first_line);
            free(file);
        }
        vec_free(lists[i]);
    }
    strv_free(&files->left_out);
}
