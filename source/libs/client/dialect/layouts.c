#include "client/dialect/layouts.h"

#include "client/dialect/style.h"
#include "wire/rows.h"

/* clang-format off */
#define USED(member) #member, offsetof(struct task_details, usage.member)
#define WALLCLOCK "wallclock", offsetof(struct task_details, wallclock)
#define RELATIVES "predecessors successors task_predecessors task_successors"
/* The fact `bindings` says all of these in one line. */
#define BINDINGS "bindings -binding -bamount -bunit -btype -bfilter -binstance"

static const struct details_layout sge = {
    .lines = "job_number exec_file submission_time dl owner uid group gid origin a A cwd e ckpt c c_interval R j "
             "l_hard l_soft m M +notify N o i p +js q_hard q_soft r S verify v CMDARGS masterq script_size script_file "
             "script_ptr pe_name hold_jid hold_jid_ok hold_jid_fail hold_jid_ad_ok " RELATIVES " validation version ot P ar t tc ac +binding * "
             "job_type",
    .labels = (const struct relabel[]){ { 0 } },
    .label_width = 28, .pe_label_width = 23, .date = DATE_LONG,
    .task_lines = (const struct task_line[]){
        { "usage",        10, 4, 12, TASK_USAGE },
        { "binding",      10, 4, 12, TASK_BINDING, "NONE" },
        { "unbound",      10, 4, 12, TASK_UNBOUND },
        { "resource_map", 12, 4, 10, TASK_MAP },
        { 0 } },
    .error_line = { "error reason", 18, 4, 6 },
    .usage = (const struct usage_item[]){
        { USED(cpu), USAGE_TIME },        { USED(mem), USAGE_NUMBER, 5, " GB s" }, { USED(io), USAGE_NUMBER, 5, " GB" },
        { USED(vmem), USAGE_SIZE, 3 },    { USED(maxvmem), USAGE_SIZE, 3 },
        { 0 } },
    .usage_separator = ", ",
};

#define OCS_TASK(label) label, 17, 11, 3
static const struct details_layout ocs = {
    .lines = "job_number category_id exec_file submission_time command_line effective_line dl owner uid group gid "
             "groups origin a A ckpt c c_interval cwd e R j l_hard l_soft q_hard q_soft par masterl masterq master_par "
             "slave_l_hard slave_q_hard slave_par m M +notify N o i +p +js r S verify +v CMDARGS script_size "
             "script_file script_ptr pe_name hold_jid hold_jid_ok hold_jid_fail hold_jid_ad_ok " RELATIVES " validation version ot P department "
             "-dept ar sync_options t tc pending_tasks ac " BINDINGS " *",
    .labels = (const struct relabel[]){
        { "command_line", "submit_cmd_line:" },        { "l_hard", "hard_resource_list:" },
        { "l_soft", "soft_resource_list:" },           { "masterl", "master_hard_resource_list:" },
        { "masterq", "master_hard_queue_list:" },      { "master_par", "master_allocation_rule:" },
        { "slave_l_hard", "slave_hard_resource_list:" }, { "slave_q_hard", "slave_hard_queue_list:" },
        { "slave_par", "slave_allocation_rule:" },     { "pe_name", "parallel_environment:" },
        { "tc", "task_concurrency:" },
        { 0 } },
    .label_width = 33, .pe_label_width = 33, .date = DATE_SORTABLE_USEC,
    .task_lines = (const struct task_line[]){
        { OCS_TASK("job_state"),         TASK_STATE },
        { OCS_TASK("usage"),             TASK_USAGE },
        { OCS_TASK("exec_binding_list"), TASK_HOST_BINDING, "NONE" },
        { OCS_TASK("exec_queue_list"),   TASK_QUEUES },
        { OCS_TASK("exec_host_list"),    TASK_HOSTS },
        { OCS_TASK("start_time"),        TASK_START },
        { OCS_TASK("resource_map"),      TASK_MAP, "NONE" },
        { OCS_TASK("unbound"),           TASK_UNBOUND },
        { 0 } },
    .error_line = { OCS_TASK("error reason") },
    .by_task = true, .slots_mark = "=",
    .usage = (const struct usage_item[]){
        { WALLCLOCK, USAGE_TIME, 6 },     { USED(cpu), USAGE_TIME, 6 },     { USED(mem), USAGE_NUMBER, 5, " GBs" },
        { USED(io), USAGE_NUMBER, 5 },    { USED(ioops), USAGE_NUMBER },    { USED(iow), USAGE_TIME, 6 },
        { USED(vmem), USAGE_SIZE, 3 },    { USED(maxvmem), USAGE_SIZE, 3 }, { USED(rss), USAGE_SIZE, 3 },
        { USED(maxrss), USAGE_SIZE, 3 },
        { 0 } },
    .usage_separator = ",",
};

#define UGE_TASK(label) label, 18, 4, 4
static const struct details_layout uge = {
    .lines = "job_number jc exec_file submission_time dl owner uid group gid origin a A cwd e ckpt c c_interval R j "
             "l_hard l_soft masterl m M +notify N o i +p +js q_hard q_soft r S verify v CMDARGS masterq script_size "
             "script_file script_ptr pe_name hold_jid hold_jid_ok hold_jid_fail hold_jid_ad_ok " RELATIVES " validation version ot P department "
             "-dept ar t tc ac " BINDINGS " +mbind * command_line category_id dispatch_info",
    .labels = (const struct relabel[]){ { "command_line", "submit_cmd:" }, { 0 } },
    .label_width = 28, .pe_label_width = 28, .date = DATE_TABLE_MSEC,
    .task_lines = (const struct task_line[]){
        { UGE_TASK("start_time"),     TASK_START },
        { UGE_TASK("job_state"),      TASK_STATE },
        { UGE_TASK("exec_host_list"), TASK_HOSTS },
        { UGE_TASK("granted_req."),   TASK_CONSUMED },
        { UGE_TASK("usage"),          TASK_USAGE },
        { UGE_TASK("binding"),        TASK_HOST_BINDING },
        { UGE_TASK("unbound"),        TASK_UNBOUND },
        { UGE_TASK("resource_map"),   TASK_MAP },
        { 0 } },
    .error_line = { UGE_TASK("error reason") },
    .slots_mark = ":",
    .usage = (const struct usage_item[]){
        { WALLCLOCK, USAGE_TIME },            { USED(cpu), USAGE_TIME },            { USED(mem), USAGE_NUMBER, 5, " GBs" },
        { USED(io), USAGE_NUMBER, 5, " GB" }, { USED(iow), USAGE_NUMBER, 3, " s" }, { USED(ioops), USAGE_NUMBER },
        { USED(vmem), USAGE_SIZE, 3 },        { USED(maxvmem), USAGE_SIZE, 3 },     { USED(rss), USAGE_SIZE_IF_KNOWN, 3 },
        { USED(maxrss), USAGE_SIZE_IF_KNOWN, 3 },
        { 0 } },
    .usage_separator = ", ",
};
/* clang-format on */

const struct details_layout *details_layout(void)
{
    static const struct details_layout *const layouts[DIALECT_COUNT] = {
        [DIALECT_SGE] = &sge, [DIALECT_OCS] = &ocs, [DIALECT_UGE] = &uge
    };
    return layouts[dialect_in_use()];
}
