/* Where a task's output goes. */
#include "base/file.h"
#include "model/job_paths.h"
#include "unit.h"

/* Its output and its errors, with a blank between them. */
static const char *outputs(const struct job_spec *spec, uint32_t task, const char *host)
{
    AUTO(job_files_clear) struct job_files files = { 0 };
    job_files_find(&(struct job_place){ spec, 7, task, host, NULL, "ann", "/nowhere/ann" }, false, &files);
    return kept(xasprintf("%s %s", files.output, files.errors));
}

TEST(outputs_follow_the_options)
{
    AUTO(job_spec_clear) struct job_spec spec = { .name = xstrdup("sim") };
    ASSERT_TEXT(outputs(&spec, 0, "a"), "/nowhere/ann/sim.o7 /nowhere/ann/sim.e7");
    spec.directory = xstrdup("/nowhere/$USER.d");
    ASSERT_TEXT(outputs(&spec, 3, "a"), "/nowhere/ann.d/sim.o7.3 /nowhere/ann.d/sim.e7.3");
    strv_push(&spec.stdout_paths, "=~/$JOB_NAME_$JOB_ID_$TASK_ID");
    strv_push(&spec.stdout_paths, "b=$HOSTNAME.log");
    strv_push(&spec.stderr_paths, "=/");
    ASSERT_TEXT(outputs(&spec, 0, "a"), "/nowhere/ann/sim_7_undefined /sim.e7");
    spec.merge = true;
    ASSERT_TEXT(outputs(&spec, 3, "b"), "/nowhere/ann.d/b.log /nowhere/ann.d/b.log");
}

TEST(only_regular_files_are_opened)
{
    struct error err;
    AUTO(closep) int fd = job_output_open(given_file("log", "text"), &err);
    CU_ASSERT(fd >= 0);
    CU_ASSERT(job_output_open("missing", &err) == -ENOENT);
    CU_ASSERT(mkfifo("pipe", 0600) == 0 && job_output_open("pipe", &err) == -EINVAL);
    ASSERT_CONTAINS(err.text, "no regular file");
}
