#include "model/pe.h"

#include "base/number.h"
#include "base/text.h"

static int accept_allocation_rule(UNUSED const struct codec *codec, char **text, struct error *err)
{
    uint32_t slots;
    if (streq(*text, "$pe_slots") || streq(*text, "$fill_up") || streq(*text, "$round_robin") ||
        (parse_u32(*text, &slots) && slots))
        return 0;
    return error_set(err, -EINVAL,
                     "error: allocation_rule \"%s\" is none of $pe_slots, $fill_up, $round_robin and a positive number",
                     *text);
}

static const struct codec codec_urgency_words = CODEC_ENUM("urgency_slots", "min", "max", "avg");

static int accept_urgency_slots(UNUSED const struct codec *codec, char **text, struct error *err)
{
    if (text_is_number(*text) || accept_word(&codec_urgency_words, text, err) == 0)
        return 0;
    return error_set(err, -EINVAL, "error: rejecting invalid urgency_slots setting \"%s\"", *text);
}

/* Only other Grid Engines have these keys, so one that was never set is not shown. */
static int accept_switch(UNUSED const struct codec *codec, char **text, struct error *err)
{
    bool on;
    if (field_parse(&(struct field){ .codec = &codec_bool }, &on, *text, err) < 0)
        return -EINVAL;
    text_replace(text, on ? "TRUE" : "FALSE");
    return 0;
}

static int accept_task_procedure(UNUSED const struct codec *codec, char **text, struct error *err)
{
    return strcaseeq(*text, "NONE") ? 0 : codec_procedure.accept(&codec_procedure, text, err);
}

const char *pe_task_procedure(const char *value)
{
    return value && !strcaseeq(value, "NONE") ? value : NULL;
}

bool pe_switch_is_on(const char *value)
{
    return value && strcaseeq(value, "TRUE");
}

const struct codec codec_allocation_rule = { .storage = STORE_STRING,
                                             .accept = accept_allocation_rule,
                                             .form = "$pe_slots, $fill_up, $round_robin or a positive number" };
static const struct codec codec_switch = {
    .storage = STORE_STRING, .accept = accept_switch, .keeps_none = true, .form = "TRUE or FALSE"
};
static const struct codec codec_task_procedure = {
    .storage = STORE_STRING, .accept = accept_task_procedure, .is_command = true, .keeps_none = true
};
static const struct codec codec_urgency_slots = { .storage = STORE_STRING, .accept = accept_urgency_slots };

/* clang-format off */
static const struct field pe_fields[] = {
    FIELD( 1, "pe_name",            struct pe, name,               codec_name,            "template"),
    FIELD( 2, "slots",              struct pe, slots,              codec_u32,             "0"),
    USER_LIST_FIELDS(3, struct pe, codec_names, NULL),
    FIELD( 5, "start_proc_args",    struct pe, start_procedure,    codec_procedure,       NULL),
    FIELD( 6, "stop_proc_args",     struct pe, stop_procedure,     codec_procedure,       NULL),
    FIELD(13, "per_pe_task_prolog", struct pe, task_prolog,        codec_task_procedure,  NULL, .flags = FIELD_FOREIGN),
    FIELD(14, "per_pe_task_epilog", struct pe, task_epilog,        codec_task_procedure,  NULL, .flags = FIELD_FOREIGN),
    FIELD( 7, "allocation_rule",    struct pe, allocation_rule,    codec_allocation_rule, "$pe_slots"),
    FIELD( 8, "control_slaves",     struct pe, control_slaves,     codec_bool,            "FALSE"),
    FIELD( 9, "job_is_first_task",  struct pe, job_is_first_task,  codec_bool,            "TRUE"),
    FIELD(10, "urgency_slots",      struct pe, urgency_slots,      codec_urgency_slots,   "min"),
    FIELD(11, "accounting_summary", struct pe, accounting_summary, codec_bool,            "FALSE", .flags = FIELD_OPTIONAL),
    FIELD(12, "qsort_args",         struct pe, qsort_args,         codec_string,          NULL, .flags = FIELD_IDLE),
    FIELD(15, "ign_sreq_on_mhost",  struct pe, spares_master_host, codec_switch,          NULL, .flags = FIELD_FOREIGN),
    FIELD(16, "master_forks_slaves", struct pe, master_forks,       codec_switch,          NULL, .flags = FIELD_FOREIGN),
    FIELD(17, "daemon_forks_slaves", struct pe, daemon_forks,       codec_switch,          NULL, .flags = FIELD_FOREIGN),
};
/* clang-format on */

const struct object_type pe_type =
    OBJECT_TYPE("parallel environment", struct pe, pe_fields, KEEPS_UNKNOWN(struct pe), .name_width = 19);
