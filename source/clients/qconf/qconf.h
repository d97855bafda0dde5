/* qconf: each option is a verb, applied to a kind of object. */
#pragma once

#include "base/text.h"
#include "client/markup.h"
#include "client/session.h"
#include "client/status.h"
#include "model/catalog.h"
#include "model/keyfile.h"

struct call {
    struct session *session;
    const struct qconf_option *option;
    enum kind kind;
    char *const *arguments; /* up to the next option */
    size_t count;
    struct json_writer *json; /* under -fmt json: the list that is open */
};

typedef int qconf_verb(const struct call *call, struct error *err);

struct qconf_option {
    const char *name;
    const char *arguments; /* a placeholder for each; in brackets if optional; "..." for any more */
    qconf_verb *verb;
    enum kind kind;
    unsigned variant; /* an enum put_mode or enum edit_verb, or a flag of the verb's own */
    const char *help;
};

/* The objects of one answer. */
struct fetched {
    enum kind kind;
    struct vec objects;
    struct strv hosts; /* for queue instances: the host of each */
};

/* objects.c */
void fetched_free(struct fetched *fetched);
/* NULL gets all. */
int fetch(struct session *session, enum kind kind, const char *name, struct fetched *ret, struct error *err);
/* Fails, in Grid Engine's words for the kind, if there is no such object. */
int fetch_existing(struct session *session, enum kind kind, const char *name, struct fetched *ret, struct error *err);
int put(struct session *session, enum kind kind, enum put_mode mode, const void *object, struct error *err);
/* For session_call(): warnings go to standard error, wherever successes go. */
bool show_warning(unsigned type, void *message, void *context);
/* For session_call(): only failures are printed. */
bool hide_success(unsigned type, void *message, void *context);
int remove_object(struct session *session, enum kind kind, const char *name, struct error *err);
/* Gives a new queue those of the usual parallel environments that exist. */
int fill_queue_template(struct session *session, struct queue *queue, struct error *err);
/* The lists among the arguments, from that one on, with host names as the cluster spells them. */
struct strv call_names(const struct call *call, size_t first);

/* json.c. `host` is that of a queue instance, or NULL. */
void object_to_json(struct json_writer *json, enum kind kind, const void *object, const char *host);
/* One entry of a list of names. */
void show_name(const struct call *call, const char *name);
void quota_set_format(const void *object, struct buf *out);

/* quotas.c */
int quota_sets_read(const char *path, struct fetched *ret, struct error *err);

/* text.c: objects as files. */
void object_to_text(enum kind kind, const void *object, struct buf *out);
int object_set_line(enum kind kind, void *object, const struct keyline *line, struct error *err);
/* `name` is for the kinds whose file does not say it. A file that must be `complete` may leave out no key. */
int object_from_file(enum kind kind, const char *path, const char *name, bool complete, void **ret, struct error *err);
/* Lets the user change the text in $EDITOR, and gives the path of the result. */
int text_edit(const struct buf *text, bool take_unchanged, char **ret_path, struct error *err);
/* Removes that file, unless it was refused and somebody may want it. */
void text_edit_done(const struct session *session, const char *path, int rc);

qconf_verb show_objects, show_names, show_group_tree, show_group_hosts; /* show.c */
qconf_verb load_file, edit_object, delete_objects, add_members, change_attribute, change_userset,
    shut_down;                                             /* change.c */
qconf_verb show_complexes, load_complexes, edit_complexes; /* complexes.c */
qconf_verb change_from_file, ask_master;                   /* change.c */
qconf_verb show_quotas, load_quotas, edit_quotas;          /* quotas.c */
qconf_verb load_folder;                                    /* apply.c */
qconf_verb import_lines;                                   /* import.c */
qconf_verb show_matching, show_detached;                   /* search.c */
qconf_verb show_share_tree, show_share_nodes, load_share_tree, edit_share_tree, delete_share_tree,
    change_share_nodes; /* sharetree.c */
