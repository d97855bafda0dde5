/* qconf: each option is a verb, applied to a kind of object. */
#pragma once

#include "base/text.h"
#include "client/markup.h"
#include "client/session.h"
#include "client/status.h"
#include "model/catalog.h"
#include "model/keyfile.h"
#include "model/sharetree.h"

/* How sizes and times are shown. As usual they are numbers in JSON that is shown, and else as they were written. */
enum value_form { VALUES_AS_USUAL, VALUES_COMPACT, VALUES_NUMERIC };

/* What holds for the whole command line. */
struct settings {
    bool json, dry, forced, strict;
    enum value_form values;
    struct catalog rehearsed; /* under -dry, once a change has been tried: the cluster as it would be */
};

struct call {
    struct session *session;
    struct settings *settings;
    const struct qconf_option *option;
    enum kind kind;
    char *const *arguments; /* up to the next option */
    size_t count;
    struct json_writer *json; /* for what is shown under -fmt json: the list that is open */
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
int fetch_exists(struct session *session, enum kind kind, const char *name, bool *ret, struct error *err);
/* Fills a zeroed catalog. Under -dry it has the changes so far. */
int fetch_catalog(const struct call *call, struct catalog *ret, struct error *err);
/* Gives a new queue those of the usual parallel environments that exist. */
int fill_queue_template(struct session *session, struct queue *queue, struct error *err);
/* The lists among the arguments, from that one on, with host names as the cluster spells them. host_sets.h is for
 * those that stand for several. */
struct strv call_names(const struct call *call, size_t first);

/* send.c: all that changes something leaves through here, or under -dry does not. A refusal sets session->status. */
int send_change(const struct call *call, unsigned type, const void *request, reply_handler *handler, void *context,
                struct error *err);
/* These are for call->kind. */
int put(const struct call *call, enum put_mode mode, const void *object, struct error *err);
int put_quietly(const struct call *call, enum put_mode mode, const void *object, struct error *err);
int remove_object(const struct call *call, const char *name, struct error *err);
/* For session_call(): warnings go to standard error, wherever successes go. */
bool show_warning(unsigned type, void *message, void *context);
/* For session_call(): only failures are printed. */
bool hide_success(unsigned type, void *message, void *context);

/* dry.c */
/* Says what the request would do. Returns -EINVAL for what qmaster would refuse, and -EIO if it cannot tell. */
int rehearse(const struct call *call, unsigned type, const void *request, struct error *err);
void announce_dry(const char *verb, const char *name);
/* Refuses to add what exists, and to change what does not. */
int check_put_mode(const struct catalog *catalog, enum kind kind, enum put_mode mode, const char *name,
                   struct error *err);

/* json.c. `host` is that of a queue instance, or NULL. */
void object_to_json(const struct call *call, const void *object, const char *host);
void share_nodes_to_json(struct json_writer *json, const struct share_tree *tree, uint32_t first, uint32_t end);
/* One entry of a list of names. */
void show_name(const struct call *call, const char *name);

/* json_read.c */
/* By -fmt json, or by its start. */
bool file_is_json(const struct call *call, const char *path);
/* Appends objects of call->kind. */
int objects_from_json(const struct call *call, const char *path, bool complete, struct fetched *ret, struct error *err);

/* numbers.c: under -fmtval numeric, rewrites the object's sizes and times as bytes and seconds. */
void object_apply_value_form(const struct call *call, void *object);

/* quotas.c */
void quota_set_format(const void *object, struct buf *out);
int quota_sets_read(const char *path, struct fetched *ret, struct error *err);

/* text.c: objects of call->kind as files, with the keys of the dialect. */
/* Appends "key=value" for each key that the object has. */
void object_to_pairs(enum kind kind, const void *object, struct strv *out);
void pairs_to_text(const struct call *call, const void *object, struct strv *pairs, struct buf *out);
void object_to_text(const struct call *call, const void *object, struct buf *out);
int object_set_line(enum kind kind, void *object, const struct keyline *line, struct error *err);

struct source {
    const char *path;
    const char *name; /* for the kinds whose file does not say it */
    bool complete;    /* it may leave out no key */
};
/* These append the object. */
int object_from_lines(const struct vec *lines, struct source source, struct fetched *ret, struct error *err);
int object_from_file(const struct call *call, struct source source, struct fetched *ret, struct error *err);
/* Lets the user change the text in $EDITOR, and gives the path of the result. */
int text_edit(const struct buf *text, bool take_unchanged, char **ret_path, struct error *err);
/* Removes that file, unless it was refused and somebody may want it. */
void text_edit_done(const struct session *session, const char *path, int rc);

qconf_verb show_objects, show_all, show_names, show_group_tree, show_group_hosts;                     /* show.c */
qconf_verb edit_object, delete_objects, add_members, change_attribute, change_userset;                /* change.c */
qconf_verb change_from_file, ask_master, shut_down;                                                   /* change.c */
qconf_verb load_files, delete_by_files;                                                               /* batch.c */
qconf_verb export_objects, export_single;                                                             /* export.c */
qconf_verb show_complexes, load_complexes, edit_complexes;                                            /* complexes.c */
qconf_verb show_quotas, load_quotas, edit_quotas;                                                     /* quotas.c */
qconf_verb load_folder;                                                                               /* apply.c */
qconf_verb show_history;                                                                              /* history.c */
qconf_verb import_lines;                                                                              /* import.c */
qconf_verb show_matching, show_detached;                                                              /* search.c */
qconf_verb show_share_tree, show_share_nodes, edit_share_tree, delete_share_tree, change_share_nodes; /* sharetree.c */
