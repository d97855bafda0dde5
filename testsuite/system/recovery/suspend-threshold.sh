# Jobs that a suspend threshold has stopped stay so while their execd is away, and under the next qmaster.
# shellcheck source=testsuite/lab/faults.sh
source "${BASH_SOURCE[0]%/*}/../../lab/faults.sh"
write_wait_script
set_queue suspend_interval 00:00:01
add_queue other.q hostlist node2
for _ in 1 2; do alice qsub -q all.q@node1 wait.sh >/dev/null; done
both() { echo "$(states 1) $(states 2)"; }
await '[[ $(both) == "r r" ]]'
set_queue suspend_thresholds mem_total=9000G
await '[[ $(both) == "T T" ]]'
# A start time falls due at a tick of qmaster's clock, and so do thresholds.
after_some_ticks() { quietly quick_job -sync y -q other.q -a "$(date -d '+3 seconds' +%Y%m%d%H%M.%S)"; }
kill_on node1 execd
after_some_ticks
run both
crash_and_restart_qmaster
after_some_ticks
run both
on_host node1 sge_execd
set_queue suspend_thresholds NONE
await '[[ $(both) == "r r" ]]'
touch release
drained
