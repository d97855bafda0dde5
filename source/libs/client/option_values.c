#include "client/option_values.h"

#include "base/clock.h"
#include "base/host_list.h"
#include "base/number.h"
#include "base/pattern.h"
#include "base/range.h"
#include "base/text.h"
#include "model/binding.h"
#include "model/job_edit.h"

static int invalid_argument(const struct use *use, struct error *err)
{
    return error_usage(err, BAD_VALUE, "invalid option argument \"%s %s\"", use->name, use->value);
}

int option_wrong_format(const struct use *use, const char *what, struct error *err)
{
    return error_usage(err, BAD_VALUE, "Wrong %s format \"%s\" specified to %s option", what, use->value, use->name);
}

int option_read_yes_no(const struct use *use, bool *ret, struct error *err)
{
    *ret = strcaseeq(use->value, "y") || strcaseeq(use->value, "yes");
    return *ret || strcaseeq(use->value, "n") || strcaseeq(use->value, "no") ? 0 : invalid_argument(use, err);
}

static int set_true(const struct use *use, UNUSED struct error *err)
{
    *(bool *)use->member = true;
    return 0;
}

static int set_yes_no(const struct use *use, struct error *err)
{
    return option_read_yes_no(use, use->member, err);
}

static int set_no_yes(const struct use *use, struct error *err)
{
    int rc = option_read_yes_no(use, use->member, err);
    *(bool *)use->member ^= true;
    return rc;
}

static int set_choice(const struct use *use, struct error *err)
{
    bool yes;
    int rc = option_read_yes_no(use, &yes, err);
    *(uint32_t *)use->member = yes ? CHOICE_YES : CHOICE_NO;
    return rc;
}

static int set_text(const struct use *use, UNUSED struct error *err)
{
    text_replace(use->member, use->value);
    return 0;
}

/* Scripts pass an empty variable where there is none. */
static int set_unless_empty(const struct use *use, struct error *err)
{
    return *use->value ? set_text(use, err) : 0;
}

static int set_checked(const struct use *use, struct error *err)
{
    if (job_option_set_checked(use->row, use->value, &use->submission->spec, err) == 0)
        return 0;
    err->exit_status = BAD_VALUE;
    return -EINVAL;
}

static int set_name(const struct use *use, struct error *err)
{
    if (strchr(use->value, '/'))
        return error_usage(err, BAD_SYNTAX, "argument to -N option must not contain / ");
    return set_text(use, err);
}

static int set_directory(const struct use *use, struct error *err)
{
    if (use->value && strchr("/~$", *use->value))
        return set_unless_empty(use, err);
    AUTO(freep) char *here = use->submission->remote ? xstrdup(use->submission->remote->home) : getcwd(NULL, 0);
    if (!here)
        return error_errno(err, "cannot find the current directory");
    AUTO(freep) char *path = use->value ? xasprintf("%s/%s", here, use->value) : TAKE(here);
    text_replace(use->member, path);
    return 0;
}

static int set_date(const struct use *use, struct error *err)
{
    struct error why;
    if (date_parse(use->value, use->member, &why) == 0)
        return 0;
    option_wrong_format(use, "date/time", err);
    error_prefix(err, "\n%s\n", why.text);
    return -EINVAL;
}

static int set_priority(const struct use *use, struct error *err)
{
    int32_t *priority = use->member;
    if (!parse_i32(use->value, priority) || *priority < JOB_LEAST_PRIORITY || *priority > JOB_MOST_PRIORITY)
        return error_usage(err, BAD_VALUE, "invalid priority \"%s\".  Must be an integer from -1023 to 1024",
                           use->value);
    return 0;
}

static int set_share(const struct use *use, struct error *err)
{
    double share;
    if (!parse_quantity(use->value, &share) || share < 0 || share > UINT32_MAX)
        return error_usage(err, BAD_SYNTAX, "invalid jobshare, must be an unsigned integer");
    *(uint32_t *)use->member = (uint32_t)share;
    return 0;
}

static int set_number(const struct use *use, struct error *err)
{
    return parse_u32(use->value, use->member) ? 0 : invalid_argument(use, err);
}

static int set_checkpoints(const struct use *use, struct error *err)
{
    struct job_spec *spec = &use->submission->spec;
    double seconds;
    if (*use->value && !use->value[strspn(use->value, "nsmxr")])
        text_replace(&spec->checkpoint_occasions, use->value);
    else if (parse_duration(use->value, &seconds) && seconds >= 1 && seconds <= UINT32_MAX)
        spec->checkpoint_seconds = (uint32_t)seconds;
    else
        return error_usage(err, BAD_SYNTAX, "-c specifier invalid");
    return 0;
}

static int set_concurrency(const struct use *use, struct error *err)
{
    if (!parse_u32(use->value, use->member))
        return error_usage(err, BAD_VALUE,
                           "invalid task concurrency number \"%s\". Must be an integer greater or equal to 0.",
                           use->value);
    return 0;
}

static int set_tasks(const struct use *use, struct error *err)
{
    AUTO(ranges_free) struct ranges tasks = { 0 };
    const char *after_first = use->value + strspn(use->value, DIGITS);
    if (use->submission->command == COMMAND_QSUB &&
        (!*use->value || streq(after_first, "-") || strcaseeq(use->value, "undefined"))) {
        mistakes_add(&use->submission->mistakes.advice, use->place, "-t %s has no last task, and makes no array",
                     use->value);
        return 0;
    }
    return ranges_parse(use->value, RANGE_TASKS, &tasks, err) < 0 ? -EINVAL : set_text(use, err);
}

/* A job class has the range alone. */
static int set_pe(const struct use *use, struct error *err)
{
    AUTO(ranges_free) struct ranges slots = { 0 };
    AUTO(buf_free) struct buf text = { 0 };
    if (ranges_parse(text_or(use->second, use->value), RANGE_SLOTS, &slots, err) < 0)
        return -EINVAL;
    ranges_format_slots(&slots, &text);
    text_replace(&use->submission->spec.request.slot_range, text.data);
    return use->second ? set_text(use, err) : 0;
}

static int set_binding(const struct use *use, struct error *err)
{
    AUTO(binding_free) struct binding binding = { 0 };
    AUTO(freep) char *text = binding_is_instance(use->value)
                                 ? xasprintf("%s %s", use->value, text_or(use->second, ""))
                                 : xasprintf("%s%s", strchr(use->value, ' ') ? "" : "set ", use->value);
    if (binding_parse(text, &binding, err) < 0)
        return -EINVAL;
    if (text[strlen(text) - 1] == ':')
        text[strlen(text) - 1] = '\0';
    int instance = (int)strcspn(text, " ");
    AUTO(freep) char *whole =
        xasprintf("%.*s %s%s", instance, text, text_trim(text + instance), strchr(text, ':') ? "" : ":slots");
    text_replace(use->member, whole);
    return 0;
}

static int set_validation(const struct use *use, struct error *err)
{
    static const char letters[] = "nwevp"; /* in the order of enum validation */
    const char *letter = strlen(use->value) == 1 ? strchr(letters, *use->value) : NULL;
    if (!letter)
        return invalid_argument(use, err);
    *(uint32_t *)use->member = (uint32_t)(letter - letters);
    return 0;
}

static int add_mail_events(const struct use *use, struct error *err)
{
    static const char letters[] = MAIL_LETTERS;
    uint32_t events = 0, *member = use->member;
    for (const char *at = use->value; *at; at++) {
        const char *letter = strchr(letters, *at);
        if (!letter && !strchr(", ", *at))
            return option_wrong_format(use, "mail options list", err);
        events |= letter ? 1U << (letter - letters) : 0;
    }
    *member = events & MAIL_NEVER ? 0 : *member | events;
    return events ? 0 : option_wrong_format(use, "mail options list", err);
}

static int add_to(struct strv *list, const struct use *use, const char *what, struct error *err)
{
    AUTO(strv_free) struct strv items = { 0 };
    host_list_words(&items, use->value);
    strv_extend(list, &items);
    pairs_fold(list);
    return items.count ? 0 : option_wrong_format(use, what, err);
}

static int add_names(const struct use *use, struct error *err)
{
    return add_to(use->member, use, "list", err);
}

/* Workflow scripts pass an empty list when a job has no predecessor. */
static int add_jobs(const struct use *use, struct error *err)
{
    int rc = use->value[strspn(use->value, LIST_SEPARATORS)] ? add_names(use, err) : 0;
    if (use->submission->command != COMMAND_QALTER || ((struct strv *)use->member)->count > 1)
        strv_remove(use->member, "NONE");
    return rc;
}

/* What follows a line break is no address of its own, whatever it looks like. */
static int set_addresses(const struct use *use, struct error *err)
{
    AUTO(freep) char *copy = xstrdup(use->value);
    const char *text = text_trim(copy);
    struct strv *list = use->member;
    strv_free(list);
    strv_split(list, text, strpbrk(text, "\r\n") ? "," : LIST_SEPARATORS);
    return list->count ? 0 : option_wrong_format(use, "list", err);
}

static int add_queues(const struct use *use, struct error *err)
{
    struct request *request = &use->submission->spec.request;
    if (!use->row || use->row->scope > SCOPE_GLOBAL)
        return add_names(use, err);
    if (use->submission->old_queues) {
        strv_free(&request->hard_queues);
        strv_free(&request->soft_queues);
    }
    use->submission->old_queues = false;
    return add_to(use->member, use, "queue list", err);
}

char *resource_with_classic_unit(const char *pair)
{
    AUTO(freep) char *name = pair_name(pair);
    const char *value = pair_value(pair);
    double number;
    if (pattern_match("[hsd]_rt|[hs]_cpu", name) && (!strchr(value, ':') || pattern_match("*[:-]*:*:*", value)) &&
        !parse_size(value, &number) && parse_duration(value, &number))
        return xasprintf("%s=%.0f", name, number);
    if (!pattern_match(
            "[hs]_vmem|[hs]_rss|[hs]_data|[hs]_stack|[hs]_core|[hs]_fsize|mem_free|mf|virtual_free|vf|m_mem_free|mfree",
            name) ||
        !parse_size(value, &number))
        return xstrdup(pair);
    AUTO(freep) char *size = size_with_classic_unit(value);
    return xasprintf("%s=%s", name, size);
}

static int add_resources(const struct use *use, struct error *err)
{
    AUTO(strv_free) struct strv items = { 0 };
    words_split_assignments(use->quoted, LIST_SEPARATORS, &items);
    EACH (char, item, &items) {
        if (*item == '=')
            return option_wrong_format(use, "resource list", err);
        /* Moved to the end, since qmaster lets the last of a name and its shortcut count. */
        pairs_remove(use->member, item);
        strv_push_owned(use->member, resource_with_classic_unit(text_trim(item)));
    }
    return 0;
}

static int add_variables(const struct use *use, struct error *err)
{
    AUTO(strv_free) struct strv items = { 0 };
    words_split_assignments(use->quoted, ",", &items);
    EACH (char, item, &items) {
        if (*item == '=')
            return error_usage(err, BAD_VALUE, "Wrong variable list format -v \"%s\": a variable has no name",
                               use->value);
        strv_push_owned(use->member,
                        strchr(item, '=') ? xstrdup(item) : xasprintf("%s=%s", item, text_or(getenv(item), "")));
    }
    return 0;
}

static int add_context(const struct use *use, struct error *err)
{
    AUTO(strv_free) struct strv items = { 0 };
    words_split_assignments(use->quoted, ",", &items);
    EACH (char, item, &items) {
        if (*item == '=')
            return error_usage(err, BAD_VALUE, "Wrong context list format %s \"%s\": a variable has no name", use->name,
                               use->value);
        bool removing = streq(use->name, "-dc");
        strv_push_owned(&use->submission->edits, xasprintf("ac %c%s", removing ? EDIT_DROP : EDIT_PUT, item));
        if (removing)
            pairs_remove(use->member, item);
        else
            pairs_put(use->member, item);
    }
    return 0;
}

/* [[host]:]path,... */
static int add_paths(const struct use *use, struct error *err)
{
    AUTO(strv_free) struct strv items = { 0 }, entries = { 0 };
    strv_split(&items, use->value, ",");
    EACH (char, item, &items) {
        size_t length = strcspn(item, ":/");
        bool has_host = item[length] == ':';
        AUTO(freep) char *host = xstrndup(item, has_host ? length : 0);
        const char *path = has_host ? item + length + 1 : item;
        if (!*path || strchr(host, '='))
            return option_wrong_format(use, "path list", err);
        strv_push_owned(&entries, xasprintf("%s=%s", host, path));
    }
    strv_extend(use->member, &entries);
    pairs_fold(&entries);
    if (entries.count == items.count) /* two for one host in a single option are passed on, for qmaster to refuse */
        pairs_fold(use->member);
    return items.count ? 0 : option_wrong_format(use, "path list", err);
}

int option_read_value(enum option_form form, const struct use *use, struct error *err)
{
    static int (*const readers[OPTION_FORM_COUNT])(const struct use *, struct error *) = {
        [AS_TEXT] = set_text,
        [AS_CHECKED] = set_checked,
        [AS_NUMBER] = set_number,
        [AS_DATE] = set_date,
        [AS_FLAG] = set_true,
        [AS_YES] = set_yes_no,
        [AS_NO] = set_no_yes,
        [AS_CHOICE] = set_choice,
        [AS_NAMES] = add_names,
        [AS_ADDRESSES] = set_addresses,
        [AS_CONTEXT] = add_context,
        [AS_JOBS] = add_jobs,
        [AS_PATHS] = add_paths,
        [AS_QUEUES] = add_queues,
        [AS_RESOURCES] = add_resources,
        [AS_SHELLS] = add_paths,
        [AS_VARIABLES] = add_variables,
        [AS_BINDING] = set_binding,
        [AS_CONCURRENCY] = set_concurrency,
        [AS_DIRECTORY] = set_directory,
        [AS_HOLD] = set_true,
        [AS_INTERVAL] = set_checkpoints,
        [AS_MAIL] = add_mail_events,
        [AS_NAME] = set_name,
        [AS_OCCASIONS] = set_checkpoints,
        [AS_PE] = set_pe,
        [AS_PRIORITY] = set_priority,
        [AS_LABEL] = set_unless_empty,
        [AS_SHARE] = set_share,
        [AS_SLOTS] = set_pe,
        [AS_TASKS] = set_tasks,
        [AS_VALIDATION] = set_validation,
    };
    return readers[form](use, err);
}

int option_set(struct submission *submission, const struct job_option *option, const char *value, struct error *err)
{
    struct use use = {
        option->flag, NULL, submission, field_at(&option->field, &submission->spec), option, value, value
    };
    submission->old_queues = false;
    return option_read_value(option->form, &use, err);
}
