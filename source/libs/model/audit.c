#include "model/audit.h"

#include "base/number.h"
#include "base/pattern.h"
#include "base/range.h"
#include "base/text.h"
#include "model/edit.h"

/* clang-format off */
MESSAGE(audit_entry,
    MEMBER(1, struct audit_entry, usec,   codec_u64),
    MEMBER(2, struct audit_entry, user,   codec_string),
    MEMBER(3, struct audit_entry, host,   codec_string),
    MEMBER(4, struct audit_entry, kind,   codec_string),
    MEMBER(5, struct audit_entry, object, codec_string),
    MEMBER(6, struct audit_entry, action, codec_string),
    MEMBER(7, struct audit_entry, detail, codec_string),
    MEMBER(8, struct audit_entry, key,    codec_string),
    MEMBER(9, struct audit_entry, old,    codec_string),
    MEMBER(10, struct audit_entry, new,    codec_string),
    MEMBER(11, struct audit_entry, owners, codec_string),
    MEMBER(12, struct audit_entry, tasks,  codec_string),
    MEMBER(13, struct audit_entry, is_setting, codec_bool))

MESSAGE(audit_request,
    MEMBER(1, struct audit_request, since_usec, codec_u64),
    MEMBER(2, struct audit_request, users,      codec_strings),
    MEMBER(3, struct audit_request, objects,    codec_strings))
/* clang-format on */

const char *audit_kind_word(enum kind kind)
{
    static const char *const words[KIND_COUNT] = {
        [KIND_COMPLEX] = "complex",      [KIND_CONFIG] = "configuration",   [KIND_SCHED_CONFIG] = "scheduler",
        [KIND_ADMIN_HOST] = "adminhost", [KIND_SUBMIT_HOST] = "submithost", [KIND_MANAGER] = "manager",
        [KIND_OPERATOR] = "operator",    [KIND_SHARE_TREE] = "sharetree",   [KIND_JOB_CLASS] = "job_class",
    };
    return text_or(words[kind], edit_kind_word(kind));
}

static bool is_about_host(const struct audit_entry *entry)
{
    for (enum kind kind = KIND_NONE + 1; kind < KIND_COUNT; kind++)
        if (kinds[kind].named_by_host && streq(entry->kind, audit_kind_word(kind)))
            return !streq(entry->object, GLOBAL);
    return streq(entry->kind, AUDIT_HOST);
}

/* Either may have a task after a dot. */
static bool has_job(const char *jobs, const char *wanted)
{
    AUTO(freep) char *number = xstrndup(wanted, strcspn(wanted, ".")), *list = xstrndup(jobs, strcspn(jobs, "."));
    AUTO(ranges_free) struct ranges ranges = { 0 };
    struct error err;
    uint32_t id;
    return parse_u32(number, &id) && ranges_parse(list, RANGE_TASKS, &ranges, &err) == 0 && ranges_contain(&ranges, id);
}

static bool is_about(const struct catalog *catalog, const struct audit_entry *entry, const char *pattern)
{
    const char *at = strchr(entry->object, '@');
    if (streq(pattern, entry->kind) || pattern_match_name(pattern, entry->object))
        return true;
    if (streq(entry->kind, AUDIT_JOB))
        return has_job(entry->object, pattern);
    if (!at || !streq(entry->kind, audit_kind_word(KIND_QUEUE)))
        return is_about_host(entry) && catalog_host_matches(catalog, pattern, entry->object);
    AUTO(freep) char *queue = xstrndup(entry->object, (size_t)(at - entry->object));
    return catalog_queue_matches(catalog, pattern, queue, at + 1) || streq(pattern, at + 1) ||
           catalog_host_matches(catalog, pattern, at + 1);
}

bool audit_is_wanted(const struct catalog *catalog, const struct audit_request *request,
                     const struct audit_entry *entry)
{
    if (entry->usec < request->since_usec ||
        (request->users.count && !pattern_match_any(&request->users, text_or(entry->user, AUDIT_QMASTER))))
        return false;
    EACH (char, pattern, &request->objects)
        if (is_about(catalog, entry, pattern))
            return true;
    return request->objects.count == 0;
}
