#include "migrate/old_advance.h"

#include "base/number.h"
#include "base/pattern.h"
#include "base/text.h"
#include "migrate/times.h"
#include "model/names.h"

#define MASTER_QUEUES "master hard queue_list"

/* Users choose some of the values, and a key that comes twice may be part of one. */
static int read_pairs(const char *text, struct strv *pairs, struct error *err)
{
    AUTO(strv_free) struct strv lines = { 0 };
    strv_split(&lines, text, "\r\n");
    EACH (char, line, &lines) {
        size_t length = text_after(line, MASTER_QUEUES) ? strlen(MASTER_QUEUES) : strcspn(line, BLANKS);
        AUTO(freep) char *key = xstrndup(line, length);
        if (length == 0 || *key == '-' || streq(key, "message"))
            continue;
        for (char *blank; (blank = strchr(key, ' '));)
            *blank = '_';
        if (pairs_get(pairs, key))
            return error_set(err, -EINVAL, "qrstat shows its %.60s twice", key);
        pairs_set(pairs, key, text_trim(line + length));
    }
    return 0;
}

/* These take the entry out, so that what is left is unknown. */
static char *take(struct strv *pairs, const char *key)
{
    const char *found = pairs_get(pairs, key);
    char *value = found && *found ? xstrdup(found) : NULL;
    pairs_remove(pairs, key);
    return value;
}

static void take_list(struct strv *pairs, const char *key, const char *prefix, struct strv *out)
{
    AUTO(freep) char *value = take(pairs, key);
    AUTO(strv_free) struct strv items = { 0 };
    strv_split_outside_brackets(&items, text_or(value, ""), ",");
    EACH (char, item, &items)
        strv_push_owned(out, xasprintf("%s%s", prefix, text_trim(item)));
}

static int take_time(struct strv *pairs, const char *key, uint64_t *ret, struct error *err)
{
    AUTO(freep) char *value = take(pairs, key);
    if (value && old_time_parse(value, ret))
        return 0;
    return error_set(err, -EINVAL, "its %s is \"%.60s\", which cannot be read", key, text_or(value, ""));
}

static int take_grants(struct strv *pairs, struct reservation *ret, struct error *err)
{
    AUTO(strv_free) struct strv items = { 0 };
    take_list(pairs, "granted_slots_list", "", &items);
    take_list(pairs, "exec_queue_list", "", &items);
    EACH (char, item, &items) {
        AUTO(freep) char *instance = pair_name(item);
        char *host = strchr(instance, '@');
        struct grant *grant = object_new(&grant_type);
        vec_push(&ret->grants, grant);
        if (!host || !parse_u32(pair_value(item), &grant->slots))
            return error_set(err, -EINVAL, "its slots \"%.60s\" cannot be read", item);
        grant->queue = xstrndup(instance, (size_t)(host - instance));
        grant->host = host_label(host + 1);
    }
    return items.count ? 0 : error_set(err, -EINVAL, "qrstat shows no slots for it");
}

/* "mpi slots 2,3" */
static void take_pe(struct strv *pairs, struct request *request)
{
    AUTO(freep) char *value = take(pairs, "granted_parallel_environment");
    const char *slots = value ? strrchr(value, ' ') : NULL;
    if (slots) {
        request->pe = xstrndup(value, strcspn(value, " "));
        request->slot_range = xstrdup(slots + 1);
    }
}

static void take_mail(struct strv *pairs, struct reservation *ret)
{
    AUTO(freep) char *events = take(pairs, "mail_options");
    for (size_t i = 0; events && i < strlen(MAIL_LETTERS); i++)
        ret->mail_events |= strchr(events, MAIL_LETTERS[i]) ? 1U << i : 0;
    take_list(pairs, "mail_list", "", &ret->mail_list);
    EACH (char, address, &ret->mail_list)
        if (streq(strchr(address, '@'), "@NONE"))
            *strchr(address, '@') = '\0';
}

int old_advance_read(const char *text, struct reservation *ret, struct strv *lost, struct error *err)
{
    AUTO(strv_free) struct strv pairs = { 0 };
    if (read_pairs(text, &pairs, err) < 0 || take_time(&pairs, "start_time", &ret->start_usec, err) < 0 ||
        take_time(&pairs, "end_time", &ret->end_usec, err) < 0 ||
        take_time(&pairs, "submission_time", &ret->submitted_usec, err) < 0 || take_grants(&pairs, ret, err) < 0)
        return -EINVAL;
    if (streq(pairs_get(&pairs, "state"), "d"))
        return error_set(err, -EINVAL, "it is being deleted");
    parse_u32(text_or(pairs_get(&pairs, "id"), ""), &ret->id);
    ret->hard_errors = streq(pairs_get(&pairs, "error_handling"), "true");
    ret->name = take(&pairs, "name");
    ret->account = take(&pairs, "account");
    ret->request.owner.user = take(&pairs, "owner");
    ret->request.checkpoint = take(&pairs, "checkpoint_name");
    take_list(&pairs, "resource_list", "", &ret->request.hard);
    take_list(&pairs, "master_hard_queue_list", "", &ret->request.master_queues);
    take_list(&pairs, "acl_list", "", &ret->users);
    take_list(&pairs, "xacl_list", "!", &ret->users);
    take_pe(&pairs, &ret->request);
    take_mail(&pairs, ret);
    EACH (char, pair, &pairs) {
        AUTO(freep) char *key = pair_name(pair);
        /* The group that 8.1.9 shows is qmaster's own. */
        if (!pattern_match("id|state|duration|group|error_handling", key) && *pair_value(pair) &&
            !pattern_match_nocase("none|false", pair_value(pair)))
            strv_add(lost, key);
    }
    return 0;
}
