/* qconf -S: objects into files that -A and -M read. */
#include "base/file.h"
#include "folder.h"
#include "host_sets.h"

#include <ctype.h>

#define JSON_ENDING ".json"

struct tally {
    unsigned written, skipped, failed;
};

/* JSON has the values as they were written unless numbers are asked for, so that a file loses nothing. */
static void format_file(const struct call *call, void *object, struct buf *out)
{
    struct json_writer json = { .out = out };
    struct settings settings = { .values = MAX(call->settings->values, VALUES_COMPACT) };
    struct call own = { .session = call->session, .settings = &settings, .kind = call->kind, .json = &json };
    object_apply_value_form(call, object);
    if (call->settings->json) {
        status_open_json(&json, "objects");
        object_to_json(&own, object, NULL);
        status_close_json(&json);
    } else if (call->kind == KIND_QUOTA) {
        quota_set_format(object, out);
    } else if (call->kind == KIND_SHARE_TREE) {
        share_tree_format(object, out);
    } else {
        object_to_text(call, object, out);
    }
}

static int write_file(const struct call *call, const char *stem, void *object, struct tally *tally, struct error *err)
{
    const char *dot = strrchr(stem, '.');
    bool has_ending = call->option->verb == export_single && streq(dot, JSON_ENDING);
    AUTO(freep) char *path = xasprintf("%s%s", stem, call->settings->json && !has_ending ? JSON_ENDING : "");
    AUTO(buf_free) struct buf text = { 0 };
    struct stat status;
    bool exists = lstat(path, &status) == 0;
    if (exists && !call->settings->forced) {
        fprintf(stderr, "warning: \"%s\" exists, and is skipped; -f overwrites it\n", path);
        tally->skipped++;
        return 0;
    }
    if (exists && !S_ISREG(status.st_mode) && !S_ISLNK(status.st_mode))
        return error_set(err, -EINVAL, "error: \"%s\" is not a plain file", path);
    format_file(call, object, &text);
    if (call->settings->dry)
        announce_dry("write", path);
    else if (file_write(AT_FDCWD, path, 0666, buf_text(&text), text.size) < 0)
        return error_errno(err, "error: cannot write \"%s\"", path);
    else
        printf("wrote %s \"%s\" to \"%s\"\n", kinds[call->kind].noun, object_name(object), path);
    tally->written++;
    return 0;
}

static int check_file_name(const char *name, struct error *err)
{
    if (strchr(name, '/') || strchr("-.", *name))
        return error_set(err, -EINVAL, "error: \"%s\" cannot be a file's name: it has a /, or starts with - or a dot",
                         name);
    return 0;
}

static char *in_lower_case(const char *name)
{
    char *lower = xstrdup(name);
    for (char *at = lower; *at; at++)
        *at = (char)tolower((unsigned char)*at);
    return lower;
}

/* Some file systems would make one file of two such names. */
static int check_distinct(struct map *seen, const char *name, struct error *err)
{
    AUTO(freep) char *lower = in_lower_case(name);
    const char *other = map_put(seen, lower, (void *)name);
    return other ? error_set(err, -EEXIST, "error: \"%s\" and \"%s\" differ only in case", other, name) : 0;
}

static bool names_directory(const char *argument)
{
    return (*argument && argument[strlen(argument) - 1] == '/') || is_directory(argument);
}

/* Returns what goes before a file's name, or NULL. */
static char *open_directory(const struct call *call, const char *path, struct error *err)
{
    if (!call->settings->dry && directory_make(path, 0777) < 0) {
        error_from_errno(err, "error: cannot make \"%s\"", path);
        return NULL;
    }
    return xasprintf("%s%s", path, path[strlen(path) - 1] == '/' ? "" : "/");
}

static int write_files(const struct call *call, const char *directory, const struct vec *objects, struct error *err)
{
    AUTO(map_free) struct map seen = { 0 };
    AUTO(freep) char *prefix = directory ? open_directory(call, directory, err) : xstrdup("");
    struct tally tally = { 0 };
    if (!prefix)
        return -EIO;
    EACH (void, object, objects) {
        const char *name = object_name(object);
        AUTO(freep) char *stem = xasprintf("%s%s", prefix, name);
        if (check_file_name(name, err) < 0 || check_distinct(&seen, name, err) < 0 ||
            write_file(call, stem, object, &tally, err) < 0) {
            fprintf(stderr, "%s\n", err->text);
            call->session->status = 1;
            tally.failed++;
        }
    }
    if (directory)
        printf("%s%u object(s) written, %u skipped, %u failed\n", call->settings->dry ? "[dry-run] " : "",
               tally.written, tally.skipped, tally.failed);
    return 0;
}

int export_objects(const struct call *call, struct error *err)
{
    AUTO(fetched_free) struct fetched found = { .kind = call->kind };
    const char *directory = names_directory(call->arguments[0]) ? call->arguments[0] : NULL;
    if (directory ? fetch(call->session, call->kind, NULL, &found, err) < 0
                  : check_file_name(call->arguments[0], err) < 0)
        return -EINVAL;
    AUTO(strv_free) struct strv names = directory ? (struct strv){ 0 } : call_names(call, 0);
    if (call->kind != KIND_QUEUE && host_sets_select(call->kind, &names, err) < 0)
        return -EIO;
    EACH (char, name, &names) {
        AUTO(fetched_free) struct fetched named = { 0 };
        if (fetch_existing(call->session, call->kind, name, &named, err) < 0)
            return -ENOENT;
        if (named.hosts.count)
            return error_set(err, -EINVAL, "error: \"%s\" is not the name of a cluster queue", name);
        EACH (void, object, &named.objects)
            vec_push(&found.objects, object);
        vec_truncate(&named.objects, 0);
    }
    return write_files(call, directory, &found.objects, err);
}

/* Unless it is given a name, the file has the one that it has in a whole folder. */
int export_single(const struct call *call, struct error *err)
{
    AUTO(fetched_free) struct fetched found = { 0 };
    const struct folder_part *part = folder_parts;
    while (part->kind != call->kind)
        part++;
    const char *given = call->count ? call->arguments[0] : part->path;
    if (call->count > 1)
        return error_set(err, -EINVAL, "error: qconf %s takes one file, and not also \"%s\"", call->option->name,
                         call->arguments[1]);
    if (fetch(call->session, call->kind, NULL, &found, err) < 0)
        return -EIO;
    if (found.objects.count == 0)
        return error_set(err, -ENOENT, "%s does not exist", kinds[call->kind].noun);
    if (!names_directory(given))
        return write_file(call, given, found.objects.items[0], &(struct tally){ 0 }, err);
    AUTO(freep) char *prefix = open_directory(call, given, err),
                     *stem = prefix ? xasprintf("%s%s", prefix, part->path) : NULL;
    return stem ? write_file(call, stem, found.objects.items[0], &(struct tally){ 0 }, err) : -EIO;
}
