/* Making the cluster's configuration that of a folder. */
#include "client/dialect/dialect.h"
#include "differences.h"
#include "folder.h"
#include "model/implicit.h"
#include "model/job_class.h"
#include "model/names.h"
#include "model/tidy.h"
#include "model/warnings.h"
#include "plan.h"

#include <pwd.h>

#define SPOOL_KEY "execd_spool_dir"
#define DRIFT_STATUS 3

/* The other Grid Engine's execution daemons may still be using theirs, and its files mean nothing to ours. */
static void keep_spool_directories(struct folder *folder, const struct catalog *model)
{
    MAP_EACH (struct config_text, wanted, &folder->wanted.objects[KIND_CONFIG]) {
        const struct config_text *own = catalog_find(model, KIND_CONFIG, wanted->name);
        const char *theirs = pairs_get(&wanted->entries, SPOOL_KEY),
                   *ours = own ? pairs_get(&own->entries, SPOOL_KEY) : NULL;
        if (theirs && !streq(theirs, ours))
            printf("leave the " SPOOL_KEY " %s of \"%s\" to the old cluster\n", theirs, wanted->name);
        if (ours)
            pairs_set(&wanted->entries, SPOOL_KEY, ours);
        else
            pairs_remove(&wanted->entries, SPOOL_KEY);
    }
}

/* What a cluster makes by itself, or cannot do without. */
static bool always_stays(const struct cell *cell, enum kind kind, const void *object)
{
    const char *name = object_name(object);
    AUTO(freep) char *master = NULL;
    switch (kind) {
    case KIND_COMPLEX:
        return centry_is_builtin(name) || object_is_implicit(kind, object);
    case KIND_JOB_CLASS:
        return streq(name, JOB_CLASS_TEMPLATE);
    case KIND_USER:
        return ((const struct user *)object)->delete_time != 0;
    case KIND_MANAGER:
        return streq(name, "root") || streq(name, cell->admin_user);
    case KIND_ADMIN_HOST: {
        AUTO(freep) char *label =
            cell_master_host(cell, &master, &(struct error){ 0 }) == 0 ? host_label(master) : NULL;
        return streq(name, label) || streq(name, cell->host);
    }
    case KIND_USERSET:
        return streq(name, DEFAULT_DEPARTMENT);
    default:
        return kind == KIND_SCHED_CONFIG || ((kind == KIND_HOST || kind == KIND_CONFIG) && streq(name, GLOBAL));
    }
}

static void list_differences(const struct call *call, struct folder *folder, struct plan *plan)
{
    for (const struct folder_part *part = folder_parts; part->kind; part++) {
        enum kind kind = part->kind;
        MAP_EACH (void, wanted, &folder->wanted.objects[kind]) {
            object_tidy(&plan->model, kind, wanted);
            const void *own = catalog_find(&plan->model, kind, object_name(wanted));
            if (!object_is_implicit(kind, wanted) &&
                (!own || object_is_implicit(kind, own) || !object_equal(kinds[kind].type, own, wanted))) {
                steps_add(&plan->waiting, kind, wanted, false);
                object_warnings(kind, own, wanted, &folder->warnings);
            }
        }
    }
    for (enum kind kind = KIND_NONE + 1; call->option->variant && kind < KIND_COUNT; kind++) {
        MAP_EACH (const void, own, &plan->model.objects[kind])
            if (!catalog_find(&folder->wanted, kind, object_name(own)) &&
                !map_get(&folder->unread[kind], object_name(own)) && !always_stays(&call->session->cell, kind, own))
                steps_add(&plan->waiting, kind, own, true);
    }
}

static bool is_caller(const char *user)
{
    const struct passwd *entry = getpwnam(user);
    return entry && entry->pw_uid == geteuid();
}

static void make_plan(const struct call *call, struct folder *folder, struct plan *plan)
{
    if (folder->is_foreign)
        keep_spool_directories(folder, &plan->model);
    if (folder->is_foreign || (folder->cluster_id && !streq(folder->cluster_id, call->session->cell.cluster_id)))
        folder_avoid_old_gids(folder, &plan->model, call->option->variant);
    list_differences(call, folder, plan);
    plan_order(plan);
    for (uint32_t i = 0; i < plan->steps.count; i++) { /* the caller needs its rights until the end */
        struct step *step = plan->steps.items[i];
        if (step->removes && step->kind == KIND_MANAGER && is_caller(object_name(step->object))) {
            vec_remove_at(&plan->steps, i);
            vec_push(&plan->steps, step);
            break;
        }
    }
    EACH (struct step, step, &plan->waiting) {
        AUTO(freep) char *place =
            xasprintf("%s %s \"%s\"", step->verb, kinds[step->kind].noun, object_name(step->object));
        struct error err;
        plan_check_step(plan, step, &err);
        folder_complain(folder, place, &err);
    }
}

/* qmaster adds hosts and users by itself, so only it knows whether this is an addition. */
static int take_step(struct session *session, const struct step *step, struct error *err)
{
    AUTO(fetched_free) struct fetched found = { 0 };
    AUTO(object_request_clear) struct object_request request = { .kind = step->kind,
                                                                 .name = xstrdup(object_name(step->object)) };
    if (step->removes)
        return session_call(session, MSG_OBJECT_REMOVE, &request, hide_success, NULL, err);
    if (fetch(session, step->kind, request.name, &found, err) < 0)
        return -EIO;
    request.mode = found.objects.count ? PUT_MODIFY : PUT_ADD;
    object_pack(kinds[step->kind].type, step->object, &request.data);
    return session_call(session, MSG_OBJECT_PUT, &request, hide_success, NULL, err);
}

/* Says whether it is more than a change of spelling. `present` is the cluster as it is. */
static bool show_step(const struct call *call, const struct catalog *present, const struct step *step)
{
    AUTO(differences_free) struct vec differences = { 0 };
    const char *name = object_name(step->object);
    const void *old = step->removes ? NULL : catalog_find(present, step->kind, name);
    bool compares = old && !object_is_implicit(step->kind, old);
    if (compares)
        real_differences(present, step->kind, old, step->object, &differences);
    if (compares && (step->is_interim || differences.count == 0))
        return false;
    printf("%swould %s %s \"%s\"\n", call->settings->dry ? "[dry-run] " : "", step->verb, kinds[step->kind].noun, name);
    show_differences(&differences);
    return true;
}

static int show_steps(const struct call *call, const struct plan *plan, bool *ret_any, struct error *err)
{
    AUTO(catalog_free) struct catalog present = { 0 };
    if (fetch_catalog(call, &present, err) < 0)
        return -EIO;
    EACH (struct step, step, &plan->steps)
        *ret_any |= show_step(call, &present, step);
    return 0;
}

static int take_steps(struct session *session, const struct plan *plan, struct error *err)
{
    EACH (struct step, step, &plan->steps) {
        printf("%s %s \"%s\"\n", step->verb, kinds[step->kind].noun, object_name(step->object));
        fflush(stdout);
        if (take_step(session, step, err) < 0)
            return -EIO;
        if (session->status)
            return error_set(err, -EIO, "error: qmaster refused this step; those before it are done");
    }
    return 0;
}

int load_folder(const struct call *call, struct error *err)
{
    AUTO(folder_free) struct folder folder = { .path = call->arguments[0] };
    AUTO(plan_free) struct plan plan = { 0 };
    const char *mode = call->count > 1 ? call->arguments[1] : NULL;
    bool checks = streq(mode, "check") || streq(mode, "drift"), forced = streq(mode, "force"), differs = false;
    if (call->count > 2 || (mode && !checks && !forced))
        return error_set(err, -EINVAL, "error: only one word may follow the folder: check, drift or force");
    checks |= call->settings->dry;
    if (folder_read(&folder, err) < 0 || fetch_catalog(call, &plan.model, err) < 0)
        return -EIO;
    if (call->option->variant && !catalog_find(&folder.wanted, KIND_CONFIG, GLOBAL))
        return error_set(err, -ENOENT, "error: \"%s\" has no configurations/global; only a whole folder can delete",
                         folder.path);
    make_plan(call, &folder, &plan);
    EACH (struct reason, warning, &folder.warnings) {
        AUTO(freep) char *words = dialect_words(warning);
        puts(words);
    }
    EACH (char, problem, &folder.problems)
        printf("cannot carry over: %s\n", problem);
    if (folder.problems.count && !checks && !forced)
        return error_set(err, -EINVAL, "error: nothing was changed; mend the files, or use force to load the rest");
    if (!checks)
        return take_steps(call->session, &plan, err);
    if (show_steps(call, &plan, &differs, err) < 0)
        return -EIO;
    call->session->status = folder.problems.count ? 1 : differs && streq(mode, "drift") ? DRIFT_STATUS : 0;
    return 0;
}
