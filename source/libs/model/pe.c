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

static const struct codec codec_allocation_rule = { .storage = STORE_STRING, .accept = accept_allocation_rule };
static const struct codec codec_urgency_slots = { .storage = STORE_STRING, .accept = accept_urgency_slots };

/* clang-format off */
static const struct field pe_fields[] = {
    FIELD( 1, "pe_name",            struct pe, name,               codec_name,            "template"),
    FIELD( 2, "slots",              struct pe, slots,              codec_u32,             "0"),
    USER_LIST_FIELDS(3, struct pe, codec_names, NULL),
    FIELD( 5, "start_proc_args",    struct pe, start_procedure,    codec_procedure,       NULL),
    FIELD( 6, "stop_proc_args",     struct pe, stop_procedure,     codec_procedure,       NULL),
    FOREIGN_FIELD(13, "per_pe_task_prolog", struct pe, 0, NULL, FIELD_IDLE),
    FOREIGN_FIELD(14, "per_pe_task_epilog", struct pe, 1, NULL, FIELD_IDLE),
    FIELD( 7, "allocation_rule",    struct pe, allocation_rule,    codec_allocation_rule, "$pe_slots"),
    FIELD( 8, "control_slaves",     struct pe, control_slaves,     codec_bool,            "FALSE"),
    FIELD( 9, "job_is_first_task",  struct pe, job_is_first_task,  codec_bool,            "TRUE"),
    FIELD(10, "urgency_slots",      struct pe, urgency_slots,      codec_urgency_slots,   "min"),
    FIELD(11, "accounting_summary", struct pe, accounting_summary, codec_bool,            "FALSE", .flags = FIELD_OPTIONAL),
    FIELD(12, "qsort_args",         struct pe, qsort_args,         codec_string,          NULL, .flags = FIELD_IDLE),
    FOREIGN_FIELD(15, "ign_sreq_on_mhost",   struct pe, 2, NULL, FIELD_IDLE),
    FOREIGN_FIELD(16, "master_forks_slaves", struct pe, 3, NULL, FIELD_IDLE),
    FOREIGN_FIELD(17, "daemon_forks_slaves", struct pe, 4, NULL, FIELD_IDLE),
};
/* clang-format on */

const struct object_type pe_type =
    OBJECT_TYPE("parallel environment", struct pe, pe_fields, KEEPS_UNKNOWN(struct pe), .name_width = 19);
