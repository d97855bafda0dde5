/* The scheduler's configuration. */
#include "model/config.h"

#include "base/number.h"
#include "base/text.h"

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
        if (name)
            strv_push_owned(ret_terms, xasprintf("%s=%.17g", name, weight));
    }
    return 0;
}

static const struct codec codec_queue_sort = CODEC_ENUM("queue_sort_method", "load", "seqno");
static const struct codec codec_job_info = CODEC_ENUM("schedd_job_info", "false", "true");

/* clang-format off */
#define ROW(tag, name, member, ...) FIELD(tag, name, struct sched_config, member, __VA_ARGS__)
#define ABSENT .flags = FIELD_DEFAULT_ONLY

static const struct field sched_config_fields[] = {
    ROW( 1, "name",                       name,                       codec_string,     SCHED_CONFIG_NAME, .flags = FIELD_HIDDEN),
    ROW( 2, "algorithm",                  algorithm,                  codec_string,     "default", ABSENT),
    ROW( 3, "schedule_interval",          interval,                   codec_duration,   "0:0:15"),
    ROW( 4, "maxujobs",                   maxujobs,                   codec_u32,        "0"),
    ROW( 5, "queue_sort_method",          queue_sort,                 codec_queue_sort, "load"),
    ROW( 6, "job_load_adjustments",       job_load_adjustments,       codec_pairs,      "np_load_avg=0.50", .refers = KIND_COMPLEX),
    ROW( 7, "load_adjustment_decay_time", load_adjustment_decay_time, codec_duration,   "0:7:30"),
    ROW( 8, "load_formula",               load_formula,               codec_string,     "np_load_avg"),
    ROW( 9, "schedd_job_info",            job_info,                   codec_job_info,   "false"),
    ROW(10, "flush_submit_sec",           flush_submit_sec,           codec_u32,        "0"),
    ROW(11, "flush_finish_sec",           flush_finish_sec,           codec_u32,        "0"),
    ROW(12, "params",                     params,                     codec_string,     "none", ABSENT),
    ROW(13, "reprioritize_interval",      reprioritize_interval,      codec_duration,   "0:0:0", ABSENT),
    ROW(14, "halftime",                   halftime,                   codec_u32,        "168"),
    ROW(15, "usage_weight_list",          usage_weights,              codec_factors,    "cpu=1,mem=0,io=0"),
    ROW(16, "compensation_factor",        compensation_factor,        codec_double,     "5"),
    ROW(17, "weight_user",                weight_user,                codec_double,     "0.25"),
    ROW(18, "weight_project",             weight_project,             codec_double,     "0.25"),
    ROW(19, "weight_department",          weight_department,          codec_double,     "0.25"),
    ROW(20, "weight_job",                 weight_job,                 codec_double,     "0.25"),
    ROW(21, "weight_tickets_functional",  tickets_functional,         codec_u32,        "0", ABSENT),
    ROW(22, "weight_tickets_share",       tickets_share,              codec_u32,        "0", ABSENT),
    ROW(23, "share_override_tickets",     share_override_tickets,     codec_bool,       "TRUE"),
    ROW(24, "share_functional_shares",    share_functional_shares,    codec_bool,       "TRUE"),
    ROW(25, "max_functional_jobs_to_schedule", max_functional_jobs,   codec_u32,        "200"),
    ROW(26, "report_pjob_tickets",        report_pjob_tickets,        codec_bool,       "TRUE"),
    ROW(27, "max_pending_tasks_per_job",  max_pending_tasks,          codec_u32,        "50"),
    ROW(28, "halflife_decay_list",        halflife_decay_list,        codec_string,     "none"),
    ROW(29, "policy_hierarchy",           policy_hierarchy,           codec_string,     "OFS"),
    ROW(30, "weight_ticket",              weight_ticket,              codec_double,     "0.01"),
    ROW(31, "weight_waiting_time",        weight_waiting_time,        codec_double,     "0", ABSENT),
    ROW(32, "weight_deadline",            weight_deadline,            codec_double,     "3600000"),
    ROW(33, "weight_urgency",             weight_urgency,             codec_double,     "0.1"),
    ROW(34, "weight_priority",            weight_priority,            codec_double,     "1"),
    ROW(35, "max_reservation",            max_reservation,            codec_u32,        "0", ABSENT),
    ROW(36, "default_duration",           default_duration,           codec_duration,   "INFINITY"),
    { .name = "weight_tickets_override", .flags = FIELD_OBSOLETE },
};
/* clang-format on */

const struct object_type sched_config_type =
    OBJECT_TYPE("scheduler configuration", struct sched_config, sched_config_fields, KEEPS_UNKNOWN(struct sched_config),
                .name_width = 34);
