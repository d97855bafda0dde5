#include "model/end_state.h"
#include "unit.h"

TEST(each_end_has_its_state)
{
    static const struct {
        uint32_t failed, exit_status;
        bool deleted;
        const char *reason, *state;
    } ends[] = {
        { 0, 0, false, NULL, "completed" },
        { 0, 0, false, "exceeded its limit s_rt=5", "completed" },
        { 0, 7, false, NULL, "failed" },
        { 100, 139, false, NULL, "failed" },
        { 28, 0, false, "can't chdir to /its host was", "failed" },
        { 25, 99, false, NULL, "failed" },
        { 25, 0, false, "exit_status of prolog = 99", "failed" },
        { 100, 153, false, "exceeded its limit h_fsize=1M", "failed" },
        { 100, 1, false, "job 4, whose success it waited for, failed", "failed" },
        { 0, 0, true, "job 4, whose success it waited for, failed", "failed" },
        { 37, 137, false, "exceeded its limit h_rt=2", "timeout" },
        { 0, 152, false, "exceeded its limit s_cpu=2", "timeout" },
        { 37, 137, false, NULL, "timeout" },
        { 37, 0, false, "it exceeded its run time on a host that does not answer", "timeout" },
        { 100, 137, true, "deleted by advance reservation 3, which ended", "timeout" },
        { 37, 137, false, "exceeded its limit h_vmem=1G", "memory" },
        { 37, 137, false, "exceeded its limit m_mem_free=1G", "memory" },
        { 0, 127, false, "it failed under the very small limit h_vmem=4 (that is bytes)", "memory" },
        { 0, 137, false, "the host ran out of memory, and the kernel killed a process of the job", "memory" },
        { 100, 137, true, "deleted by ann@login", "deleted" },
        { 0, 0, true, NULL, "deleted" },
        { 100, 137, true, "deleted by advance reservation 3, which was deleted", "deleted" },
        { 100, 137, false, "its client has gone", "deleted" },
        { 19, 0, false, NULL, "lost" },
        { 21, 0, false, "it lost its host node2: it does not answer", "lost" },
        { 25, 0, false, "its host did not answer for longer than reschedule_unknown", "lost" },
        { 100, 0, false, "its host did not answer for longer than lost_job_timeout", "lost" },
        { 100, 137, false, "sge_execd was stopped, and killed its jobs", "lost" },
        { 100, 137, false, "its session was lost, and nobody came back", "lost" },
        { 100, 0, false, "it has reached the rerun_limit of 1 in queue q: its host was restarted", "lost" },
        { 25, 137, false, "rescheduled by root@master", "preempted" },
        { 24, 137, false, "it moves to another host", "preempted" },
    };
    for (size_t i = 0; i < ARRAY_SIZE(ends); i++)
        ASSERT_TEXT(end_state_name(end_state_of(ends[i].failed, ends[i].exit_status, ends[i].deleted, ends[i].reason)),
                    ends[i].state);
}

TEST(a_list_of_states_is_parsed_or_refused_by_name)
{
    struct error err;
    unsigned mask = 0;
    CU_ASSERT(end_states_parse("Failed,TIMEOUT, lost", &mask, &err) == 0);
    CU_ASSERT(mask == (1U << END_FAILED | 1U << END_TIMEOUT | 1U << END_LOST));
    CU_ASSERT(end_states_parse("memory,oom", &mask, &err) < 0);
    ASSERT_CONTAINS(err.text, "\"oom\"; the states are completed, failed, timeout, memory, deleted, lost, preempted");
    CU_ASSERT(end_states_parse(",", &mask, &err) < 0);
    CU_ASSERT(mask == (1U << END_FAILED | 1U << END_TIMEOUT | 1U << END_LOST));
}
