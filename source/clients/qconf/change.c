/* qconf's options that change something. qmaster decides who may. */
#include "dialects.h"
#include "host_sets.h"
#include "hosts.h"
#include "model/job_class.h"
#include "model/keyfile.h"
#include "model/names.h"
#include "qconf.h"

static int put_edited(const struct call *call, enum put_mode mode, const char *path, const char *name,
                      struct error *err)
{
    AUTO(fetched_free) struct fetched edited = { .kind = call->kind };
    if (object_from_file(call, (struct source){ path, name, mode == PUT_MODIFY }, &edited, err) < 0)
        return -EINVAL;
    return put(call, mode, edited.objects.items[0], err);
}

/* What the editor starts from for a new object. */
static int fetch_template(const struct call *call, const char *name, struct fetched *ret, struct error *err)
{
    if (call->kind == KIND_JOB_CLASS && fetch(call->session, call->kind, JOB_CLASS_TEMPLATE, ret, err) < 0)
        return -EIO;
    if (ret->objects.count == 0)
        vec_push(&ret->objects, object_new(kinds[call->kind].type));
    if (call->kind == KIND_QUEUE && fill_queue_template(call->session, ret->objects.items[0], err) < 0)
        return -EIO;
    if (name)
        text_replace(ret->objects.items[0], name);
    return 0;
}

int edit_object(const struct call *call, struct error *err)
{
    AUTO(strv_free) struct strv names = call_names(call, 0);
    AUTO(fetched_free) struct fetched found = { .kind = call->kind };
    AUTO(buf_free) struct buf text = { 0 };
    AUTO(freep) char *path = NULL;
    bool adding = call->option->variant == PUT_ADD;
    if (kinds[call->kind].named_by_host && names.count == 1) {
        if (host_sets_expand(&names, err) < 0)
            return -EINVAL;
        if (names.count > 1)
            return error_set(err, -EINVAL, "error: qconf %s edits one host at a time, and \"%s\" names %u",
                             call->option->name, call->arguments[0], names.count);
    }
    const char *name = names.count                 ? names.items[0]
                       : call->kind == KIND_CONFIG ? GLOBAL
                       : adding                    ? NULL
                                                   : SCHED_CONFIG_NAME;
    bool upserts = manners_of(call->session)->upserts,
         may_be_new = upserts || call->kind == KIND_CONFIG || call->kind == KIND_USERSET;
    if (name && (!adding || upserts) &&
        (may_be_new || call->kind == KIND_QUEUE ? fetch : fetch_existing)(call->session, call->kind, name, &found,
                                                                          err) < 0)
        return -ENOENT;
    if (!adding && !may_be_new && found.objects.count == 0)
        return error_set(err, -ENOENT, "Cluster queue entry \"%s\" does not exist", name);
    enum put_mode mode = found.objects.count || call->kind == KIND_CONFIG ? call->option->variant : PUT_ADD;
    if (found.objects.count > 1 || found.hosts.count)
        return error_set(err, -EINVAL, "error: \"%s\" is not the name of one cluster queue", name);
    if (found.objects.count == 0 && fetch_template(call, name, &found, err) < 0)
        return -EIO;
    object_to_text(call, found.objects.items[0], &text);
    if (call->kind == KIND_CONFIG) /* an editor such as sed needs a line to start from */
        buf_putc(&text, '\n');
    if (text_edit(&text, adding, &path, err) < 0)
        return -ECANCELED;
    int rc = put_edited(call, mode, path, name, err);
    text_edit_done(call->session, path, rc);
    return rc;
}

int delete_objects(const struct call *call, struct error *err)
{
    AUTO(strv_free) struct strv names = call_names(call, 0);
    if (call->kind != KIND_QUEUE && host_sets_select(call->kind, &names, err) < 0)
        return -EIO;
    EACH (char, name, &names)
        if (remove_object(call, name, err) < 0)
            return -EIO;
    return 0;
}

int add_members(const struct call *call, struct error *err)
{
    AUTO(strv_free) struct strv names = call_names(call, 0);
    if (kinds[call->kind].named_by_host && host_sets_expand(&names, err) < 0)
        return -EINVAL;
    EACH (char, given, &names) {
        AUTO(freep) char *name = kinds[call->kind].named_by_host ? host_label(given) : xstrdup(given);
        AUTO(fetched_free) struct fetched found = { 0 };
        if (call->kind == KIND_ADMIN_HOST && fetch(call->session, call->kind, name, &found, err) < 0)
            return -EIO;
        if (found.objects.count) /* no failure in Grid Engine, and installers rely on that */
            fprintf(stderr, "adminhost \"%s\" already exists\n", name);
        else if (put(call, PUT_ADD, &(struct member){ .name = name }, err) < 0)
            return -EIO;
    }
    return 0;
}

/* There is a line of values for each line of attributes. */
static int respell_values(const struct edit *edit, const char *values, struct buf *out, struct error *err)
{
    AUTO(freep) char *own_attributes = xstrdup(edit->attribute), *own_values = xstrdup(values);
    for (char *attributes = own_attributes, *rest = own_values, *line; (line = strsep(&rest, "\n"));) {
        const char *attribute = text_or(strsep(&attributes, "\n"), "");
        AUTO(freep) char *value = xstrdup(line);
        if (host_sets_in_value(edit->kind, attribute, &value, err) < 0)
            return -EINVAL;
        AUTO(freep) char *respelt = hosts_in_edit_value(edit->kind, attribute, value);
        buf_printf(out, "%s%s", respelt, rest ? "\n" : "");
    }
    return 0;
}

static int send_edit(const struct call *call, const char *attribute, const char *value, size_t first_name,
                     struct error *err)
{
    struct edit edit = { .verb = call->option->variant, .attribute = (char *)attribute };
    AUTO(strv_free) struct strv names = call_names(call, first_name);
    while (edit.kind < KIND_COUNT && !streq(edit_kind_word(edit.kind), call->arguments[0]))
        edit.kind++;
    if (edit.kind == KIND_COUNT)
        return error_set(err, -EINVAL, "Modification of object \"%s\" not supported", call->arguments[0]);
    AUTO(buf_free) struct buf respelt = { 0 };
    if (respell_values(&edit, value, &respelt, err) < 0 || host_sets_select(edit.kind, &names, err) < 0)
        return -EINVAL;
    edit.value = value ? (char *)buf_text(&respelt) : NULL;
    EACH (char, given, &names) {
        AUTO(freep) char *name = hosts_in_edit_name(edit.kind, given);
        edit.name = name;
        if (send_change(call, MSG_OBJECT_EDIT, &edit, show_warning, NULL, err) < 0)
            return -EIO;
    }
    return 0;
}

int change_attribute(const struct call *call, struct error *err)
{
    bool purging = call->option->variant == EDIT_PURGE;
    return send_edit(call, call->arguments[1], purging ? NULL : call->arguments[2], purging ? 2 : 3, err);
}

/* The lines go as one edit, so that all of them count or none. */
int change_from_file(const struct call *call, struct error *err)
{
    AUTO(keylines_free) struct vec lines = { 0 };
    AUTO(buf_free) struct buf attributes = { 0 }, values = { 0 };
    if (keylines_read(call->arguments[1], &lines, err) < 0)
        return -EIO;
    if (lines.count == 0)
        return error_set(err, -EINVAL, "error: \"%s\" is empty", call->arguments[1]);
    EACH (struct keyline, line, &lines) {
        buf_printf(&attributes, "%s%s", attributes.size ? "\n" : "", line->key);
        buf_printf(&values, "%s%s", line == lines.items[0] ? "" : "\n", line->value);
    }
    return send_edit(call, attributes.data, buf_text(&values), 2, err);
}

/* The variant is the verb. */
/* Grid Engine says on standard error that this list is empty, and exits with 0. */
static bool divert_empty_list(unsigned type, void *message, UNUSED void *context)
{
    const struct note *note = message;
    if (type != MSG_NOTE || note->reason.code != REPLY_NO_CLIENTS)
        return false;
    fprintf(stderr, "%s\n", note->text);
    return true;
}

int ask_master(const struct call *call, struct error *err)
{
    AUTO(action_clear) struct action action = { .verb = call->option->variant, .targets = call_names(call, 0) };
    if (action.verb == VERB_CLEAN_QUEUE)
        hosts_in_queues(&action.targets);
    if (text_after(call->option->name, "-s")) /* it only shows */
        return session_call(call->session, MSG_ADMIN, &action, divert_empty_list, NULL, err);
    return send_change(call, MSG_ADMIN, &action, divert_empty_list, NULL, err);
}

/* Keeps a failure, and drops qmaster's word of success: -au and -du have their own. */
static bool keep_failure(unsigned type, void *message, void *err)
{
    const struct note *note = message;
    if (type == MSG_NOTE && note->status)
        error_format(err, 1, "%s", note->text);
    return true;
}

/* Returns those whom the verb would change, and words what becomes of each user. */
static struct strv plan_memberships(const struct userset *userset, bool adding, const struct strv *users,
                                    struct buf *report)
{
    AUTO(map_free) struct map members = { 0 };
    struct strv changing = { 0 };
    EACH (char, entry, &userset->entries)
        map_put(&members, entry, entry);
    EACH (char, user, users) {
        bool changes = adding ? !map_put(&members, user, user) : map_remove(&members, user) != NULL;
        if (changes)
            strv_push(&changing, user);
        buf_printf(report, "%s\"%s\" %s access list \"%s\"\n",
                   changes ? (adding ? "added " : "deleted user ") : (adding ? "" : "user "), user,
                   changes ? (adding ? "to" : "from") : (adding ? "is already in" : "is not in"), userset->name);
    }
    return changing;
}

/* All in one request. After a failure nothing has changed, and nothing is printed. */
static int change_memberships(const struct call *call, const struct strv *users, char *set, struct error *err)
{
    AUTO(fetched_free) struct fetched found = { 0 };
    AUTO(userset_freep) struct userset *fresh = object_new(&userset_type);
    AUTO(object_request_clear) struct object_request creation = { .kind = KIND_USERSET, .mode = PUT_ADD };
    AUTO(buf_free) struct buf report = { 0 }, list = { 0 };
    bool adding = call->option->variant == EDIT_ADD;
    if ((adding ? fetch : fetch_existing)(call->session, KIND_USERSET, set, &found, err) < 0)
        return -ENOENT;
    text_replace(&fresh->name, set);
    fresh->entries = plan_memberships(found.objects.count ? found.objects.items[0] : fresh, adding, users, &report);
    strv_join(&fresh->entries, ",", &list);
    object_pack(&userset_type, fresh, &creation.data);
    struct edit edit = { KIND_USERSET, call->option->variant, set, "entries", list.data };
    *err->text = '\0';
    int rc = fresh->entries.count == 0 ? 0
             : found.objects.count     ? send_change(call, MSG_OBJECT_EDIT, &edit, keep_failure, err, err)
                                       : send_change(call, MSG_OBJECT_PUT, &creation, keep_failure, err, err);
    if (rc < 0 || *err->text)
        return -EIO;
    if (!call->settings->dry || fresh->entries.count == 0)
        fputs(buf_text(&report), stderr);
    if (fresh->entries.count < users->count)
        call->session->status = 1;
    return 0;
}

int change_userset(const struct call *call, struct error *err)
{
    AUTO(strv_free) struct strv users = { 0 }, sets = call_names(call, 1);
    strv_split(&users, call->arguments[0], LIST_SEPARATORS);
    EACH (char, set, &sets) {
        if (users.count > 1 && change_memberships(call, &users, set, err) == 0)
            continue;
        EACH (char, user, &users) { /* one who is refused does not keep the others out */
            if (change_memberships(call, &(struct strv){ (char *[]){ user, NULL }, 1 }, set, err) < 0) {
                fprintf(stderr, "%s\n", err->text);
                call->session->status = 1;
            }
        }
    }
    return 0;
}

int shut_down(const struct call *call, struct error *err)
{
    AUTO(shutdown_request_clear) struct shutdown_request request = { .master = call->kind == KIND_NONE,
                                                                     .kill_jobs = call->option->variant,
                                                                     .hosts = call_names(call, 0) };
    if (host_sets_select(call->kind, &request.hosts, err) < 0)
        return -EIO;
    return send_change(call, MSG_SHUTDOWN, &request, NULL, NULL, err);
}
