#include "folder.h"

#include "base/file.h"
#include "base/version.h"
#include "model/names.h"
#include "model/params.h"
#include "model/sharetree.h"

void folder_complain(struct folder *folder, const char *place, const struct error *err)
{
    const char *last_line = strrchr(err->text, '\n') ? strrchr(err->text, '\n') + 1 : err->text;
    strv_push_owned(&folder->problems,
                    xasprintf("%s: %s", place, text_or(text_after(last_line, "error: "), last_line)));
}

static void complain_of_line(struct folder *folder, const char *path, const struct keyline *line,
                             const struct error *err)
{
    AUTO(freep) char *place = xasprintf("%s:%u: %s", path, line->number, line->key);
    folder_complain(folder, place, err);
}

static void refuse_file(struct folder *folder, enum kind kind, const char *path, const struct error *err)
{
    folder_complain(folder, strstr(err->text, path) ? kinds[kind].noun : path, err);
    map_put(&folder->unread[kind], basename(path), folder);
}

static struct vec read_lines(struct folder *folder, enum kind kind, const char *path)
{
    struct vec lines = { 0 };
    struct error err;
    if (keylines_read(path, &lines, &err) < 0)
        refuse_file(folder, kind, path, &err);
    return lines;
}

/* Takes the object. */
static void want(struct folder *folder, enum kind kind, const char *path, void *object)
{
    struct error err;
    const char *name = object_name(object);
    if (name && !catalog_find(&folder->wanted, kind, name)) {
        catalog_put(&folder->wanted, kind, object);
        return;
    }
    error_format(&err, 1, name ? "%s \"%s\" is there twice" : "the %s has no name%s", kinds[kind].noun,
                 text_or(name, ""));
    folder_complain(folder, path, &err);
    object_free(kinds[kind].type, object);
}

/* One wrong parameter must not take the others of its line along. */
static void keep_known_parameters(struct folder *folder, enum kind kind, const char *path, void *object,
                                  const struct keyline *line)
{
    AUTO(strv_free) struct strv all = { 0 };
    AUTO(buf_free) struct buf kept = { 0 };
    struct error err;
    params_split(line->value, &all);
    EACH (char, parameter, &all) {
        if (object_set_line(kind, object, &(struct keyline){ line->key, parameter }, &err) < 0) {
            complain_of_line(folder, path, line, &err);
        } else {
            buf_separate(&kept, ",");
            buf_puts(&kept, parameter);
        }
    }
    if (object_set_line(kind, object, &(struct keyline){ line->key, kept.size ? kept.data : "NONE" }, &err) < 0)
        complain_of_line(folder, path, line, &err);
}

static void read_object(struct folder *folder, enum kind kind, const char *path)
{
    AUTO(keylines_free) struct vec lines = read_lines(folder, kind, path);
    struct error err = { .text = "the file is empty" };
    if (map_get(&folder->unread[kind], basename(path)))
        return;
    if (lines.count == 0 && (kind != KIND_CONFIG || streq(basename(path), GLOBAL))) {
        refuse_file(folder, kind, path, &err);
        return;
    }
    void *object = object_new(kinds[kind].type);
    if (kind == KIND_CONFIG)
        ((struct config_text *)object)->name = host_label(basename(path));
    EACH (struct keyline, line, &lines) {
        if (object_set_line(kind, object, line, &err) == 0)
            continue;
        if (strstr(line->key, "params"))
            keep_known_parameters(folder, kind, path, object, line);
        else
            complain_of_line(folder, path, line, &err);
    }
    want(folder, kind, path, object);
}

static void read_complexes(struct folder *folder, enum kind kind, const char *path)
{
    AUTO(keylines_free) struct vec lines = read_lines(folder, kind, path);
    EACH (struct keyline, line, &lines) {
        struct centry *centry;
        struct error err;
        if (centry_parse(line->key, line->value, &centry, &err) == 0) {
            want(folder, kind, path, centry);
        } else {
            complain_of_line(folder, path, line, &err);
            map_put(&folder->unread[kind], line->key, folder);
        }
    }
}

/* Grid Engine's script also saves qconf's sentence for a list that is empty. */
static void read_members(struct folder *folder, enum kind kind, const char *path)
{
    AUTO(keylines_free) struct vec lines = read_lines(folder, kind, path);
    EACH (struct keyline, line, &lines) {
        if (*line->value && streq(line->key, "no"))
            continue;
        struct member *member = object_new(&member_type);
        free(member->name);
        member->name = kinds[kind].named_by_host ? host_label(line->key) : xstrdup(line->key);
        if (*line->value)
            complain_of_line(folder, path, line, &(struct error){ .text = "each name needs a line of its own" });
        catalog_put(&folder->wanted, kind, member);
    }
}

static void read_quotas(struct folder *folder, enum kind kind, const char *path)
{
    AUTO(fetched_free) struct fetched sets = { .kind = kind };
    struct error err;
    if (quota_sets_read(path, &sets, &err) < 0)
        refuse_file(folder, kind, path, &err);
    else
        EACH (void, set, &sets.objects)
            want(folder, kind, path, object_copy(kinds[kind].type, set));
}

static void read_share_tree(struct folder *folder, enum kind kind, const char *path)
{
    AUTO(share_tree_freep) struct share_tree *tree = object_new(&share_tree_type);
    AUTO(keylines_free) struct vec lines = read_lines(folder, kind, path);
    struct error err;
    if (lines.count == 0 || streq(((struct keyline *)lines.items[0])->key, "no"))
        return;
    if (share_tree_read(path, tree, &err) == 0) {
        want(folder, kind, path, TAKE(tree));
    } else {
        folder_complain(folder, path, &err);
        map_put(&folder->unread[kind], SHARE_TREE_NAME, folder);
    }
}

/* clang-format off */
const struct folder_part folder_parts[] = {
    { KIND_MANAGER,      "managers",         read_members },
    { KIND_OPERATOR,     "operators",        read_members },
    { KIND_ADMIN_HOST,   "admin_hosts",      read_members },
    { KIND_SUBMIT_HOST,  "submit_hosts",     read_members },
    { KIND_COMPLEX,      "centry",           read_complexes },
    { KIND_USERSET,      "usersets/",        read_object },
    { KIND_PROJECT,      "projects/",        read_object },
    { KIND_USER,         "users/",           read_object },
    { KIND_BUDGET,       "budgets/",         read_object },
    { KIND_CALENDAR,     "calendars/",       read_object },
    { KIND_CHECKPOINT,   "ckpt/",            read_object },
    { KIND_PE,           "pe/",              read_object },
    { KIND_JOB_CLASS,    "job_classes/",     read_object },
    { KIND_CONFIG,       "configurations/",  read_object },
    { KIND_HOST,         "execution/",       read_object },
    { KIND_HOSTGROUP,    "hostgroups/",      read_object },
    { KIND_QUOTA,        "resource_quotas/", read_quotas },
    { KIND_QUEUE,        "cqueues/",         read_object },
    { KIND_SCHED_CONFIG, "schedconf",        read_object },
    { KIND_SHARE_TREE,   "sharetree",        read_share_tree },
    { KIND_NONE },
};
/* clang-format on */

static int compare_texts(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

int list_files(const char *directory, struct strv *ret, struct error *err)
{
    AUTO(strv_free) struct strv names = { 0 };
    if (directory_list(AT_FDCWD, directory, &names) < 0)
        return error_errno(err, "error: cannot read \"%s\"", directory);
    if (names.count)
        qsort((void *)names.items, names.count, sizeof *names.items, compare_texts);
    EACH (char, name, &names)
        if (name[strlen(name) - 1] != '~') /* an editor's backup */
            strv_push_owned(ret,
                            xasprintf("%s%s%s", directory, directory[strlen(directory) - 1] == '/' ? "" : "/", name));
    return 0;
}

bool is_directory(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

/* A part may be absent, since git keeps no empty directory. */
static int read_part(struct folder *folder, const struct folder_part *part, struct error *err)
{
    AUTO(freep) char *path = xasprintf("%s/%s", folder->path, part->path);
    AUTO(strv_free) struct strv files = { 0 };
    if (access(path, F_OK) < 0 && errno == ENOENT)
        return 0;
    if (!strchr(part->path, '/')) {
        part->read(folder, part->kind, path);
        return 0;
    }
    if (list_files(path, &files, err) < 0)
        return -EIO;
    EACH (char, file, &files)
        part->read(folder, part->kind, file);
    return 0;
}

static char *read_cluster_id(const struct folder *folder)
{
    AUTO(freep) char *path = xasprintf("%s/cell/bootstrap", folder->path);
    AUTO(keylines_free) struct vec lines = { 0 };
    if (keylines_read(path, &lines, &(struct error){ 0 }) < 0)
        return NULL;
    EACH (struct keyline, line, &lines)
        if (streq(line->key, "cluster_id"))
            return xstrdup(line->value);
    return xstrdup("");
}

int folder_read(struct folder *folder, struct error *err)
{
    AUTO(freep) char *path = xasprintf("%s/version", folder->path);
    AUTO(buf_free) struct buf version = { 0 };
    if (file_read(AT_FDCWD, path, KIB, &version) < 0)
        return error_errno(err, "error: \"%s\" is no complete folder of save_sge_config.sh: %s", folder->path, path);
    folder->is_foreign = !strstr(buf_text(&version), PRODUCT_MARK);
    folder->cluster_id = read_cluster_id(folder);
    for (const struct folder_part *part = folder_parts; part->kind; part++)
        if (read_part(folder, part, err) < 0)
            return -EIO;
    return 0;
}

void folder_free(struct folder *folder)
{
    catalog_free(&folder->wanted);
    for (enum kind kind = 0; kind < KIND_COUNT; kind++)
        map_free(&folder->unread[kind]);
    strv_free(&folder->problems);
    reasons_free(&folder->warnings);
    free(folder->cluster_id);
}
