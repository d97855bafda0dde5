/* Pre-emption and qalter -when now, on the real core with simulated hosts. */
#include "cluster.h"
#include "model/job_edit.h"
#include "sched/describe.h"
#include "unit.h"

#define LONG 9000
#define ANN (&people[0])

/* The queue q is above low. Each host has `slots` for both together. */
static void open_tiers(uint32_t hosts, uint32_t slots, uint32_t licences, const char *aapre)
{
    AUTO(buf_free) struct buf names = { 0 };
    for (uint32_t i = 0; i < hosts; i++)
        buf_printf(&names, " h%u", i);
    cluster_open(names.data, slots);
    put(KIND_COMPLEX,
        "name lic\nshortcut lic\ntype INT\nrelop <=\nrequestable YES\nconsumable JOB\ndefault 0\naapre %s", aapre);
    put(KIND_HOST, "hostname global\ncomplex_values lic=%u", licences);
    for (uint32_t i = 0; i < hosts; i++)
        put(KIND_HOST, "hostname h%u\ncomplex_values slots=%u", i, slots);
    put(KIND_QUEUE, "qname low\nhostlist %s\nslots %u\npe_list wide smp\nload_thresholds NONE", names.data, slots);
    put(KIND_QUEUE, "qname q\nsubordinate_list low=99");
    put(KIND_SCHED_CONFIG, "name scheduler\nparams PREEMPT=true");
}

static uint32_t run_for_a_while(const char *options)
{
    uint32_t id = qsub(ANN, LONG, options);
    pass(TRANSFER_SECONDS + 1);
    return id;
}

/* A letter for each job: its run's, w while it waits, and - when it is gone. The result is kept(). */
static const char *letters(void)
{
    struct buf text = { 0 };
    for (uint32_t id = 1; id <= core_totals(cluster.core).last_job; id++) {
        const struct job *job = core_job(cluster.core, id);
        buf_puts(&text, !job ? "-" : job->run_count ? core_run_activity(cluster.core, LIST_FIRST(&job->runs)) : "w");
    }
    return kept(buf_take(&text));
}

/* Returns the replies, which are kept(). */
static const char *act(const struct identity *who, struct action action, const char *targets)
{
    size_t before = cluster.story.size;
    strv_split(&action.targets, targets, " ");
    core_act(cluster.core, (struct caller){ who, &cluster }, &action);
    action_clear(&action);
    settle();
    return kept(xstrdup(cluster.story.data + before));
}

static void qdel(const char *targets)
{
    act(&root, (struct action){ VERB_DELETE }, targets);
    pass(TRANSFER_SECONDS + 1);
}

static const char *qalter_now(const struct identity *who, const char *resource, const char *targets)
{
    struct action action = { VERB_ALTER, .at_once = true };
    strv_push(&action.changes, "l_hard");
    strv_push_owned(&action.edits, xasprintf("l_hard %c%s", EDIT_PUT, resource));
    return act(who, action, targets);
}

TEST(the_youngest_of_the_fewest_gives_way)
{
    open_tiers(2, 8, 12, "NO");
    run_for_a_while("-q low -r y -l lic=8");
    run_for_a_while("-q low -r y -l lic=2");
    run_for_a_while("-q low -r y -l lic=1");
    run_for_a_while("-q low -r y -l lic=1");
    run_for_a_while("-q low -r y");
    run_for_a_while("-q q -l lic=2");
    ASSERT_TEXT(letters(), "rwrrrr");
    run_for_a_while("-q q -l lic=1");
    ASSERT_TEXT(letters(), "rwrwrrr");
    cluster_close();
}

TEST(the_host_that_needs_fewest_is_chosen)
{
    open_tiers(2, 4, 0, "NO");
    run_for_a_while("-q low@h0 -r y");
    for (int i = 0; i < 4; i++)
        run_for_a_while("-q low@h1 -r y");
    run_for_a_while("-q q -pe smp 4");
    ASSERT_TEXT(letters(), "wrrrrr");
    cluster_close();
}

TEST(nothing_gives_way_in_vain)
{
    open_tiers(1, 4, 2, "NO");
    run_for_a_while("-q q -r y -l lic=1");
    run_for_a_while("-q low -r y -l lic=1");
    run_for_a_while("-q q -l lic=2");
    ASSERT_TEXT(letters(), "rrw");
    qdel("1 2 3");
    run_for_a_while("-q low -r n -l lic=2"); /* suspended, it would keep them */
    run_for_a_while("-q q -l lic=1");
    ASSERT_TEXT(letters(), "---rw");
    put(KIND_COMPLEX, "name lic\naapre YES");
    pass(TRANSFER_SECONDS + 1);
    ASSERT_TEXT(letters(), "---Sr");
    cluster_close();
}

TEST(what_a_suspended_victim_frees_goes_to_no_other_job_of_its_queue)
{
    open_tiers(1, 8, 3, "YES");
    run_for_a_while("-q low -l lic=3");
    run_for_a_while("-q low -l lic=1 -p 0");
    run_for_a_while("-q q -l lic=1");
    run_for_a_while("-q q -l lic=1");
    ASSERT_TEXT(letters(), "Swrr");
    qdel("3");
    ASSERT_TEXT(letters(), "Sw-r");
    put(KIND_SCHED_CONFIG, "name scheduler\nparams none");
    put(KIND_HOST, "hostname global\ncomplex_values lic=1");
    qdel("4");
    ASSERT_TEXT(letters(), "rw--");
    cluster_close();
}

TEST(a_victim_resumes_when_another_job_frees_what_it_needs)
{
    open_tiers(1, 8, 2, "YES");
    run_for_a_while("-q low -l lic=1");
    run_for_a_while("-q low -l lic=1");
    run_for_a_while("-q low -l lic=1");
    run_for_a_while("-q q -l lic=1");
    ASSERT_TEXT(letters(), "rSwr");
    qdel("1");
    ASSERT_TEXT(letters(), "-rwr");
    cluster_close();
}

TEST(quotas_ids_and_exclusive_hosts_are_freed_too)
{
    open_tiers(1, 4, 0, "NO");
    put(KIND_COMPLEX,
        "name gpu\nshortcut gpu\ntype RSMAP\nrelop <=\nrequestable YES\nconsumable YES\ndefault 0\naapre YES");
    put(KIND_COMPLEX, "name alone\nshortcut alone\ntype BOOL\nrelop EXCL\nrequestable YES\nconsumable YES\ndefault 0");
    put(KIND_HOST, "hostname h0\ncomplex_values slots=4,gpu=2(a b),alone=true");
    run_for_a_while("-q low -l gpu=1");
    run_for_a_while("-q low -l gpu=1");
    run_for_a_while("-q q -l gpu=1");
    const struct run *urgent = LIST_FIRST(&core_job(cluster.core, 3)->runs);
    ASSERT_TEXT(((struct map_grant *)urgent->allocation->map_grants.items[0])->id, "b");
    qdel("1");
    ASSERT_TEXT(letters(), "-Sr"); /* a GPU is free, but not its own */
    qdel("3");
    run_for_a_while("-q q -l alone=true");
    ASSERT_TEXT(letters(), "-S-r");
    qdel("4");
    put(KIND_QUOTA, "name quota\nenabled TRUE\nlimit users {*} to slots=1");
    run_for_a_while("-q q");
    ASSERT_TEXT(letters(), "-S--r");
    qdel("5");
    ASSERT_TEXT(letters(), "-r---");
    cluster_close();
}

TEST(queues_that_are_below_each_other_on_different_hosts_do_not_preempt)
{
    open_tiers(2, 4, 1, "YES");
    put(KIND_QUEUE, "qname q\nsubordinate_list NONE,[h0=low]");
    put(KIND_QUEUE, "qname low\nsubordinate_list NONE,[h1=q]");
    run_for_a_while("-q low@h1 -r y -l lic=1");
    run_for_a_while("-q q@h0 -r y -l lic=1");
    ASSERT_TEXT(letters(), "rw");
    cluster_close();
}

TEST(by_hand_each_letter_frees_what_it_says)
{
    open_tiers(1, 1, 1, "YES");
    run_for_a_while("-q q -r n -l lic=1");
    run_for_a_while("-q q -l lic=1");
    ASSERT_CONTAINS(act(ANN, (struct action){ VERB_PREEMPT }, "2 1"), "must be operator");
    ASSERT_CONTAINS(act(&root, (struct action){ VERB_PREEMPT, .displacement = DISPLACE_SLOTS }, "2 1"),
                    "could not start");
    ASSERT_CONTAINS(act(&root, (struct action){ VERB_PREEMPT, .displacement = DISPLACE_REQUEUE }, "2 1"),
                    "may not run again");
    ASSERT_CONTAINS(act(&root, (struct action){ VERB_PREEMPT }, "1 2"), "no task that waits");
    ASSERT_TEXT(act(&root, (struct action){ VERB_PREEMPT, .displacement = DISPLACE_CONSUMABLES }, "2 1"),
                "root has pre-empted job 1 for job 2\n");
    run_for_a_while("-q q");
    ASSERT_TEXT(letters(), "Nrw");
    ASSERT_CONTAINS(act(&root, (struct action){ VERB_PREEMPT, .displacement = DISPLACE_END }, "3 2"),
                    "pre-empted job 2");
    pass(TRANSFER_SECONDS + 1);
    ASSERT_TEXT(letters(), "N-r");
    qdel("3");
    ASSERT_TEXT(letters(), "r--");
    cluster_close();
}

TEST(the_scheduler_does_not_undo_what_was_done_by_hand)
{
    open_tiers(1, 4, 1, "YES");
    run_for_a_while("-q q -r y -l lic=1");
    run_for_a_while("-q low -r y -l lic=1");
    act(&root, (struct action){ VERB_PREEMPT }, "2 1");
    pass(20);
    ASSERT_TEXT(letters(), "wr");
    cluster_close();
}

TEST(a_job_does_not_displace_its_own_tasks)
{
    open_tiers(1, 4, 1, "YES");
    act(&root, (struct action){ VERB_DISABLE_QUEUE }, "q");
    run_for_a_while("-r y -l lic=1 -t 1-2");
    act(&root, (struct action){ VERB_ENABLE_QUEUE }, "q");
    pass(20);
    CU_ASSERT(LIST_FIRST(&core_job(cluster.core, 1)->runs)->record.task == 1);
    cluster_close();
}

static void report_licences(const char *pair)
{
    core_host_load(cluster.core, core_host(cluster.core, "h0"), &(struct strv){ (char *[]){ (char *)pair, NULL }, 1 });
    pass(TRANSFER_SECONDS + 1);
}

TEST(a_licence_that_a_sensor_counts_is_lent_once)
{
    open_tiers(1, 8, 10, "YES");
    run_for_a_while("-q low -l lic=1");
    report_licences("global:lic=-2");
    run_for_a_while("-q q -l lic=1");
    run_for_a_while("-q q -l lic=1");
    ASSERT_TEXT(letters(), "rww");
    report_licences("global:lic=0");
    ASSERT_TEXT(letters(), "Srw");
    ASSERT_CONTAINS(qalter_now(&root, "lic=2", "2"), "global has 1 too little of lic free");
    qdel("3 2");
    ASSERT_TEXT(letters(), "r--");
    cluster_close();
}

TEST(a_victim_stays_suspended_when_aapre_is_taken_back)
{
    open_tiers(1, 4, 1, "YES");
    run_for_a_while("-q low -l lic=1");
    run_for_a_while("-q q -l lic=1");
    put(KIND_COMPLEX, "name lic\naapre NO");
    pass(1);
    ASSERT_TEXT(letters(), "Sr");
    cluster_close();
}

TEST(single_tasks_change_alone)
{
    open_tiers(1, 4, 2, "NO");
    run_for_a_while("-q q -l lic=1 -t 1-3");
    ASSERT_TEXT(qalter_now(ANN, "lic=0", "1/1"), "modified the resources of running job-array task 1.1\n");
    pass(1);
    CU_ASSERT(core_job(cluster.core, 1)->run_count == 3);
    ASSERT_TEXT(joined(&job_request(core_job(cluster.core, 1))->hard, ","), "lic=1");
    ASSERT_CONTAINS(qalter_now(ANN, "h_vmem=8", "1/2"), "would end job-array task 1.2 at once");
    ASSERT_CONTAINS(qalter_now(ANN, "h_rt=0", "1"), "would end");
    cluster_close();
}

struct holder {
    uint32_t host, slots, licences;
};

/* By trying each set. Returns more than `count` if none will do. */
static uint32_t fewest_for(const struct holder *runs, uint32_t count, struct holder wanted, uint32_t licences)
{
    uint32_t fewest = count + 1;
    for (uint32_t set = 0; set < 1U << count; set++) {
        uint32_t used[3] = { 0 }, taken = 0;
        for (uint32_t i = 0; i < count; i++) {
            used[runs[i].host] += set >> i & 1 ? 0 : runs[i].slots;
            taken += set >> i & 1 ? 0 : runs[i].licences;
        }
        if (MIN(used[0], MIN(used[1], used[2])) + wanted.slots <= 4 && taken + wanted.licences <= licences)
            fewest = MIN(fewest, (uint32_t)__builtin_popcount(set));
    }
    return fewest;
}

TEST(victims_are_as_few_as_by_trying_every_set)
{
    for (episode = 0; episode < 150; episode++) {
        struct holder runs[9], wanted = { 0, 1 + draw(4), draw(2) ? draw(6) : 0 };
        uint32_t count = 0, used[3] = { 0 }, taken = 0, licences = 4 + draw(4), displaced = 0;
        open_tiers(3, 4, licences, "YES");
        for (int tries = 0; tries < 20 && count < ARRAY_SIZE(runs); tries++) {
            struct holder run = { draw(3), 1 + draw(3), draw(3) };
            if (used[run.host] + run.slots > 4 || taken + run.licences > licences)
                continue;
            used[run.host] += run.slots;
            taken += run.licences;
            runs[count++] = run;
            AUTO(freep) char *options = xasprintf("-q low@h%u -pe smp %u -l lic=%u", run.host, run.slots, run.licences);
            run_for_a_while(options);
        }
        AUTO(freep) char *options = xasprintf("-q q -pe smp %u -l lic=%u", wanted.slots, wanted.licences);
        run_for_a_while(options);
        uint32_t fewest = fewest_for(runs, count, wanted, licences);
        for (const char *letter = letters(); *letter; letter++)
            displaced += *letter == 'S';
        bool is_right = fewest > count ? displaced == 0 : displaced == fewest && letters()[count] == 'r';
        if (!is_right)
            printf("%s%s, and %u would do\n", cluster.story.data, letters(), fewest);
        CU_ASSERT(is_right);
        cluster_close();
    }
}

TEST(an_owner_lowers_and_an_operator_raises_into_what_is_free)
{
    open_tiers(1, 4, 3, "NO");
    run_for_a_while("-q q -l lic=3,h_rt=9999");
    run_for_a_while("-q q -l lic=1");
    ASSERT_CONTAINS(qalter_now(ANN, "lic=1", "1"), "modified the resources of running job 1");
    pass(TRANSFER_SECONDS + 1);
    ASSERT_TEXT(letters(), "rr");
    ASSERT_CONTAINS(qalter_now(ANN, "lic=2", "1"), "must be operator to raise lic");
    ASSERT_CONTAINS(qalter_now(ANN, "h_rt=10000", "1"), "must be operator to raise h_rt");
    ASSERT_CONTAINS(qalter_now(&root, "lic=3", "1"), "global has 1 too little of lic free");
    ASSERT_TEXT(joined(&job_request(core_job(cluster.core, 1))->hard, ","), "lic=1,h_rt=9999");
    ASSERT_CONTAINS(qalter_now(&root, "arch=lx-amd64", "1"), "arch cannot change");
    ASSERT_CONTAINS(qalter_now(&root, "lic=2", "1"), "modified the resources");
    run_for_a_while("-q q -l lic=1");
    ASSERT_TEXT(letters(), "rrw");
    cluster_close();
}

TEST(more_time_may_pass_the_queue_but_no_advance_reservation)
{
    cluster_open("h0", 1);
    put(KIND_QUEUE, "qname q\nh_rt 2000");
    run_for_a_while("-l h_rt=1000");
    qrsub(5000, 1000, 1);
    ASSERT_CONTAINS(qalter_now(&root, "h_rt=6000", "1"), "an advance reservation needs 1 of its slots");
    ASSERT_CONTAINS(qalter_now(&root, "h_rt=4000", "1"), "later runs of job 1 keep the old request");
    ASSERT_TEXT(joined(&job_request(core_job(cluster.core, 1))->hard, ","), "h_rt=1000");
    CU_ASSERT(LIST_FIRST(&core_job(cluster.core, 1)->runs)->terms->seconds == 4000);
    qrsub(3000, 100, 1);
    CU_ASSERT(!core_advance(cluster.core, 2));
    cluster_close();
}

TEST(a_record_has_the_mean_of_a_consumable_that_changed)
{
    open_tiers(1, 4, 8, "NO");
    run_for_a_while("-q q -l lic=8,h_rt=9999");
    const struct run *run = LIST_FIRST(&core_job(cluster.core, 1)->runs);
    pass(96);
    qalter_now(ANN, "lic=0", "1");
    qalter_now(ANN, "h_rt=5000", "1");
    AUTO(request_freep) struct request *request = object_copy(&request_type, allocation_request(run->allocation));
    resource_changes_average(&run->record.changes, core_catalog(cluster.core), run->record.start_usec,
                             run->record.start_usec + 400 * USEC_PER_SEC, request);
    ASSERT_TEXT(joined(&request->hard, ","), "lic=2,h_rt=5000");
    cluster_close();
}
