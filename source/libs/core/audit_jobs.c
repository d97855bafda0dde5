#include "core/audit_jobs.h"

#include "core/audit.h"

#define SINGLE_JOBS 10U
#define MOST_RANGES 256U
#define MOST_OWNERS 8U
#define MOST_FOLDS 200U /* with values; further jobs are told apart only by action and key */

struct fold {
    struct audit_entry *entry;
    struct ranges jobs;
    struct strv owners;
    uint64_t serial;
    bool is_unsaved;
};

static void fold_free(struct fold *fold)
{
    object_free(&audit_entry_type, fold->entry);
    ranges_free(&fold->jobs);
    strv_free(&fold->owners);
    free(fold);
}

static struct buf key_of(const struct audit_entry *entry)
{
    struct buf key = { 0 };
    object_pack(&audit_entry_type, entry, &key);
    return key;
}

static struct fold *fold_for(struct job_audit *audit, struct audit_entry entry)
{
    AUTO(buf_free) struct buf key = key_of(&entry);
    struct fold *fold = map_get_bytes(&audit->folds, key.data, key.size);
    if (!fold && map_count(&audit->folds) >= MOST_FOLDS) {
        entry = (struct audit_entry){ .action = entry.action, .key = entry.key, .detail = "differs from job to job" };
        buf_free(&key);
        key = key_of(&entry);
        fold = map_get_bytes(&audit->folds, key.data, key.size);
    }
    if (fold && fold->jobs.count < MOST_RANGES)
        return fold;
    if (fold)
        vec_push(&audit->full, fold);
    fold = xcalloc(1, sizeof *fold);
    fold->entry = object_copy(&audit_entry_type, &entry);
    map_put_bytes(&audit->folds, key.data, key.size, fold);
    return fold;
}

void job_audit_note(struct job_audit *audit, const struct job *job, struct audit_entry entry)
{
    uint32_t id = job_id(job);
    audit->job_count += id != audit->last_job;
    audit->last_job = id;
    AUTO(freep) char *number = audit->job_count <= SINGLE_JOBS ? xasprintf("%u", id) : NULL;
    entry.object = number;
    struct fold *fold = fold_for(audit, entry);
    if (fold->jobs.count && fold->jobs.items[fold->jobs.count - 1].last == id) /* another of its tasks */
        return;
    if (!fold->jobs.count || fold->jobs.items[fold->jobs.count - 1].last < id)
        ranges_append(&fold->jobs, one_task(id));
    else
        ranges_push(&fold->jobs, one_task(id));
    if (!strv_contains(&fold->owners, job_owner(job)))
        strv_add(&fold->owners, fold->owners.count < MOST_OWNERS ? job_owner(job) : "...");
    if (!fold->is_unsaved)
        vec_push(&audit->unsaved, fold);
    fold->is_unsaved = true;
}

void job_audit_save(struct core *core, const struct identity *who, struct job_audit *audit)
{
    EACH (struct fold, fold, &audit->unsaved) {
        AUTO(buf_free) struct buf jobs = { 0 }, owners = { 0 };
        ranges_format_tasks(&fold->jobs, &jobs);
        strv_join(&fold->owners, ",", &owners);
        if (!fold->entry->usec)
            fold->entry->usec = core->now_usec;
        struct audit_entry entry = *fold->entry;
        entry.kind = AUDIT_JOB;
        entry.object = jobs.data;
        entry.owners = owners.data;
        fold->serial = audit_put(core, who, entry, fold->serial);
        fold->is_unsaved = false;
    }
    vec_free(&audit->unsaved);
    EACH (struct fold, fold, &audit->full)
        fold_free(fold);
    vec_free(&audit->full);
}

void job_audit_free(struct job_audit *audit)
{
    MAP_EACH (struct fold, fold, &audit->folds)
        fold_free(fold);
    map_free(&audit->folds);
}
