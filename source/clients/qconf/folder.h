/* A whole configuration as a folder of qconf's files, laid out as Grid Engine's save_sge_config.sh does. */
#pragma once

#include "qconf.h"

struct folder {
    const char *path;
    struct catalog wanted;
    struct map unread[KIND_COUNT]; /* the names of files that were refused whole */
    struct strv problems;          /* what is not in `wanted`, and why */
    struct vec warnings;           /* of struct reason */
    bool is_foreign;               /* saved from another Grid Engine */
    char *cluster_id;              /* "" for a cluster that has none; NULL if the folder has no history */
};

/* Each after those that it can refer to, but for its own kind. It ends with KIND_NONE. */
extern const struct folder_part {
    enum kind kind;
    const char *path; /* ends with a slash if there is a file for each object */
    void (*read)(struct folder *folder, enum kind kind, const char *path);
} folder_parts[];

/* Fails only if this is no such folder. A setting that is refused becomes a problem, and keeps its default. */
int folder_read(struct folder *folder, struct error *err);
void folder_free(struct folder *folder);
/* Adds a problem: `place`, and the error's text. */
void folder_complain(struct folder *folder, const char *place, const struct error *err);

/* Appends the paths in a directory, in order, but for hidden files and backups. */
int list_files(const char *directory, struct strv *ret, struct error *err);
bool is_directory(const char *path);

/* In gids.c. Gives each configuration a gid_range that the folder's cluster does not use. */
void folder_avoid_old_gids(struct folder *folder, const struct catalog *present, bool deleting);
