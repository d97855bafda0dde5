#include "submit.h"

#include "depend.h"
#include "objects.h"
#include "receipt.h"
#include "requests.h"

/* -w. Returns 1 if the job was only to be verified. */
static int validate(struct peer *peer, const struct job_spec *spec, struct error *err)
{
    if (spec->validation == VALIDATE_NONE)
        return 0;
    AUTO(strv_free) struct strv why = { 0 };
    bool only_verify = spec->validation >= VALIDATE_JUST_VERIFY;
    enum sched_view view = spec->validation == VALIDATE_POKE ? VIEW_NOW : VIEW_EMPTY;
    if (sched_would_fit(peer->master->sched, &spec->request, view, only_verify ? &why : NULL)) {
        if (only_verify)
            peer_note(peer, 0, "verification: found suitable queue(s)");
        return only_verify;
    }
    if (spec->validation == VALIDATE_WARN) {
        peer_note(peer, 0, "warning: no suitable queues");
        return 0;
    }
    EACH (char, reason, &why)
        peer_note(peer, 1, "Job %u %s", peer->master->last_job + 1, reason);
    return error_set(err, -EINVAL, "%s: no suitable queues", only_verify ? "verification" : "error");
}

static void set_owner(struct job_spec *spec, const struct peer *peer)
{
    AUTO(freep) struct identity *owner = object_copy(&identity_type, &peer->who);
    identity_clear(&spec->request.owner);
    spec->request.owner = *owner;
}

static struct job *admit(struct master *master, const struct job_spec *spec, struct content *script,
                         const struct dependencies *dependencies)
{
    struct job *job = job_create(master, spec, script);
    depend_attach(master, job, dependencies);
    objects_note_user(master, job_owner(job));
    job_changed(master, job);
    return job;
}

int handle_submit(struct peer *peer, void *message, const struct frame *frame, struct error *err)
{
    struct master *master = peer->master;
    struct submit_request *request = message;
    struct job_spec *spec = &request->spec;
    uint32_t id = request->retry ? receipt_find(master, &request->key) : 0;
    if (id == 0) {
        AUTO(dependencies_free) struct dependencies dependencies = { 0 };
        set_owner(spec, peer);
        if (submit_check(peer, spec, frame->tail_size, err) < 0 || depend_resolve(master, spec, &dependencies, err) < 0)
            return -EINVAL;
        int rc = validate(peer, spec, err);
        if (rc != 0)
            return MIN(rc, 0);
        struct content *script = spec->binary ? NULL : content_intern(master, frame->tail, frame->tail_size, true);
        id = job_id(admit(master, spec, script, &dependencies));
        receipt_add(master, &request->key, id);
    }
    peer_send(peer, MSG_ACCEPTED, &(struct job_ticket){ id });
    return 0;
}

int submit_copy(struct peer *peer, const struct job *original, uint32_t holds, struct error *err)
{
    struct master *master = peer->master;
    AUTO(job_spec_clear) struct job_spec spec = { 0 };
    AUTO(dependencies_free) struct dependencies dependencies = { 0 };
    if (!catalog_find(&master->catalog, KIND_SUBMIT_HOST, peer->who.host))
        return error_set(err, -EPERM, "denied: host \"%s\" is not a submit host", peer->who.host);
    job_unpack(original, true, &spec);
    spec.hold = spec.sync = spec.request.immediate = false;
    if (submit_check(peer, &spec, spec.script_size, err) < 0 || depend_resolve(master, &spec, &dependencies, err) < 0)
        return -EINVAL;
    struct job *job = admit(master, &spec, content_hold(original->script), &dependencies);
    taskmap_change(&job->tasks, ALL_TASKS, holds, 0);
    job_changed(master, job);

    AUTO(freep) char *sentence = job_spec_announcement(&spec, job_id(job), false);
    peer_note(peer, 0, "%s", sentence);
    return 0;
}
