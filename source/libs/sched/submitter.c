#include "sched/submitter.h"

#include "model/job_class.h"
#include "sched/holder.h"
#include "sched/quota_rules.h"

#define LONGEST_SHORT_LIST 4
#define ENTRIES_A_UNIT 4 /* of work */

static const char *class_name(struct sched *sched, const char *request)
{
    AUTO(freep) char *name = request ? job_class_name(request) : NULL;
    if (name && !map_get(&sched->class_names, name))
        map_put(&sched->class_names, name, xstrdup(name));
    return name ? map_get(&sched->class_names, name) : NULL;
}

struct submitter *submitter_get(struct sched *sched, const struct request *request)
{
    struct request who = { request->owner, request->project, .job_class = request->job_class,
                           .department = request->department };
    struct buf key = { 0 };
    who.owner.host = NULL;
    object_pack(&request_type, &who, &key);
    struct submitter *submitter = map_get_bytes(&sched->submitters, key.data, key.size);
    if (submitter) {
        buf_free(&key);
    } else {
        AUTO(freep) struct identity *owner = object_copy(&identity_type, &who.owner);
        submitter = xmalloc(sizeof *submitter);
        *submitter = (struct submitter){ *owner,
                                         xstrdup(request->project),
                                         xstrdup(request->department),
                                         xstrdup(request->job_class),
                                         class_name(sched, request->job_class),
                                         key };
        map_put_bytes(&sched->submitters, key.data, key.size, submitter);
    }
    submitter->references++;
    return submitter;
}

void submitter_put(struct sched *sched, struct submitter *submitter)
{
    if (--submitter->references)
        return;
    map_remove_bytes(&sched->submitters, submitter->key.data, submitter->key.size);
    identity_clear(&submitter->owner);
    buf_free(&submitter->key);
    map_free(&submitter->verdicts);
    free(submitter->project);
    free(submitter->job_class);
    free(submitter->wanted_department);
    free(submitter->quota_rules);
    free(submitter);
}

void submitter_refresh(struct sched *sched, struct submitter *submitter)
{
    if (submitter->refreshes == sched->refreshes)
        return;
    submitter->refreshes = sched->refreshes;
    submitter->department = holder_get(
        sched, HOLDER_DEPARTMENT, catalog_department(sched->catalog, &submitter->owner, submitter->wanted_department));
    sched->work += sched->catalog->departments.count / ENTRIES_A_UNIT;
    quotas_compile(sched, submitter);
}

enum rule_kind submitter_judge(const struct sched *sched, const struct submitter *submitter,
                               const struct access *access)
{
    return !catalog_admits_user(sched->catalog, access, &submitter->owner) ? RULE_USER
           : access_admits_project(access, submitter->project)             ? RULE_KEPT
                                                                           : RULE_PROJECT;
}

enum rule_kind submitter_recall(const struct sched *sched, struct submitter *submitter, const struct access *access)
{
    static enum rule_kind verdicts[] = {
        [RULE_KEPT] = RULE_KEPT, [RULE_USER] = RULE_USER, [RULE_PROJECT] = RULE_PROJECT
    };
    const struct strv *lists[] = { &access->user_lists, &access->xuser_lists, &access->projects, &access->xprojects };
    const void *key[ARRAY_SIZE(lists)];
    uint32_t length = 0;
    for (size_t i = 0; i < ARRAY_SIZE(lists); i++) {
        key[i] = lists[i]->count ? lists[i]->items : NULL;
        length += lists[i]->count;
    }
    if (length <= LONGEST_SHORT_LIST)
        return submitter_judge(sched, submitter, access);
    if (submitter->access_epoch != sched->access_epoch)
        map_free(&submitter->verdicts);
    submitter->access_epoch = sched->access_epoch;
    enum rule_kind *verdict = map_get_bytes(&submitter->verdicts, key, sizeof key);
    if (!verdict) {
        verdict = &verdicts[submitter_judge(sched, submitter, access)];
        map_put_bytes(&submitter->verdicts, key, sizeof key, verdict);
        ((struct sched *)sched)->work += length / ENTRIES_A_UNIT;
    }
    return *verdict;
}
