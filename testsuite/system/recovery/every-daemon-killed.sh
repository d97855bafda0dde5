# A running job, and a client on another host that waits for it, outlast a kill -9 of each daemon.
# shellcheck source=testsuite/lab/faults.sh
source "${BASH_SOURCE[0]%/*}/../../lab/faults.sh"
write_wait_script
on_host node2 as_user alice qsub -sync y -l h=node1 wait.sh >waited 2>&1 &
await_state 1 r
await 'pgrep -f job_scripts/1'
for pid in $(pgrep -x 'sge_(qmaster|execd|relayd)'); do kill -KILL "$pid" && await "has_ended $pid"; done
start_qmaster
for host in node1 node2; do on_host $host "$SGE_ROOT/default/common/sgeexecd" start >/dev/null; done
check 'the job still runs' '[[ $(states 1) == r ]]'
touch release
check 'the client gets its status' 'wait $! && grep "Job 1 exited with exit code 0" waited'
check 'it has one record' '(($(qacct -j 1 | grep -c ^jobnumber) == 1))'
