/* qconf -A, -M and -D, with a file or with a directory of files. */
#include "dialects.h"
#include "folder.h"
#include "model/tidy.h"
#include "plan.h"

struct batch {
    const struct call *call;
    bool removes;
    struct fetched wanted;
    struct map refused; /* by name */
    unsigned done, failed;
};

static void batch_free(struct batch *batch)
{
    map_free(&batch->refused);
    fetched_free(&batch->wanted);
}

/* Appends what the file has: a file of quota sets, and one in JSON, may have several. */
static int read_file(const struct batch *batch, const char *path, struct fetched *ret, struct error *err)
{
    const struct call *call = batch->call;
    bool complete = !batch->removes && call->option->variant == PUT_MODIFY;
    if (file_is_json(call, path))
        return objects_from_json(call, path, complete, ret, err);
    if (call->kind == KIND_SHARE_TREE) {
        vec_push(&ret->objects, object_new(&share_tree_type));
        return share_tree_read(path, ret->objects.items[0], err);
    }
    if (call->kind != KIND_QUOTA)
        return object_from_file(call, (struct source){ path, basename(path), complete }, ret, err);
    if (quota_sets_read(path, ret, err) < 0)
        return -EINVAL;
    return ret->objects.count ? 0 : error_set(err, -EINVAL, "error: \"%s\" is empty", path);
}

static void fail(struct batch *batch, const char *place, struct error *err)
{
    dialect_reword(batch->call->session, err->text);
    fflush(stdout);
    fprintf(stderr, "%s: %s\n", place, err->text);
    batch->failed++;
}

static void read_directory_entry(struct batch *batch, const char *path)
{
    AUTO(fetched_free) struct fetched found = { .kind = batch->call->kind };
    struct error err;
    if (read_file(batch, path, &found, &err) < 0) {
        fail(batch, path, &err);
        return;
    }
    EACH (void, object, &found.objects)
        vec_push(&batch->wanted.objects, object);
    vec_truncate(&found.objects, 0);
}

static const char *label_of(const void *object)
{
    return text_or(object_name(object), "NONE");
}

static void refuse(struct batch *batch, const void *object, struct error *err)
{
    if (!map_put(&batch->refused, label_of(object), batch))
        fail(batch, label_of(object), err);
}

static void refuse_repeats(struct batch *batch)
{
    AUTO(map_free) struct map seen = { 0 };
    EACH (void, object, &batch->wanted.objects)
        if (map_put(&seen, label_of(object), object))
            refuse(batch, object, &(struct error){ .text = "error: it is there twice" });
}

static int add_step(struct batch *batch, struct plan *plan, void *object, struct error *err)
{
    const struct call *call = batch->call;
    bool upserts = manners_of(call->session)->upserts;
    const void *own = catalog_find(&plan->model, call->kind, object_name(object));
    if (map_get(&batch->refused, label_of(object)))
        return 0;
    if (batch->removes && upserts && object_name(object) && !own) {
        map_put(&batch->refused, label_of(object), batch);
        return remove_object(call, object_name(object), err); /* which says so */
    }
    object_tidy(&plan->model, call->kind, object);
    if (!object_name(object))
        refuse(batch, object, &(struct error){ .text = "error: it has no name" });
    else if (!batch->removes && !upserts &&
             check_put_mode(&plan->model, call->kind, call->option->variant, object_name(object), err) < 0)
        refuse(batch, object, err);
    else
        steps_add(&plan->waiting, call->kind, batch->removes && own ? own : object, batch->removes);
    return 0;
}

/* A plan with a refusal is made again without that object, so that no interim step is left standing. */
static int make_plan(struct batch *batch, struct plan *plan, struct error *err)
{
    do {
        plan_free(plan);
        *plan = (struct plan){ 0 };
        if (fetch_catalog(batch->call, &plan->model, err) < 0)
            return -EIO;
        EACH (void, object, &batch->wanted.objects)
            if (add_step(batch, plan, object, err) < 0)
                return -EIO;
        plan_order(plan);
        EACH (struct step, step, &plan->waiting) {
            plan_check_step(plan, step, err);
            refuse(batch, step->object, err);
        }
    } while (plan->waiting.count);
    return 0;
}

static int take_step(const struct call *call, const struct step *step, struct error *err)
{
    bool adds = streq(step->verb, "add");
    if (step->removes)
        return remove_object(call, object_name(step->object), err);
    return (step->is_interim ? put_quietly : put)(call, adds ? PUT_ADD : PUT_MODIFY, step->object, err);
}

static int carry_out(struct batch *batch, const struct plan *plan, struct error *err)
{
    struct session *session = batch->call->session;
    int status = session->status;
    EACH (struct step, step, &plan->steps) {
        session->status = 0;
        int rc = take_step(batch->call, step, err);
        if (rc == -EINVAL)
            fail(batch, object_name(step->object), err);
        else if (rc < 0)
            return rc;
        else if (!step->is_interim)
            ++*(session->status ? &batch->failed : &batch->done);
    }
    session->status = status;
    return 0;
}

static int confirm(const struct batch *batch, const char *path, struct error *err)
{
    const struct settings *settings = batch->call->settings;
    char answer[16] = "";
    if (!batch->removes || settings->forced || settings->dry || !is_directory(path) || !batch->wanted.objects.count)
        return 0;
    fprintf(stderr, "Delete the %u object(s) that the files in \"%s\" name? (y/n)%s", batch->wanted.objects.count, path,
            isatty(STDIN_FILENO) ? " " : "\n");
    if (fgets(answer, sizeof answer, stdin) &&
        (strcaseeq(text_trim(answer), "y") || strcaseeq(text_trim(answer), "yes")))
        return 0;
    return error_set(err, -ECANCELED, "error: nothing was deleted; -f deletes without asking");
}

static int run_batch(struct batch *batch, const char *path, struct error *err)
{
    const struct call *call = batch->call;
    AUTO(plan_free) struct plan plan = { 0 };
    refuse_repeats(batch);
    if (make_plan(batch, &plan, err) < 0)
        return -EIO;
    if (batch->failed && call->settings->strict)
        fputs("error: under -strict nothing was changed\n", stderr);
    else if (confirm(batch, path, err) < 0 || carry_out(batch, &plan, err) < 0)
        return -EIO;
    printf("%s%u object(s) %s, %u failed\n", call->settings->dry ? "[dry-run] " : "", batch->done,
           batch->removes ? "deleted" : "loaded", batch->failed);
    call->session->status = batch->failed ? 1 : call->session->status;
    return 0;
}

static int handle_paths(const struct call *call, const struct strv *paths, bool removes, struct error *err)
{
    AUTO(batch_free) struct batch batch = { call, removes, { .kind = call->kind } };
    AUTO(strv_free) struct strv files = { 0 };
    const char *path = paths->items[0];
    if (paths->count > 1 || is_directory(path)) {
        EACH (char, given, paths)
            if (!is_directory(given))
                strv_push(&files, given);
            else if (list_files(path = given, &files, err) < 0)
                return -EIO;
        EACH (char, file, &files)
            read_directory_entry(&batch, file);
        return run_batch(&batch, path, err);
    }
    if (read_file(&batch, path, &batch.wanted, err) < 0)
        return -EINVAL;
    const void *object = batch.wanted.objects.count == 1 ? batch.wanted.objects.items[0] : NULL;
    if (!object)
        return run_batch(&batch, path, err);
    return removes ? remove_object(call, label_of(object), err) : put(call, call->option->variant, object, err);
}

/* Only configurations take several paths. Each is a matter of its own, unless -strict ties them together. */
static int handle_arguments(const struct call *call, bool removes, struct error *err)
{
    AUTO(strv_free) struct strv paths = { 0 };
    for (size_t i = 0; i < call->count; i++)
        strv_split(&paths, call->arguments[i], call->kind == KIND_CONFIG ? "," : "");
    if (paths.count == 0)
        return error_set(err, -EINVAL, "error: qconf %s needs a file, not \"%s\"", call->option->name,
                         call->arguments[0]);
    if (call->settings->strict)
        return handle_paths(call, &paths, removes, err);
    EACH (char, path, &paths)
        if (handle_paths(call, &(struct strv){ (char *[]){ path, NULL }, 1 }, removes, err) < 0)
            return -EINVAL;
    return 0;
}

int load_files(const struct call *call, struct error *err)
{
    if (call->kind == KIND_QUOTA && !is_directory(call->arguments[0]))
        return load_quotas(call, err);
    if (call->kind == KIND_QUOTA && call->count > 1)
        return error_set(err, -EINVAL, "error: no name may follow the directory \"%s\"", call->arguments[0]);
    return handle_arguments(call, false, err);
}

int delete_by_files(const struct call *call, struct error *err)
{
    return handle_arguments(call, true, err);
}
