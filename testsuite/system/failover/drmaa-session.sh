# A DRMAA session beside a master that is stopped, and one behind a relay, follow the new master.
# shellcheck source=testsuite/lab/faults.sh
source "${BASH_SOURCE[0]%/*}/../../lab/faults.sh"
write_counted_script
add_shadow node1 600
cat >session.c <<'END'
#include <drmaa.h>
#include <stdio.h>
int main(void)
{
    char why[DRMAA_ERROR_STRING_BUFFER] = "", job[DRMAA_JOBNAME_BUFFER];
    drmaa_job_template_t *wanted;
    int status, exited = 0;
#define WHY why, sizeof why
    int failed = drmaa_init(NULL, WHY) || drmaa_allocate_job_template(&wanted, WHY) ||
                 drmaa_set_attribute(wanted, DRMAA_REMOTE_COMMAND, "./counted.sh", WHY) ||
                 drmaa_set_attribute(wanted, DRMAA_NATIVE_SPECIFICATION, "-cwd -j y -o /dev/null", WHY);
    for (int round = 0; round < 2 && !failed; round++)
        failed = drmaa_run_job(job, sizeof job, wanted, WHY) ||
                 drmaa_wait(job, NULL, 0, &status, DRMAA_TIMEOUT_WAIT_FOREVER, NULL, WHY) ||
                 drmaa_wifexited(&exited, status, WHY) || !exited;
    return failed ? puts(why), 1 : drmaa_exit(WHY);
}
END
library=$SGE_ROOT/lib/$SGE_ARCH
cc -o session session.c "-I$SGE_ROOT/include" "-L$library" "-Wl,-rpath,$library" -ldrmaa
alice ./session &
beside=$!
on_host node2 as_user alice ./session &
afar=$!
await '(($(wc -l <starts) == 2))'
kill -STOP "$(qmaster_pid)"
quietly on_host node1 "$common/sgemaster" -migrate
touch release
check 'both see their job end, and run another' 'wait $beside && wait $afar && (($(wc -l <starts) == 4))'
