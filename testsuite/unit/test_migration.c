/* Reading what other Grid Engines say of their jobs and reservations. The samples of 8.1.9 are excerpts of its output;
 * the others follow the documents of Univa Grid Engine and Open Cluster Scheduler. */
#include "unit.h"

#include "base/clock.h"
#include "migrate/backlog.h"
#include "migrate/old_advance.h"
#include "migrate/old_job.h"
#include "migrate/times.h"
#include "model/task.h"

#define TAG(name, text) "<" #name ">" text "</" #name ">\n"
#define ITEM(text) TAG(element, text)
#define VARIABLE(name, value) TAG(job_sublist, TAG(VA_variable, name) TAG(VA_value, value))
#define RESOURCE(name, value) TAG(qstat_l_requests, TAG(CE_name, name) TAG(CE_valtype, "3") TAG(CE_stringval, value))
#define RANGE(first, last, step) ITEM(TAG(RN_min, #first) TAG(RN_max, #last) TAG(RN_step, #step))
#define JOB(id, time, rest) ITEM(TAG(JB_job_number, #id) TAG(JB_submission_time, time) TAG(JB_owner, "ann") rest)
#define AFTER(list, id) TAG(list, ITEM(TAG(JRE_job_number, #id)))
#define ROW(id, letters, list) "<job_list state=\"x\">" TAG(JB_job_number, #id) TAG(state, letters) list "</job_list>\n"
#define DOCUMENT(text) "<?xml version='1.0'?>\n<job_info  xmlns:xsd=\"http://x/y\">\n" text "</job_info>\n"
#define NOON UINT64_C(1773489600000000) /* 2026-03-14 */

static struct xml_node *parsed(const char *text, size_t size, bool percent_lt)
{
    return xml_parse(&(struct xml_document){ text, text + size, percent_lt }, text);
}

static int read_job(const char *text, bool percent_lt, struct imported_job *job, struct strv *lost, struct error *err)
{
    AUTO(xml_node_freep) struct xml_node *element = parsed(text, strlen(text), percent_lt);
    CU_ASSERT_PTR_NOT_NULL_FATAL(element);
    return old_job_read(element, job, lost, err);
}

TEST(times_of_every_kind)
{
    static const struct {
        const char *text;
        uint64_t usec;
    } cases[] = {
        { "1773489600", NOON },
        { "1773489600250", NOON + 250000 },
        { "1773489600000007", NOON + 7 },
        { "2026-03-14T12:00:00", NOON },
        { "2026-03-14T12:00:00.000007", NOON + 7 },
        { "2026-03-14 12:00:00.25", NOON + 250000 },
        { "03/14/2026 12:00:00.250", NOON + 250000 },
        { "0", 0 },
    };
    uint64_t usec;
    for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
        CU_ASSERT(old_time_parse(cases[i].text, &usec) && usec == cases[i].usec);
    CU_ASSERT_FALSE(old_time_parse("2026-03-14T12:00:00+01:00", &usec));
    CU_ASSERT_FALSE(old_time_parse("99999999999999999999999", &usec));
}

/* clang-format off */
static const char classic[] = JOB(3, "1773489600",
    TAG(JB_group, "lab") TAG(JB_job_name, "a&amp;b") TAG(JB_account, "a%lt;c") TAG(JB_merge_stderr, "true")
    TAG(JB_mail_list, ITEM(TAG(MR_user, "a") TAG(MR_host, "b")) ITEM(TAG(MR_user, "c") TAG(MR_host, "")))
    TAG(JB_hard_resource_list, RESOURCE("h_rt", "3600"))
    TAG(JB_shell_list, ITEM(TAG(PN_path, "/bin/sh") TAG(PN_host, "")) ITEM(TAG(PN_path, "/bin/bash") TAG(PN_host, "n1")))
    TAG(JB_env_list, VARIABLE("__SGE_PREFIX__O_HOST", "login") ITEM(TAG(VA_variable, "E"))
                     VARIABLE("X", " 1\n2,&quot;%lt;/VA_value&gt;&amp;amp;\r\xff\x02"))
    "<JB_job_args><job args>" TAG(ST_name, "a b") "</job args><job args></job args></JB_job_args>"
    TAG(JB_jid_request_list, ITEM(TAG(JRE_job_number, "0") TAG(JRE_job_name, "run")))
    TAG(JB_jid_request_list, ITEM(TAG(JRE_job_number, "0") TAG(JRE_job_name, "run")))
    TAG(JB_ja_tasks, ITEM(TAG(JAT_task_number, "4") TAG(JAT_message_list, ITEM(TAG(QIM_message, "no such file")))))
    TAG(JB_checkpoint_name, "own") TAG(JB_checkpoint_attr, "6") TAG(JB_mail_options, "1835008") TAG(JB_priority, "1019")
    TAG(JB_pe, "mp*") TAG(JB_pe_range, RANGE(2, 4, 1) RANGE(8, 8, 1)) TAG(JB_ja_structure, RANGE(2, 6, 2))
    TAG(JB_type, "448") TAG(JB_nurg, "0.5")
    TAG(JB_binding, ITEM(TAG(BN_strategy, "linear_automatic") TAG(BN_type, "1") TAG(BN_parameter_n, "2147483647"))));

static const char univa[] = JOB(3000000, "1773489600250",
    TAG(JB_execution_time, "1773489660000") TAG(JB_jc_name, "long.large") TAG(JB_department, "defaultdepartment")
    TAG(JB_hard_resource_list, RESOURCE("m_mem_free", "4G")) TAG(JB_master_hard_resource_list, RESOURCE("gpu", "1"))
    TAG(JB_env_list, VARIABLE("X", "%lt;&lt;&#10;&#xe9;&#8364;&bogus;")) TAG(JB_mbind, "no_bind")
    TAG(JB_ja_structure, RANGE(1, 1, 1)) TAG(JB_type, "0") TAG(JB_preemption, "0.000000") "<JB_cgroups/>"
    TAG(JB_report_usage_list, ITEM(TAG(ST_name, "cpu"))));

static const char scoped[] = JOB(23, "2026-03-14T12:00:00.000007",
    TAG(JB_deadline, "1773489600000009") TAG(JB_pe, "mpi") TAG(JB_pe_range, RANGE(5, 5, 1)) TAG(JB_pty, "1")
    TAG(JB_request_set_list,
        ITEM(TAG(JRS_scope, "0") TAG(JRS_hard_resource_list, RESOURCE("h_rt", "60"))
             TAG(JRS_soft_queue_list, ITEM(TAG(QR_name, "fast.q"))))
        ITEM(TAG(JRS_scope, "1") TAG(JRS_hard_queue_list, ITEM(TAG(QR_name, "head.q"))) TAG(JRS_allocation_rule, "1"))
        ITEM(TAG(JRS_scope, "2") TAG(JRS_hard_resource_list, RESOURCE("gpu", "2"))))
    TAG(JB_binding, ITEM(TAG(BN_amount, "2") TAG(BN_unit, "3"))));
/* clang-format on */

TEST(a_job_of_8_1_9)
{
    AUTO(imported_job_clear) struct imported_job job = { 0 };
    AUTO(strv_free) struct strv lost = { 0 };
    const struct job_spec *spec = &job.spec;
    CU_ASSERT_EQUAL(read_job(classic, true, &job, &lost, &(struct error){ 0 }), 0);
    CU_ASSERT(job.submitted_usec == NOON && spec->merge && spec->binary && spec->no_shell && !spec->interaction);
    CU_ASSERT(spec->request.priority == -5 && spec->mail_events == (MAIL_ABORT | MAIL_BEGIN | MAIL_END));
    ASSERT_TEXT(spec->name, "a&b");
    ASSERT_TEXT(spec->account, "a<c");
    ASSERT_TEXT(spec->request.owner.host, "login");
    ASSERT_TEXT(spec->request.slot_range, "2-4,8");
    ASSERT_TEXT(spec->tasks, "2-6:2");
    ASSERT_TEXT(spec->checkpoint_occasions, "sx");
    ASSERT_TEXT(spec->binding, "pe linear:slots");
    ASSERT_TEXT(joined(&spec->mail_list, "|"), "a@b|c");
    ASSERT_TEXT(joined(&spec->shells, "|"), "=/bin/sh|n1=/bin/bash");
    ASSERT_TEXT(joined(&spec->origin, "|"), "SGE_O_HOST=login");
    ASSERT_TEXT(joined(&spec->variables, "|"), "E=|X= 1\n2,\"</VA_value>&amp;\r\xff\x02");
    ASSERT_TEXT(joined(&spec->arguments, "|"), "a b|");
    ASSERT_TEXT(joined(&spec->after_jobs, "|"), "run");
    ASSERT_TEXT(joined(&job.errors, "|"), "4=no such file");
    CU_ASSERT_EQUAL(lost.count, 0);
}

TEST(a_job_of_univa)
{
    AUTO(imported_job_clear) struct imported_job job = { 0 };
    AUTO(strv_free) struct strv lost = { 0 };
    CU_ASSERT_EQUAL(read_job(univa, false, &job, &lost, &(struct error){ 0 }), 0);
    CU_ASSERT(job.submitted_usec == NOON + 250000 && job.spec.start_after_usec == NOON + 60 * USEC_PER_SEC);
    CU_ASSERT(!job.spec.tasks && !job.spec.memory_binding && !job.spec.request.department);
    ASSERT_TEXT(job.spec.request.job_class, "long.large");
    ASSERT_TEXT(joined(&job.spec.request.hard, "|"), "m_mem_free=4G");
    ASSERT_TEXT(joined(&job.spec.request.master_hard, "|"), "gpu=1");
    ASSERT_TEXT(joined(&job.spec.variables, "|"), "X=%lt;<\n\xc3\xa9\xe2\x82\xac&bogus;");
    ASSERT_TEXT(joined(&lost, "|"), "JB_report_usage_list");
}

TEST(a_job_of_open_cluster_scheduler)
{
    AUTO(imported_job_clear) struct imported_job job = { 0 };
    AUTO(strv_free) struct strv lost = { 0 };
    const struct request *request = &job.spec.request;
    CU_ASSERT_EQUAL(read_job(scoped, false, &job, &lost, &(struct error){ 0 }), 0);
    CU_ASSERT(job.submitted_usec == NOON + 7 && request->deadline_usec == NOON + 9 && job.spec.terminal == CHOICE_YES);
    ASSERT_TEXT(joined(&request->hard, "|"), "h_rt=60");
    ASSERT_TEXT(joined(&request->soft_queues, "|"), "fast.q");
    ASSERT_TEXT(joined(&request->master_queues, "|"), "head.q");
    ASSERT_TEXT(joined(&request->slave_hard, "|"), "gpu=2");
    ASSERT_TEXT(request->master_rule, "1");
    ASSERT_TEXT(joined(&lost, "|"), "JB_binding");
}

TEST(a_value_that_cannot_be_read_is_named)
{
    AUTO(imported_job_clear) struct imported_job job = { 0 };
    struct error err;
    CU_ASSERT(read_job(JOB(1, "5", TAG(JB_execution_time, "soon")), false, &job, &(struct strv){ 0 }, &err) < 0);
    ASSERT_CONTAINS(err.text, "JB_execution_time is \"soon\"");
}

TEST(a_part_of_an_element_is_none_and_any_damage_is_safe)
{
    for (size_t size = 1; size < strlen(classic) - 1; size++) {
        AUTO(freep) char *part = memcpy(xmalloc(size), classic, size);
        CU_ASSERT_PTR_NULL(parsed(part, size, true));
    }
    for (int trial = 0; trial < 2000; trial++) {
        AUTO(freep) char *text = xstrdup(trial % 2 ? classic : scoped);
        AUTO(imported_job_clear) struct imported_job job = { 0 };
        AUTO(strv_free) struct strv lost = { 0 };
        text[1 + draw((uint32_t)strlen(text) - 1)] = "<>/&# 9x"[draw(8)];
        AUTO(xml_node_freep) struct xml_node *element = parsed(text, strlen(text), true);
        if (element && old_job_read(element, &job, &lost, &(struct error){ 0 }) == 0)
            CU_ASSERT(job.submitted_usec > 0);
    }
}

static const char *groups_text(const struct vec *groups)
{
    struct buf text = { 0 };
    EACH (const struct task_group, group, groups)
        buf_printf(&text, "%u-%u:%u=%u ", group->first, group->last, group->step, group->state);
    return kept(buf_take(&text));
}

/* clang-format off */
static void given_backlog(void)
{
    given_file("all.xml", DOCUMENT(
        ROW(1, "hqw", "") ROW(2, "r", TAG(tasks, "3")) ROW(2, "EhRq", TAG(tasks, "5,7-9:2"))
        ROW(3, "hqw", TAG(tasks, "1-9:1")) ROW(4, "qw", "") ROW(5, "hqw", "")));
    given_file("hu.xml", DOCUMENT(ROW(2, "EhRq", TAG(tasks, "7")) ROW(99, "hqw", "")));
    given_file("ho.xml", DOCUMENT(""));
    given_file("hs.xml", DOCUMENT(""));
    given_file("details.xml", DOCUMENT(
        JOB(1, "5", AFTER(JB_jid_predecessor_list, 5))
        JOB(2, "5", TAG(JB_ja_structure, RANGE(1, 9, 2)))
        JOB(3, "5", AFTER(JB_ja_ad_predecessor_list, 2) AFTER(JB_jid_predecessor_list, 77))
        JOB(4, "5", "<JB_job_name>a<b</JB_job_name>")
        JOB(5, "5", AFTER(JB_jid_predecessor_list, 4))));
}
/* clang-format on */

TEST(a_backlog_is_in_order_and_holds_what_waits_for_the_old_cluster)
{
    AUTO(backlog_free) struct backlog backlog = { 0 };
    AUTO(imported_job_clear) struct imported_job array = { 0 }, pairs = { 0 }, orphan = { 0 };
    AUTO(buf_free) struct buf order = { 0 };
    given_backlog();
    CU_ASSERT_EQUAL_FATAL(backlog_read(&backlog, ".", &(struct error){ 0 }), 0);
    EACH (const struct backlog_job, job, &backlog.order)
        buf_printf(&order, "%u ", job->id);
    ASSERT_TEXT(order.data, "4 5 1 2 3 ");
    CU_ASSERT_PTR_NULL(xml_parse(&backlog.details, backlog_find(&backlog, 4)->details));
    backlog_find(&backlog, 2)->arrives = true;
    backlog_fill(&backlog, backlog_find(&backlog, 2), &array);
    backlog_fill(&backlog, backlog_find(&backlog, 3), &pairs);
    backlog_fill(&backlog, backlog_find(&backlog, 5), &orphan);
    ASSERT_TEXT(groups_text(&array.waiting), "5-5:1=48 7-9:2=48 ");
    ASSERT_TEXT(groups_text(&array.held), "7-7:1=1 ");
    ASSERT_TEXT(groups_text(&pairs.held), "3-4:1=4 ");
    ASSERT_TEXT(joined(&pairs.spec.after_tasks, "|"), "2");
    CU_ASSERT(pairs.task_predecessors.count == 1 && pairs.predecessors.count == 0 && orphan.predecessors.count == 0);
    ASSERT_TEXT(groups_text(&orphan.held), "1-2147483647:1=4 ");
}

TEST(a_listing_that_is_cut_off_is_refused)
{
    AUTO(backlog_free) struct backlog backlog = { 0 };
    struct error err;
    given_backlog();
    given_file("hs.xml", "<job_info>\n  <job_info>\n  </job_info>\n");
    CU_ASSERT(backlog_read(&backlog, ".", &err) < 0);
    ASSERT_CONTAINS(err.text, "hs.xml\" is cut off");
}

#define RESERVATION(start, end) \
    "----\nid   3\nname   a<b\nowner   ann\nstate   r\nstart_time   " start "\nend_time   " end \
    "\nsubmission_time   " start "\n"

TEST(a_reservation_of_8_1_9)
{
    AUTO(reservation_clear) struct reservation old = { 0 };
    AUTO(strv_free) struct strv lost = { 0 };
    CU_ASSERT_EQUAL(
        old_advance_read(
            RESERVATION(
                "03/14/2026 12:00:00",
                "03/14/2026 13:00:00") "message  a\nmessage  b\n"
                                       "group  root\nresource_list  licence=1, arch=lx*|a&b\nerror_handling  true\n"
                                       "granted_slots_list  all.q@n1=3,all.q@n2=1\ngranted_parallel_environment  mp* "
                                       "slots 2,4\n"
                                       "master hard queue_list  all.q@n1\nmail_options  be\nmail_list  "
                                       "a@b,c@NONE\nacl_list  ann,@staff\nxacl_list  bob\n",
            &old, &lost, &(struct error){ 0 }),
        0);
    CU_ASSERT(old.id == 3 && old.start_usec == NOON && old.end_usec == NOON + 3600 * USEC_PER_SEC && old.hard_errors);
    CU_ASSERT(old.grants.count == 2 && old.mail_events == (MAIL_BEGIN | MAIL_END) && lost.count == 0);
    ASSERT_TEXT(old.name, "a<b");
    ASSERT_TEXT(old.request.slot_range, "2,4");
    ASSERT_TEXT(joined(&old.request.hard, ";"), "licence=1;arch=lx*|a&b");
    ASSERT_TEXT(joined(&old.request.master_queues, ";"), "all.q@n1");
    ASSERT_TEXT(joined(&old.mail_list, ";"), "a@b;c");
    ASSERT_TEXT(joined(&old.users, ";"), "ann;@staff;!bob");
}

TEST(a_reservation_of_open_cluster_scheduler)
{
    AUTO(reservation_clear) struct reservation old = { 0 };
    AUTO(strv_free) struct strv lost = { 0 };
    CU_ASSERT_EQUAL(
        old_advance_read(RESERVATION("2026-03-14 12:00:00.000007",
                                     "2026-03-14 13:00:00.000007") "exec_queue_list  all.q@n1=3\nbinding  bamount=2\n",
                         &old, &lost, &(struct error){ 0 }),
        0);
    CU_ASSERT(old.start_usec == NOON + 7 && old.grants.count == 1 && ((struct grant *)old.grants.items[0])->slots == 3);
    ASSERT_TEXT(joined(&lost, ";"), "binding");
}

TEST(a_value_cannot_pass_for_a_line_of_a_reservation)
{
    AUTO(reservation_clear) struct reservation old = { 0 };
    struct error err;
    CU_ASSERT(old_advance_read(
                  RESERVATION("1", "2") "resource_list  x=a\ngranted_slots_list  q@n1=99\ngranted_slots_list  q@n1=1\n",
                  &old, &(struct strv){ 0 }, &err) < 0);
    ASSERT_CONTAINS(err.text, "granted_slots_list twice");
}
