/* The scheduler's configuration. */
#include "model/config.h"

#include "base/number.h"
#include "base/pattern.h"
#include "base/range.h"
#include "base/text.h"
#include "model/params.h"

#define USUAL_WEIGHT_OF_LOAD "10"
#define USUAL_WEIGHT_OF_SEQ_NO "1"

int load_formula_parse(const char *formula, struct strv *ret_terms, struct error *err)
{
    for (const char *at = formula; *at;) {
        double weight = *at == '-' ? -1 : 1, number;
        at += *at == '-' || *at == '+';
        size_t length = strcspn(at, "+-");
        AUTO(freep) char *term = xstrndup(at, length);
        AUTO(strv_free) struct strv factors = { 0 };
        const char *name = NULL;
        at += length;
        strv_split(&factors, term, "*$ ");
        bool valid = factors.count > 0;
        EACH (char, factor, &factors) {
            if (parse_double(factor, &number)) {
                weight *= number;
            } else {
                valid &= !name;
                name = factor;
            }
        }
        if (!valid)
            return error_set(err, -EINVAL, "error: load_formula \"%s\" is not a sum of weighted values", formula);
        strv_push_owned(ret_terms, xasprintf("%s=%.17g", text_or(name, ""), weight));
    }
    return 0;
}

/* Releases before 6.0 had "share". */
static int accept_queue_sort(UNUSED const struct codec *codec, char **text, UNUSED struct error *err)
{
    if (strcaseeq(*text, "seq_no"))
        text_replace(text, "seqno");
    else if (strcaseeq(*text, "NONE") || strcaseeq(*text, "share"))
        text_replace(text, "load");
    return 0;
}

static const struct codec codec_queue_sort = CODEC_ENUM_WITH(accept_queue_sort, "queue_sort_method", "load", "seqno");

static const struct field param_fields[] = {
    FIELD(1, "DURATION_OFFSET", struct sched_params, duration_offset, codec_duration, "60"),
    FIELD(2, "PROFILE", struct sched_params, profile, codec_bool, "false"),
    FIELD(3, "MONITOR", struct sched_params, monitor, codec_bool, "false"),
    FIELD(4, "PREEMPT", struct sched_params, preempt, codec_bool, "false"),
    OBSOLETE_FIELD("JC_FILTER"),
    OBSOLETE_FIELD("PE_RANGE_ALG"),
};
const struct object_type sched_params_type = OBJECT_TYPE("params", struct sched_params, param_fields);

static int parse_params(const char *text, struct sched_params *ret, struct error *err)
{
    static const struct codec codec = CODEC_PARAMS(sched_params_type);
    int rc = field_parse(&(struct field){ .codec = &codec }, ret, text_or(text, "none"), err);
    text_replace(&ret->duration_offset.text, NULL);
    return rc;
}

static int accept_params(UNUSED const struct codec *codec, char **text, struct error *err)
{
    return parse_params(*text, &(struct sched_params){ 0 }, err);
}

struct sched_params sched_config_params(const struct sched_config *config)
{
    struct sched_params params = { 0 };
    parse_params(config->params, &params, &(struct error){ 0 }); /* checked when it was set */
    return params;
}

static int accept_job_info(UNUSED const struct codec *codec, char **text, struct error *err)
{
    AUTO(ranges_free) struct ranges jobs = { 0 };
    bool all;
    if (parse_bool(*text, &all))
        text_replace(text, all ? "true" : "false");
    else if (!text_after(*text, "job_list ") || ranges_parse(*text + strlen("job_list "), RANGE_TASKS, &jobs, err) < 0)
        return error_set(err, -EINVAL, "Invalid value \"%s\" as schedd_job_info", *text);
    return 0;
}

bool sched_config_explains(const struct sched_config *config, uint32_t job)
{
    AUTO(ranges_free) struct ranges jobs = { 0 };
    const char *list = text_after(text_or(config->job_info, ""), "job_list ");
    return list ? ranges_parse(list, RANGE_TASKS, &jobs, &(struct error){ 0 }) == 0 && ranges_contain(&jobs, job)
                : streq(config->job_info, "true");
}

static int accept_hierarchy(UNUSED const struct codec *codec, char **text, struct error *err)
{
    for (const char *at = *text; *at; at++)
        if (!strchr("OFS", *at) || strchr(at + 1, *at))
            return error_set(err, -EINVAL,
                             "Invalid policy hierarchy string \"%s\": it takes each of O, F and S at most once", *text);
    return 0;
}

static int accept_halflives(UNUSED const struct codec *codec, char **text, struct error *err)
{
    AUTO(strv_free) struct strv items = { 0 };
    char *tight = without_blanks_at_equals(*text);
    free(*text);
    *text = tight;
    strv_split(&items, *text, HALFLIFE_SEPARATORS);
    EACH (char, item, &items)
        if (!pattern_match("cpu=*|mem=*|io=*|wallclock=*|finished_jobs=*", item) ||
            !parse_double(pair_value(item), &(double){ 0 }))
            return error_set(
                err, -EINVAL,
                "error: \"%s\" in halflife_decay_list is not cpu, mem, io or wallclock with a number of minutes", item);
    return 0;
}

static int accept_formula(UNUSED const struct codec *codec, char **text, UNUSED struct error *err)
{
    char *kept = *text;
    for (const char *at = *text; *at; at++) { /* a blank goes if it is beside an operator */
        const char *next = at + strspn(at, BLANKS);
        if (next == at || !(strchr("+-*", *next) || (kept > *text && strchr("+-*", kept[-1]))))
            *kept++ = *at;
    }
    *kept = '\0';
    return 0;
}

const char *sched_config_formula(const struct sched_config *config)
{
    const char *formula = text_or(config->host_sort_formula, text_or(config->load_formula, ""));
    return strcaseeq(formula, "NONE") ? "" : formula;
}

enum queue_sort sched_config_queue_sort(const struct sched_config *config)
{
    if (!config->weight_queue_seqno && !config->weight_queue_host_sort)
        return config->queue_sort;
    double of_seq_no = strtod(text_or(config->weight_queue_seqno, USUAL_WEIGHT_OF_SEQ_NO), NULL),
           of_load = strtod(text_or(config->weight_queue_host_sort, USUAL_WEIGHT_OF_LOAD), NULL);
    return of_seq_no > of_load ? SORT_BY_SEQNO : SORT_BY_LOAD;
}

static int accept_weight(UNUSED const struct codec *codec, char **text, struct error *err)
{
    double weight;
    return parse_double(*text, &weight) && weight >= 0
               ? 0
               : error_set(err, -EINVAL, "error: error parsing value \"%s\"", *text);
}

static int accept_backfilling(const struct codec *codec, char **text, struct error *err)
{
    bool on;
    if (parse_bool(*text, &on))
        text_replace(text, on ? "ON" : "OFF");
    return accept_word(codec, text, err);
}

static const struct codec codec_backfilling = CODEC_WORD(accept_backfilling, "backfilling", "ON", "OFF", "H_RT");

enum backfilling sched_config_backfilling(const struct sched_config *config)
{
    return config->backfilling ? word_number(&codec_backfilling, config->backfilling) : BACKFILL_ALL;
}

static const struct codec codec_weight = {
    .storage = STORE_STRING, .accept = accept_weight, .form = "a number from 0 up", .keeps_none = true
};
static const struct codec codec_sort_formula = { .storage = STORE_STRING,
                                                 .accept = accept_formula,
                                                 .keeps_none = true };
static const struct codec codec_formula = { .storage = STORE_STRING, .accept = accept_formula };
static const struct codec codec_params = { .storage = STORE_STRING, .accept = accept_params };
static const struct codec codec_job_info = { .storage = STORE_STRING, .accept = accept_job_info };
static const struct codec codec_hierarchy = { .storage = STORE_STRING, .accept = accept_hierarchy };
static const struct codec codec_halflives = { .storage = STORE_STRING, .accept = accept_halflives };

/* clang-format off */
#define ROW(tag, name, member, ...) FIELD(tag, name, struct sched_config, member, __VA_ARGS__)
#define UNIVA(index, name, usual) FOREIGN_FIELD(37 + (index), name, struct sched_config, index, usual, FIELD_IDLE)
#define ONCE_SET(tag, member, codec, usual_) ROW(tag, #member, member, codec, NULL, .usual = (usual_), .flags = FIELD_FOREIGN)

static const struct field sched_config_fields[] = {
    ROW( 1, "name",                       name,                       codec_string,     SCHED_CONFIG_NAME, .flags = FIELD_HIDDEN),
    ROW( 2, "algorithm",                  algorithm,                  codec_string,     "default", .flags = FIELD_DEFAULT_ONLY),
    ROW( 3, "schedule_interval",          interval,                   codec_duration,   "0:0:15"),
    ROW( 4, "maxujobs",                   maxujobs,                   codec_u32,        "0"),
    ROW( 5, "queue_sort_method",          queue_sort,                 codec_queue_sort, "load"),
    ROW( 6, "job_load_adjustments",       job_load_adjustments,       codec_pairs,      "np_load_avg=0.50", .refers = KIND_COMPLEX),
    ROW( 7, "load_adjustment_decay_time", load_adjustment_decay_time, codec_duration,   "0:7:30"),
    ROW( 8, "load_formula",               load_formula,               codec_formula,    "np_load_avg"),
    ROW( 9, "schedd_job_info",            job_info,                   codec_job_info,   "false"),
    ROW(10, "flush_submit_sec",           flush_submit_sec,           codec_u32,        "0"),
    ROW(11, "flush_finish_sec",           flush_finish_sec,           codec_u32,        "0"),
    ROW(12, "params",                     params,                     codec_params,     "none"),
    ROW(13, "reprioritize_interval",      reprioritize_interval,      codec_duration,   "0:0:0", .flags = FIELD_IDLE),
    ROW(14, "halftime",                   halftime,                   codec_u32,        "168"),
    ROW(15, "usage_weight_list",          usage_weights,              codec_factors,    "cpu=1,mem=0,io=0"),
    ROW(16, "compensation_factor",        compensation_factor,        codec_double,     "5"),
    ROW(17, "weight_user",                weight_user,                codec_double,     "0.25"),
    ROW(18, "weight_project",             weight_project,             codec_double,     "0.25"),
    ROW(19, "weight_department",          weight_department,          codec_double,     "0.25"),
    ROW(20, "weight_job",                 weight_job,                 codec_double,     "0.25"),
    ROW(21, "weight_tickets_functional",  tickets_functional,         codec_u32,        "0"),
    ROW(22, "weight_tickets_share",       tickets_share,              codec_u32,        "0"),
    ROW(23, "share_override_tickets",     share_override_tickets,     codec_bool,       "TRUE"),
    ROW(24, "share_functional_shares",    share_functional_shares,    codec_bool,       "TRUE"),
    ROW(25, "max_functional_jobs_to_schedule", max_functional_jobs,   codec_u32,        "200"),
    ROW(26, "report_pjob_tickets",        report_pjob_tickets,        codec_bool,       "TRUE"),
    ROW(27, "max_pending_tasks_per_job",  max_pending_tasks,          codec_u32,        "50"),
    ROW(28, "halflife_decay_list",        halflife_decay_list,        codec_halflives,      "none"),
    ROW(29, "policy_hierarchy",           policy_hierarchy,           codec_hierarchy,      "OFS"),
    ROW(30, "weight_ticket",              weight_ticket,              codec_double,     "0.01"),
    ROW(31, "weight_waiting_time",        weight_waiting_time,        codec_double,     "0"),
    ROW(32, "weight_deadline",            weight_deadline,            codec_double,     "3600000"),
    ROW(33, "weight_urgency",             weight_urgency,             codec_double,     "0.1"),
    ROW(34, "weight_priority",            weight_priority,            codec_double,     "1"),
    ROW(35, "max_reservation",            max_reservation,            codec_u32,        "0"),
    ROW(36, "default_duration",           default_duration,           codec_duration,   "INFINITY"),
    FOREIGN_FIELD(37, "weight_tickets_override", struct sched_config, 0, NULL, FIELD_IDLE),
    UNIVA(1, "fair_urgency_list", NULL), ONCE_SET(39, backfilling, codec_backfilling, "ON"),
    UNIVA(3, "prioritize_preemptees", NULL),
    UNIVA(4, "preemptees_keep_resources", NULL), UNIVA(5, "max_preemptees", NULL),
    UNIVA(6, "preemption_distance", "00:15:00"), UNIVA(7, "preemption_priority_adjustments", NULL),
    ONCE_SET(45, host_sort_formula, codec_sort_formula, "np_load_avg"), UNIVA(9, "weight_host_affinity", "100"),
    UNIVA(10, "weight_host_sort", "1"), UNIVA(11, "weight_queue_affinity", "100"),
    ONCE_SET(49, weight_queue_host_sort, codec_weight, USUAL_WEIGHT_OF_LOAD),
    ONCE_SET(50, weight_queue_seqno, codec_weight, USUAL_WEIGHT_OF_SEQ_NO),
    UNIVA(14, "report_rjob_tickets", "TRUE"),
};
/* clang-format on */

const struct object_type sched_config_type =
    OBJECT_TYPE("scheduler configuration", struct sched_config, sched_config_fields, KEEPS_UNKNOWN(struct sched_config),
                .name_width = 34);
