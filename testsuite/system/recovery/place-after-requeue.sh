# A rescheduled job stays at the end of the line under the next qmaster.
# shellcheck source=testsuite/lab/faults.sh
source "${BASH_SOURCE[0]%/*}/../../lab/faults.sh"
write_counted_script
set_queue hostlist node1 && set_queue slots 1
alice qsub -r y counted.sh >/dev/null
await 'test -s starts'
alice qsub counted.sh >/dev/null
quietly qmod -d all.q
quietly qmod -rj 1
await_state 1 Rq
crash_and_restart_qmaster
touch release
quietly qmod -e all.q
drained
run cut -c1 starts
