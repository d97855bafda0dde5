/* qstat in each dialect, against the samples that Open Cluster Scheduler and Univa Grid Engine have published. */
#include "unit.h"

#include "client/details.h"
#include "model/complex.h"
#include "qstat/text.h"
#include "qstat/xml.h"
#include "qstat/xml_details.h"

#define LIST(...) \
    { \
        (void *[]){ __VA_ARGS__, NULL }, sizeof((void *[]){ __VA_ARGS__ }) / sizeof(void *) \
    }
#define WORDS(...) \
    { \
        (char *[]){ __VA_ARGS__, NULL }, sizeof((char *[]){ __VA_ARGS__ }) / sizeof(char *) \
    }

static uint64_t local_time(const char *date, uint64_t fraction_usec)
{
    uint64_t usec = 0;
    CU_ASSERT(date_parse(date, &usec, &(struct error){ 0 }) == 0);
    return usec + fraction_usec;
}

/* These three leave the default dialect in use. */
static const char *listed(enum dialect dialect, struct settings settings, struct job_row *row)
{
    FILE *usual = stdout;
    char *text = NULL;
    size_t size;
    dialect_use(dialect);
    stdout = open_memstream(&text, &size);
    (settings.format == FORMAT_XML ? xml_print : text_print)(&settings, &(struct status){ .running = LIST(row) });
    fclose(stdout);
    stdout = usual;
    dialect_use(DIALECT_SGE);
    return kept(text);
}

static const char *detailed(enum dialect dialect, const struct job_details *job)
{
    struct buf out = { 0 };
    dialect_use(dialect);
    details_format(job, NULL, &out);
    dialect_use(DIALECT_SGE);
    return kept(buf_take(&out));
}

/* Without the blanks and newlines between elements. */
static const char *detailed_xml(enum dialect dialect, struct job_details *job)
{
    AUTO(buf_free) struct buf out = { 0 };
    struct buf joined_up = { 0 };
    dialect_use(dialect);
    xml_format_details(&(struct vec)LIST(job), &out);
    dialect_use(DIALECT_SGE);
    for (char *rest = out.data; rest;)
        buf_puts(&joined_up, text_trim(strsep(&rest, "\n")));
    return kept(buf_take(&joined_up));
}

static size_t rule_length(const char *listing)
{
    return strspn(strchr(listing, '\n') + 1, "-");
}

TEST(a_list_of_open_cluster_scheduler)
{
    struct job_row row = { 23,
                           1,
                           0.555,
                           "sleep",
                           "gcsdemo",
                           "r",
                           "112",
                           .time_usec = local_time("202603141353.38", 7),
                           .grants = LIST(&(struct grant){ "all.q", "gcs-demo", 1 }) };
    struct settings by_slot = { .each_slot = true }, xml = { .format = FORMAT_XML };
    size_t classic_rule = rule_length(listed(DIALECT_SGE, by_slot, &row));
    const char *text = listed(DIALECT_OCS, by_slot, &row);
    ASSERT_CONTAINS(text, "job-ID     prior   name       user         state submit/start at     queue                 "
                          "         master ja-task-ID");
    ASSERT_CONTAINS(text, "-\n        23 0.55500 sleep      gcsdemo      r     2026-03-14 13:53:38 all.q@gcs-demo     "
                          "            MASTER 112\n");
    CU_ASSERT(rule_length(text) == classic_rule);
    ASSERT_CONTAINS(listed(DIALECT_OCS, xml, &row), "<JAT_start_time>2026-03-14T13:53:38.000007<");
    row.time_usec++;
    ASSERT_CONTAINS(listed(DIALECT_OCS, xml, &row), "<JAT_start_time>2026-03-14T13:53:38.000008<");
    setenv("SGE_QSTAT_SGE_COMPATIBILITY", "1", 1);
    ASSERT_CONTAINS(listed(DIALECT_OCS, xml, &row), "<JAT_start_time>2026-03-14T13:53:38<");
    unsetenv("SGE_QSTAT_SGE_COMPATIBILITY");
}

TEST(a_list_of_univa)
{
    struct job_row row = { 10952548,
                           1,
                           0.0001,
                           "celeba-mt",
                           "dmueller",
                           "r",
                           "97",
                           .time_usec = local_time("202310042105.04", 0),
                           .grants = LIST(&(struct grant){ "gpu.q", "r8n03.cm.gemini", 1 }) };
    const char *text = listed(DIALECT_UGE, (struct settings){ 0 }, &row);
    ASSERT_CONTAINS(text, "job-ID     prior   name       user         state submit/start at     queue                 "
                          "         jclass                         slots ja-task-ID");
    ASSERT_CONTAINS(text, "-\n  10952548 0.00010 celeba-mt  dmueller     r     10/04/2023 21:05:04 "
                          "gpu.q@r8n03.cm.gemini                                             1 97\n");
    CU_ASSERT(rule_length(text) == 144);
    row.job_class = "long.default";
    ASSERT_CONTAINS(listed(DIALECT_UGE, (struct settings){ 0 }, &row),
                    "gemini          long.default                       1 97\n");
    ASSERT_CONTAINS(listed(DIALECT_UGE, (struct settings){ .format = FORMAT_XML }, &row), "<jclass_name>long.default<");
    CU_ASSERT(!strstr(listed(DIALECT_SGE, (struct settings){ 0 }, &row), "long"));
}

TEST(a_job_of_open_cluster_scheduler)
{
    struct task_details task = { 49,
                                 { .cpu = 0.33519, .rss = 460 * 1024, .maxrss = 3.168 * 1024 * 1024 },
                                 .start_usec = local_time("202603141345.31", 248077),
                                 .state = "r",
                                 .wallclock = 25.17414,
                                 .grants = LIST(&(struct grant){ "all.q", "gcs-demo", 1 }) };
    struct job_details job = {
        7,
        local_time("202603141337.31", 653513),
        { { { 1004, 1004, "u", "u", "h", WORDS("u", "root") } },
          "sleep",
          "sge",
          .command = "sleep",
          .arguments = WORDS("30"),
          .mail_list = WORDS("u@h"),
          .tasks = "1-1000",
          .binary = true,
          .rerun = CHOICE_YES,
          .command_line = "qsub -b y -t 1-1000 sleep 30" },
        .running = LIST(&task),
        .department = "defaultdepartment",
        .category = 2,
        .waiting_tasks = 951,
    };
    ASSERT_TEXT(
        detailed(DIALECT_OCS, &job),
        "job_number:                      7\n"
        "category_id:                     2\n"
        "exec_file:                       job_scripts/7\n"
        "submission_time:                 2026-03-14 13:37:31.653513\n"
        "submit_cmd_line:                 qsub -b y -t 1-1000 sleep 30\n"
        "effective_submit_cmd_line:       qsub -A sge -b yes -M u@h -N sleep -pty no -r yes -t 1-1000:1 sleep 30\n"
        "owner:                           u\n"
        "uid:                             1004\n"
        "group:                           u\n"
        "gid:                             1004\n"
        "groups:                          1004(u),0(root)\n"
        "account:                         sge\n"
        "mail_list:                       u@h\n"
        "notify:                          FALSE\n"
        "job_name:                        sleep\n"
        "priority:                        0\n"
        "jobshare:                        0\n"
        "restart:                         y\n"
        "env_list:                        NONE\n"
        "job_args:                        30\n"
        "script_file:                     sleep\n"
        "department:                      defaultdepartment\n"
        "sync_options:                    n\n"
        "job-array tasks:                 1-1000:1\n"
        "pending_tasks:                   951\n"
        "binding:                         NONE\n"
        "job_state                  49:   r\n"
        "usage                      49:   wallclock=00:00:25.174140,cpu=00:00:00.335190,mem=0.00000 GBs,io=0.00000,"
        "ioops=0,iow=00:00:00.000000,vmem=N/A,maxvmem=N/A,rss=460.000K,maxrss=3.168M\n"
        "exec_binding_list          49:   NONE\n"
        "exec_queue_list            49:   all.q@gcs-demo=1\n"
        "exec_host_list             49:   gcs-demo=1\n"
        "start_time                 49:   2026-03-14 13:45:31.248077\n"
        "resource_map               49:   NONE\n");
    task.grants = (struct vec)LIST(&(struct grant){ "a.q", "host1", 1 }, &(struct grant){ "b.q", "host1", 3 },
                                   &(struct grant){ "a.q", "host2", 8 });
    task.map_grants =
        (struct vec)LIST(&(struct map_grant){ "gpu", "GPU1", "node1" }, &(struct map_grant){ "gpu", "GPU2", "node1" });
    ASSERT_CONTAINS(detailed(DIALECT_OCS, &job), "exec_host_list             49:   host1=4,host2=8\n");
    ASSERT_CONTAINS(detailed(DIALECT_OCS, &job), "resource_map               49:   gpu=node1=(GPU1 GPU2)\n");
}

TEST(a_job_of_univa)
{
    struct task_details task = { 1,
                                 .start_usec = local_time("201902271742.00", 884999),
                                 .state = "r",
                                 .wallclock = 3601.7,
                                 .grants = LIST(&(struct grant){ "all.q", "at027", 1 }),
                                 .consumed = LIST(&(struct resource_row){ "mem_req", "8G", TYPE_MEMORY, 0x1p33 }) };
    struct job_details job = {
        .spec = { { .hard = WORDS("h_rt=979200"), .pe = "def_slot", .slot_range = "1" },
                  .command_line = "qsub job.sh" },
        .running = LIST(&task),
        .department = "defaultdepartment",
        .category = 4,
    };
    ASSERT_CONTAINS(detailed(DIALECT_UGE, &job),
                    "hard resource_list:         h_rt=979200\n"
                    "notify:                     FALSE\n"
                    "priority:                   0\n"
                    "jobshare:                   0\n"
                    "parallel environment:       def_slot range: 1\n"
                    "department:                 defaultdepartment\n"
                    "binding:                    NONE\n"
                    "mbind:                      NONE\n"
                    "submit_cmd:                 qsub job.sh\n"
                    "category_id:                4\n"
                    "request_dispatch_info:      FALSE\n"
                    "start_time            1:    02/27/2019 17:42:00.884\n"
                    "job_state             1:    r\n"
                    "exec_host_list        1:    at027:1\n"
                    "granted_req.          1:    mem_req=8.000G\n"
                    "usage                 1:    wallclock=01:00:01, cpu=00:00:00, mem=0.00000 GBs, io=0.00000 GB, "
                    "iow=0.000 s, ioops=0, vmem=N/A, maxvmem=N/A\n");
}

static struct job_details *scoped_job(void)
{
    static char *hard[] = { "h_rt=60", NULL }, *master[] = { "gpu=1", NULL }, *slave[] = { "h_vmem=1G", NULL },
                *queues[] = { "b.q", NULL };
    static struct resource_row rows[] = { { "h_rt", "60" }, { "gpu", "1" }, { "h_vmem", "1G" } };
    static void *lists[][2] = { { &rows[0] }, { &rows[1] }, { &rows[2] } };
    static struct job_details job = {
        1,
        .spec = { { .hard = { hard, 1 },
                    .master_hard = { master, 1 },
                    .slave_hard = { slave, 1 },
                    .slave_queues = { queues, 1 },
                    .slave_rule = "4",
                    .job_class = "big",
                    .department = "lab",
                    .bind_amount = 2,
                    .bind_unit = "S",
                    .bind_type = "host" },
                  .command = "x",
                  .bind_instance = "env",
                  .memory_binding = "cores",
                  .umask = "027",
                  .together = true },
        .hard = { lists[0], 1 },
        .master_hard = { lists[1], 1 },
        .slave_hard = { lists[2], 1 },
        .department = "lab",
    };
    return &job;
}

TEST(each_dialect_shows_each_option_once)
{
    static const char *const values[] = { " h_rt=60\n", " gpu=1\n", " h_vmem=1G\n", " b.q\n", " 4\n",
                                          " big\n",     " lab\n",   " cores\n",     " 027\n" };
    for (enum dialect dialect = 0; dialect < DIALECT_COUNT; dialect++) {
        const char *text = detailed(dialect, scoped_job());
        for (size_t i = 0; i < ARRAY_SIZE(values); i++) {
            ASSERT_CONTAINS(text, values[i]);
            CU_ASSERT(!strstr(text_or(strstr(text, values[i]), " ") + 1, values[i]));
        }
        ASSERT_CONTAINS(text, dialect == DIALECT_SGE ? "bamount:                    2\n"
                                                     : " bamount=2,binstance=env,btype=host,bunit=S\n");
    }
    ASSERT_CONTAINS(detailed(DIALECT_OCS, scoped_job()), "\nmaster_hard_resource_list:       gpu=1\n"
                                                         "slave_hard_resource_list:        h_vmem=1G\n"
                                                         "slave_hard_queue_list:           b.q\n");
    ASSERT_CONTAINS(detailed(DIALECT_OCS, scoped_job()), " -scope slave -l h_vmem=1G -scope global ");
}

TEST(scoped_requests_in_lists_and_xml)
{
    struct job_row row = {
        1, 1, 0, "n", "o", "r", .grants = LIST(&(struct grant){ "q", "h", 1 }), .details = LIST(scoped_job())
    };
    ASSERT_CONTAINS(
        listed(DIALECT_SGE, (struct settings){ .requests = true }, &row),
        "       Master Hard Resources: gpu=1 (0.000000)\n       Slave Hard Resources: h_vmem=1G (0.000000)\n");
    const char *text = listed(DIALECT_OCS, (struct settings){ .requests = true, .format = FORMAT_XML }, &row);
    ASSERT_CONTAINS(text,
                    "<master_hard_request name=\"gpu\" resource_contribution=\"0.000000\">1</master_hard_request>");
    ASSERT_CONTAINS(text, "<slave_hard_req_queue>b.q</slave_hard_req_queue>");
    text = detailed_xml(DIALECT_OCS, scoped_job());
    ASSERT_CONTAINS(text, "<JB_request_set_list><ulong_sublist><JRS_scope>0</"
                          "JRS_scope><JRS_hard_resource_list><qstat_l_requests><CE_name>h_rt<");
    ASSERT_CONTAINS(text, "<JRS_scope>1</JRS_scope><JRS_hard_resource_list><qstat_l_requests><CE_name>gpu<");
    ASSERT_CONTAINS(
        text,
        "</JRS_hard_queue_list><JRS_allocation_rule>4</JRS_allocation_rule></ulong_sublist></JB_request_set_list>");
    CU_ASSERT(!strstr(text, "JB_hard_resource_list") && !strstr(text, "JB_slave"));
    ASSERT_CONTAINS(detailed_xml(DIALECT_SGE, scoped_job()),
                    "<JB_slave_hard_resource_list><qstat_l_requests><CE_name>h_vmem<");
    text = detailed_xml(DIALECT_SGE, &(struct job_details){ 0 });
    CU_ASSERT(!strstr(text, "JB_bamount") && !strstr(text, "JB_tcon"));
}

TEST(what_was_typed_stays_one_line_and_variables_have_no_values)
{
    struct job_details job = { .spec = { .command_line = "qsub x 'a\nowner: root' \xff",
                                         .command = "x",
                                         .variables = WORDS("TOKEN=secret"),
                                         .stdout_paths = WORDS("=/a b", "n1=/c"),
                                         .start_after_usec = local_time("203001021314.15", 0) } };
    ASSERT_CONTAINS(detailed(DIALECT_UGE, &job), " qsub x 'a owner: root' \xef\xbf\xbd\n");
    ASSERT_CONTAINS(detailed(DIALECT_OCS, &job), " qsub -a 203001021314.15 -o '/a b,n1:/c' -pty no -v TOKEN x\n");
    job.hides_variables = true;
    CU_ASSERT(!strstr(detailed(DIALECT_OCS, &job), "env_list"));
}
