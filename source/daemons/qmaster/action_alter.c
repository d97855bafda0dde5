/* qalter. A job takes all of a change, or none of it. */
#include "actions.h"
#include "base/number.h"
#include "base/pattern.h"
#include "depend.h"
#include "submit.h"

#define ONLY_FOR_JOBS 4

/* What an option changes. The order is that of the messages. */
struct change {
    const char *key; /* as a JSV calls it, and jsv_allowed_mod */
    const char *field, *second_field;
    const char *noun;
};

/* clang-format off */
static const struct change changes[] = {
    { "p",           "priority" },
    { "js",          "share" },
    { "ot",          "override_tickets" },
    { "ar",          "reservation" },
    { "dl",          "deadline_usec",    NULL, "deadline time" },
    { "a",           "start_after_usec", NULL, "start time" },
    { "A",           "account",          NULL, "account" },
    { "cwd",         "directory",        "path_aliases", "working directory" },
    { "ckpt",        "checkpoint",       NULL, "checkpointing environment" },
    { "c",           "checkpoint_occasions", "checkpoint_seconds", "checkpointing attribute" },
    { "e",           "stderr_paths",     NULL, "stderr path list" },
    { "i",           "stdin_paths",      NULL, "stdin path list" },
    { "R",           "reserve",          NULL, "reservation behaviour" },
    { "j",           "merge",            NULL, "output merge behaviour" },
    { "l_hard",      "hard",             NULL, "hard resource list" },
    { "l_soft",      "soft",             NULL, "soft resource list" },
    { "m",           "mail_events",      NULL, "mail options" },
    { "M",           "mail_list",        NULL, "mail list" },
    { "N",           "name",             NULL, "job name" },
    { "hold_jid",    "after_jobs" },
    { "hold_jid_ad", "after_tasks" },
    { "hold_jid_ok", "after_success" },
    { "notify",      "notify",           NULL, "notify behaviour" },
    { "o",           "stdout_paths",     NULL, "stdout path list" },
    { "P",           "project",          NULL, "project" },
    { "pe_name",     "pe",               NULL, "parallel environment" },
    { "pe_min",      "slot_range",       NULL, "slot range" },
    { "q_hard",      "hard_queues",      NULL, "hard queue list" },
    { "q_soft",      "soft_queues",      NULL, "soft queue list" },
    { "masterq",     "master_queues",    NULL, "master hard queue list" },
    { "r",           "rerun",            NULL, "restart behaviour" },
    { "S",           "shells",           NULL, "shell list" },
    { "v",           "variables",        NULL, "environment" },
    { "CMDARGS",     "arguments",        NULL, "script arguments" },
    { "ac",          NULL,               NULL, "context" },
    { "binding",     "binding",          NULL, "binding" },
    { "tc",          "task_concurrency", NULL, "task concurrency" },
};
/* clang-format on */

static bool has(const struct action *action, const char *key)
{
    return strv_contains(&action->changes, key);
}

static void copy_field(const char *name, struct job_spec *to, const struct job_spec *from)
{
    const struct field *field = object_field(&job_spec_type, name);
    bool of_request = !field;
    struct object_type one = { .size = of_request ? sizeof to->request : sizeof *to,
                               .fields = of_request ? object_field(&request_type, name) : field,
                               .count = 1 };
    AUTO(buf_free) struct buf packed = { 0 };
    void *target = of_request ? (void *)&to->request : to;
    object_pack(&one, of_request ? (const void *)&from->request : from, &packed);
    field_clear(one.fields, target);
    object_unpack(&one, target, packed.data, packed.size, &(struct error){ 0 }); /* we read what we write */
}

/* Each is "key entry" to put an entry into a list, "key -name" to take one out, or "key" to empty the list. */
static int apply_edits(const struct catalog *catalog, const struct action *action, struct job_spec *spec,
                       struct error *err)
{
    EACH (char, edit, &action->edits) {
        AUTO(freep) char *key = xstrndup(edit, strcspn(edit, " "));
        const char *entry = edit[strlen(key)] ? edit + strlen(key) + 1 : NULL;
        struct strv *list = streq(key, "ac")       ? &spec->context
                            : streq(key, "v")      ? &spec->variables
                            : streq(key, "l_hard") ? &spec->request.hard
                            : streq(key, "l_soft") ? &spec->request.soft
                                                   : NULL;
        if (!list || !has(action, key))
            return error_set(err, -EINVAL, "denied: \"%s\" is none of l_hard, l_soft, ac and v", key);
        const struct centry *centry =
            entry && *entry == '-' && *key == 'l' ? catalog_find_complex(catalog, entry + 1) : NULL;
        if (!entry)
            strv_free(list);
        else if (*entry == '-')
            pairs_remove(list, centry ? centry->name : entry + 1);
        else
            pairs_put(list, entry);
    }
    return 0;
}

static bool is_edited(const struct action *action, const char *key)
{
    EACH (char, edit, &action->edits)
        if (text_after(edit, key) && edit[strlen(key)] == ' ')
            return true;
    return false;
}

/* With a server JSV, which qalter goes round, only what the administrator has listed may change. */
static int check_allowed(const struct peer *peer, const struct action *action, struct error *err)
{
    const struct config *config = peer->master->catalog.config;
    AUTO(buf_free) struct buf refused = { 0 };
    if (!config->jsv_url || strv_contains(&config->jsv_allowed_mod, "all"))
        return 0;
    EACH (char, key, &action->changes) {
        const char *option = text_after(key, "pe_")  ? "pe"
                             : text_after(key, "l_") ? "l"
                             : text_after(key, "q_") ? "q"
                                                     : key;
        if (!strv_contains(&config->jsv_allowed_mod, key) && !strv_contains(&config->jsv_allowed_mod, option))
            buf_printf(&refused, "%s%s", refused.size ? "," : "", key);
    }
    return refused.size
               ? error_set(err, -EPERM, "rejected due to jsv_allowed_mod configuration which does not allow: %s",
                           refused.data)
               : 0;
}

static int check_running(const struct catalog *catalog, const struct job *job, const struct request *new,
                         struct error *err)
{
    const struct request *old = job_request(job);
    if (job->run_count == 0)
        return 0;
    if (!streq(old->project, new->project) || old->reservation != new->reservation)
        return error_set(err, -EBUSY, "job %u can't modify running jobs", job_id(job));
    MAP_EACH (const struct centry, centry, &catalog->objects[KIND_COMPLEX])
        if (centry->consumable && !streq(pairs_get(&old->hard, centry->name), pairs_get(&new->hard, centry->name)))
            return error_set(err, -EBUSY, "denied: can't change consumable resource request \"%s\" of running job",
                             centry->name);
    return 0;
}

static int check_change(const struct target *target, struct job_spec *spec, struct error *err)
{
    const struct peer *peer = target->peer;
    const struct catalog *catalog = &peer->master->catalog;
    const struct request *old = job_request(target->job), *new = &spec->request;
    if (new->priority > old->priority && !peer_is_operator(peer))
        return error_set(err, -EPERM, "denied: \"%s\" must be operator to increase job priority", peer->who.user);
    if (new->override_tickets != old->override_tickets && !peer_is_operator(peer))
        return error_set(err, -EPERM, "denied: \"%s\" must be operator to change amount of override tickets",
                         peer->who.user);
    if (new->pe && pattern_is_literal(new->pe) && !catalog_find(catalog, KIND_PE, new->pe))
        return error_set(err, -ENOENT, "denied: parallel environment \"%s\" does not exist", new->pe);
    if (new->checkpoint && !catalog_find(catalog, KIND_CHECKPOINT, new->checkpoint))
        return error_set(err, -ENOENT, "denied: checkpointing environment \"%s\" does not exist", new->checkpoint);
    if (new->project && !catalog_find(catalog, KIND_PROJECT, new->project))
        return error_set(err, -ENOENT, "denied: project \"%s\" does not exist", new->project);
    if (has(target->action, "tc") && !job_is_array(target->job))
        return error_set(err, -EINVAL, "invalid option argument \"task concurrency\"");
    return submit_check_altered(peer, spec, old, err) < 0 ? -EINVAL : check_running(catalog, target->job, new, err);
}

static void note_ids(struct peer *peer, const struct job *job, const char *list, const struct ids *blocking,
                     const struct strv *asked)
{
    AUTO(buf_free) struct buf waiting = { 0 }, gone = { 0 };
    uint32_t id;
    for (uint32_t i = 0; i < blocking->count; i++)
        buf_printf(&waiting, "%s%u", i ? "," : "", blocking->items[i]);
    EACH (char, reference, asked)
        if (parse_u32(reference, &id) && !job_find(peer->master, id))
            buf_printf(&gone, "%s%u", gone.size ? "," : "", id);
    peer_note(peer, 0, "modified job id %s of job %u\n   blocking jobs: %s\n   exited jobs:   %s", list, job_id(job),
              text_or(waiting.data, "NONE"), text_or(gone.data, "NONE"));
}

static void note_change(const struct target *target, const struct change *change, const struct job_spec *spec,
                        const struct dependencies *dependencies)
{
    struct peer *peer = target->peer;
    const struct request *request = &spec->request;
    const char *user = peer->who.user, *host = peer->who.host, *key = change->key;
    uint32_t id = job_id(target->job);
    if (change->noun)
        peer_note(peer, 0, "modified %s of job %u", change->noun, id);
    else if (streq(key, "p"))
        peer_note(peer, 0, "%s@%s sets scheduling priority of job %u to %d", user, host, id, request->priority);
    else if (streq(key, "js"))
        peer_note(peer, 0, "%s@%s sets job share of job %u to %u", user, host, id, request->share);
    else if (streq(key, "ot"))
        peer_note(peer, 0, "%s@%s sets override tickets of job %u to %u", user, host, id, request->override_tickets);
    else if (streq(key, "ar"))
        peer_note(peer, 0, "%s@%s sets job advance reservation of job %u to %u", user, host, id, request->reservation);
    else if (streq(key, "hold_jid"))
        note_ids(peer, target->job, "hold list", &dependencies->jobs, &spec->after_jobs);
    else if (streq(key, "hold_jid_ad"))
        note_ids(peer, target->job, "hold array list", &dependencies->arrays, &spec->after_tasks);
    else
        note_ids(peer, target->job, "success list", &dependencies->required, &spec->after_success);
}

/* Returns 1 if the job was only to be verified. */
static int verify(const struct target *target, struct job_spec *spec, struct error *err)
{
    uint32_t validation = target->action->spec.validation, before = spec->validation;
    if (validation >= VALIDATE_JUST_VERIFY && !taskmap_first_ready(&target->job->tasks)) {
        peer_note(target->peer, 0, "verification: job is already running or is held");
        return 1;
    }
    spec->validation = validation;
    int rc = submit_validate(target->peer, spec, job_id(target->job), err);
    spec->validation = before;
    return rc;
}

static int alter_job(const struct target *target, struct error *err)
{
    const struct action *action = target->action;
    struct master *master = target->peer->master;
    AUTO(job_spec_clear) struct job_spec spec = { 0 };
    AUTO(dependencies_free) struct dependencies dependencies = { 0 };
    struct depend_kinds kinds_changed = { has(action, "hold_jid"), has(action, "hold_jid_ad"),
                                          has(action, "hold_jid_ok") };
    job_unpack(target->job, true, &spec);
    for (const struct change *change = changes; change < changes + ARRAY_SIZE(changes); change++) {
        if (change->field && has(action, change->key) && !is_edited(action, change->key))
            copy_field(change->field, &spec, &action->spec);
        if (change->second_field && has(action, change->key))
            copy_field(change->second_field, &spec, &action->spec);
    }
    if (apply_edits(&master->catalog, action, &spec, err) < 0 || check_change(target, &spec, err) < 0 ||
        depend_resolve_change(master, target->job, &spec, kinds_changed, &dependencies, err) < 0)
        return -EINVAL;
    int rc = verify(target, &spec, err);
    if (rc != 0)
        return rc;
    spec.version++;
    job_replace_spec(master, target->job, &spec);
    depend_replace(master, target->job, &dependencies);
    for (const struct change *change = changes; change < changes + ARRAY_SIZE(changes); change++)
        if (has(action, change->key))
            note_change(target, change, &spec, &dependencies);
    job_changed(master, target->job);
    return 0;
}

void action_alter(const struct target *target)
{
    const struct action *action = target->action;
    bool of_job = action->changes.count > has(action, "h");
    struct error err;
    int rc = check_allowed(target->peer, action, &err);
    if (rc == 0 && of_job && !target->whole)
        rc = error_usage(&err, ONLY_FOR_JOBS, "denied: the selected option works only on jobs and not on tasks");
    if (rc == 0 &&
        !(holds_may_change(target, action->holds, true) && holds_may_change(target, action->releases, false)))
        return;
    if (rc == 0 && of_job)
        rc = alter_job(target, &err);
    if (rc < 0)
        peer_note(target->peer, (unsigned)err.exit_status, "%s", err.text);
    if (rc == 0 && has(action, "h"))
        holds_change(target, action->holds, action->releases);
}
