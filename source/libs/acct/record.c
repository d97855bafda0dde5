#include "acct/record.h"

#include "base/clock.h"
#include "base/text.h"
#include "model/resource_change.h"

#include <ctype.h>
#include <jansson.h>
#include <math.h>

/* Each task of an array repeats its command line and its directory, so they are cut here. */
#define MOST_TYPED_BYTES (4 * KIB)

/* No text can add a field or a line. */
static void add_text(struct buf *out, const char *text)
{
    for (text = text && *text ? text : "NONE"; *text; text++)
        buf_putc(out, (char)(*text == ':' ? '_' : (unsigned char)*text < ' ' ? ' ' : *text));
    buf_putc(out, ':');
}

static int compare_texts(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

static void add_option(struct buf *out, const char *option, const struct strv *values)
{
    AUTO(strv_free) struct strv sorted = { 0 };
    if (values->count == 0)
        return;
    strv_extend(&sorted, values);
    qsort(sorted.items, sorted.count, sizeof(char *), compare_texts);
    buf_separate(out, " ");
    buf_printf(out, "%s ", option);
    strv_join(&sorted, ",", out);
}

static void add_word(struct buf *out, const char *option, const char *value)
{
    if (value)
        buf_printf(out, "%s%s %s", out->size ? " " : "", option, value);
}

/* They come last, so that a reader who takes the first -l gets that of the whole job. */
static void add_scopes(struct buf *out, const struct request *request)
{
    bool has_slave_lists = request->slave_queues.count || request->slave_hard.count;
    add_word(out, "-par", request->rule);
    add_word(out, "-scope master -par", request->master_rule);
    if (has_slave_lists || request->slave_rule)
        add_word(out, "-scope",
                 has_slave_lists && (request->soft.count || request->soft_queues.count) ? "slave -hard" : "slave");
    add_option(out, "-q", &request->slave_queues);
    add_option(out, "-l", &request->slave_hard);
    add_word(out, "-par", request->slave_rule);
}

static char *category_text(const struct request *request)
{
    struct buf text = { 0 };
    add_option(&text, "-q", &request->hard_queues);
    add_option(&text, "-masterq", &request->master_queues);
    add_option(&text, "-l", &request->hard);
    add_option(&text, "-masterl", &request->master_hard);
    add_option(&text, "-soft -q", &request->soft_queues);
    add_option(&text, "-soft -l", &request->soft);
    if (request->pe)
        buf_printf(&text, "%s-pe %s %s", text.size ? " " : "", request->pe, request->slot_range);
    add_word(&text, "-ckpt", request->checkpoint);
    if (request->reservation)
        buf_printf(&text, "%s-ar %u", text.size ? " " : "", request->reservation);
    add_word(&text, "-I", request->immediate ? "y" : NULL);
    add_word(&text, "-jc", request->job_class);
    add_scopes(&text, request);
    return buf_take(&text);
}

static uint64_t wallclock_seconds(const struct run_report *report)
{
    return report->end_usec > report->start_usec ? report->end_usec / USEC_PER_SEC - report->start_usec / USEC_PER_SEC
                                                 : 0;
}

void acct_format_line(const struct acct_record *record, struct buf *out)
{
    const struct run_report *report = record->report;
    const struct usage *usage = &report->usage;
    AUTO(freep) char *category = category_text(record->request);
    add_text(out, record->queue);
    add_text(out, record->host);
    add_text(out, record->request->owner.group);
    add_text(out, record->request->owner.user);
    add_text(out, record->name);
    buf_printf(out, "%u:", record->job);
    add_text(out, record->account);
    buf_printf(out, "%d:%" PRIu64 ":%" PRIu64 ":%" PRIu64 ":%u:%u:%" PRIu64 ":%f:%f:", record->nice,
               record->submitted_usec / USEC_PER_SEC, report->start_usec / USEC_PER_SEC,
               report->end_usec / USEC_PER_SEC, report->failed, report->exit_status, wallclock_seconds(report),
               usage->utime, usage->stime);
    /* Linux does not count the fields that are 0 here. */
    buf_printf(out, "%f:0:0:0:0:%" PRIu64 ":%" PRIu64 ":0:%f:%" PRIu64 ":0:0:0:%" PRIu64 ":%" PRIu64 ":",
               (double)usage->ru_maxrss_kib, usage->minflt, usage->majflt, (double)usage->inblock, usage->oublock,
               usage->nvcsw, usage->nivcsw);
    add_text(out, record->request->project);
    add_text(out, record->department);
    add_text(out, record->pe);
    buf_printf(out, "%u:%u:%f:%f:%f:", record->slots, record->task, usage->cpu, usage->mem, usage->io);
    add_text(out, category);
    buf_printf(out, "%f:", usage->iow);
    add_text(out, record->pe_task);
    buf_printf(out, "%f:%u:%" PRIu64 "\n", usage->maxvmem, record->request->reservation,
               record->reservation_submitted_usec / USEC_PER_SEC);
}

static void set_text(json_t *object, const char *key, const char *text)
{
    AUTO(buf_free) struct buf valid = { 0 };
    if (!text || !*text)
        return;
    text_append_printable(&valid, text);
    json_object_set_new(object, key, json_string(valid.data));
}

static void set_typed(json_t *object, const char *key, const char *text)
{
    size_t length = text ? strnlen(text, MOST_TYPED_BYTES) : 0;
    for (int i = 0; i < 3 && length && (text[length] & 0xc0) == 0x80; i++) /* not within a character */
        length--;
    AUTO(freep) char *cut = text && text[length] ? xasprintf("%.*s...", (int)length, text) : NULL;
    set_text(object, key, text_or(cut, text));
}

/* host=socket,core:socket,core */
static void set_bound_cores(json_t *object, const struct acct_record *record)
{
    AUTO(buf_free) struct buf text = { 0 };
    int socket = -1, core = -1;
    bool listed = false;
    for (const char *at = text_or(record->binding, ""); *at; at++) {
        int unit = toupper((unsigned char)*at);
        socket += unit == 'S';
        core = unit == 'S' ? -1 : core + (unit == 'C' || unit == 'E');
        listed &= unit == 'T';
        if (listed || !strchr("cet", *at))
            continue;
        buf_printf(&text, "%s%s%d,%d", text.size ? "" : record->host, text.size ? ":" : "=", socket, core);
        listed = true;
    }
    set_text(object, "bound_cores", text.data);
}

static void set_integer(json_t *object, const char *key, uint64_t value)
{
    json_object_set_new(object, key, json_integer((json_int_t)value));
}

/* Always with a point or an exponent, for readers that tell reals from integers. */
static void add_real(struct buf *out, const char *key, double value)
{
    buf_puts(out, key);
    if (!isfinite(value) || value == 0)
        buf_puts(out, "0.0");
    else
        buf_printf(out, value == floor(value) && value < 1e15 ? "%.1f" : "%.15g", value);
}

/* These are only numbers, and half of a record, so they are printed without the cost of JSON values.
 * Open Cluster Scheduler called `eusage` `usage` at first, and its Go library still does. */
static void add_usage(struct buf *out, const struct run_report *report)
{
    const struct usage *usage = &report->usage;
    AUTO(buf_free) struct buf extended = { 0 };
    add_real(&extended, "{\"wallclock\":",
             report->end_usec > report->start_usec ? usec_to_seconds(report->end_usec - report->start_usec) : 0);
    add_real(&extended, ",\"cpu\":", usage->cpu);
    add_real(&extended, ",\"mem\":", usage->mem);
    add_real(&extended, ",\"io\":", usage->io);
    add_real(&extended, ",\"ioops\":", usage->ioops);
    add_real(&extended, ",\"iow\":", usage->iow);
    add_real(&extended, ",\"maxvmem\":", usage->maxvmem);
    add_real(&extended, ",\"maxrss\":", usage->maxrss);
    buf_printf(out, "\"usage\":{\"rusage\":{\"ru_wallclock\":%" PRIu64, wallclock_seconds(report));
    add_real(out, ",\"ru_utime\":", usage->utime);
    add_real(out, ",\"ru_stime\":", usage->stime);
    buf_printf(out,
               ",\"ru_maxrss\":%" PRIu64 ",\"ru_ixrss\":0,\"ru_ismrss\":0,\"ru_idrss\":0,\"ru_isrss\":0"
               ",\"ru_minflt\":%" PRIu64 ",\"ru_majflt\":%" PRIu64 ",\"ru_nswap\":0,\"ru_inblock\":%" PRIu64
               ",\"ru_oublock\":%" PRIu64 ",\"ru_msgsnd\":0,\"ru_msgrcv\":0,\"ru_nsignals\":0"
               ",\"ru_nvcsw\":%" PRIu64 ",\"ru_nivcsw\":%" PRIu64 "},\"eusage\":%s},\"usage\":%s}}",
               usage->ru_maxrss_kib, usage->minflt, usage->majflt, usage->inblock, usage->oublock, usage->nvcsw,
               usage->nivcsw, extended.data, extended.data);
}

static json_t *map_grants_as_json(const struct vec *grants)
{
    json_t *list = json_array();
    EACH (struct map_grant, grant, grants) {
        json_t *entry = json_object();
        set_text(entry, "resource", grant->resource);
        set_text(entry, "host", grant->host);
        set_text(entry, "id", grant->id);
        json_array_append_new(list, entry);
    }
    return list;
}

static int append_to_buf(const char *data, size_t size, void *out)
{
    buf_append(out, data, size);
    return 0;
}

static void set_list(json_t *object, const char *key, const struct strv *list)
{
    AUTO(buf_free) struct buf text = { 0 };
    if (!list || list->count == 0)
        return;
    strv_join(list, ",", &text);
    set_text(object, key, text.data);
}

static json_t *changes_as_json(const struct vec *changes)
{
    json_t *list = json_array();
    EACH (struct resource_change, change, changes) {
        json_t *entry = json_object();
        set_integer(entry, "time", change->usec);
        set_text(entry, "by", change->by);
        set_list(entry, "before", &change->before);
        set_list(entry, "after", &change->after);
        json_array_append_new(list, entry);
    }
    return list;
}

/* The keys and their order are Open Cluster Scheduler's; those between deleted_by and usage are ours. */
void acct_format_json(const struct acct_record *record, struct buf *out)
{
    const struct run_report *report = record->report;
    AUTO(freep) char *category = category_text(record->request);
    json_auto_t *object = json_object();
    set_integer(object, "job_number", record->job);
    set_integer(object, "task_number", record->task);
    set_integer(object, "start_time", report->start_usec);
    set_integer(object, "end_time", report->end_usec);
    set_text(object, "owner", record->request->owner.user);
    set_text(object, "group", record->request->owner.group);
    set_text(object, "account", record->account);
    set_text(object, "qname", record->queue);
    set_text(object, "hostname", record->host);
    set_text(object, "project", record->request->project);
    set_text(object, "department", record->department);
    set_text(object, "granted_pe", record->pe);
    set_integer(object, "slots", record->slots);
    if (record->request->reservation)
        set_integer(object, "arid", record->request->reservation);
    set_text(object, "job_name", record->name);
    json_object_set_new(object, "priority", json_integer(record->nice));
    set_integer(object, "submission_time", record->submitted_usec);
    set_typed(object, "submit_cmd_line", record->command_line);
    if (record->request->reservation)
        set_integer(object, "ar_submission_time", record->reservation_submitted_usec);
    set_text(object, "pe_taskid", text_or(record->pe_task, "NONE"));
    set_text(object, "category", category);
    set_integer(object, "failed", report->failed);
    set_integer(object, "exit_status", report->exit_status);
    set_text(object, "deleted_by", record->deleted_by);
    set_text(object, "end_reason", report->reason);
    set_text(object, "unbound", record->unbound);
    set_typed(object, "cwd", record->directory);
    set_text(object, "submit_host", record->request->owner.host);
    set_text(object, "job_class", record->request->job_class);
    set_bound_cores(object, record);
    set_list(object, "preempted", record->preempted);
    set_list(object, "preempted_by", record->preempted_by);
    if (record->changes && record->changes->count)
        json_object_set_new(object, "resource_changes", changes_as_json(record->changes));
    if (record->map_grants && record->map_grants->count)
        json_object_set_new(object, "resource_map", map_grants_as_json(record->map_grants));
    buf_putc(out, '{');
    if (json_dump_callback(object, append_to_buf, out, JSON_COMPACT | JSON_EMBED) < 0)
        abort(); /* out of memory */
    buf_putc(out, ',');
    acct_format_granted(record, out);
    add_usage(out, report);
    buf_puts(out, "}\n");
}

const char *acct_failure_text(uint32_t failed)
{
    static const char *const texts[] = {
        [1] = "assumedly before job",
        [3] = "before writing config",
        [4] = "before writing PID",
        [5] = "on reading config file",
        [6] = "setting processor set",
        [7] = "before prolog",
        [8] = "in prolog",
        [9] = "before pestart",
        [10] = "in pestart",
        [11] = "before job",
        [12] = "before pestop",
        [13] = "in pestop",
        [14] = "before epilog",
        [15] = "in epilog",
        [16] = "releasing processor set",
        [17] = "through signal",
        [18] = "shepherd returned error",
        [19] = "before writing exit_status",
        [20] = "found unexpected error file",
        [21] = "in recognizing job",
        [24] = "migrating",
        [25] = "rescheduling",
        [26] = "opening input/output file",
        [27] = "searching requested shell",
        [28] = "changing into working directory",
        [29] = "AFS setup failed",
        [30] = "application error returned",
        [37] = "qmaster enforced h_rt, h_cpu, or h_vmem limit",
        [100] = "assumedly after job",
    };
    return failed < ARRAY_SIZE(texts) ? texts[failed] : NULL;
}
