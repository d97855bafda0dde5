# A name stands for the jobs that had it then, however many, across renaming and a crash.
# shellcheck source=testsuite/lab/faults.sh
source "${BASH_SOURCE[0]%/*}/../../lab/faults.sh"
predecessors() { qstat -j "$1" | awk '/^jid_predecessor_list:/ { print $2 }'; }
quietly quick_job -N x -h
for _ in $(seq 11); do quietly quick_job -N x -hold_jid x; done
quietly alice qalter -N y 3
quietly quick_job -N last -hold_jid x
quietly quick_job -N x -h
crash_and_restart_qmaster
check 'an earlier job still waits for the one that was renamed' '[[ $(predecessors 12) == 1,2,3,4,5,6,7,8,9,10,11 ]]'
check 'a later one waits neither for it nor for a newcomer' '[[ $(predecessors 13) == 1,2,4,5,6,7,8,9,10,11,12 ]]'
check 'a job knows its successors' 'qstat -j 10 | grep "^jid_successor_list: *11,12,13$"'
check 'a cycle through a name is refused' 'alice qalter -hold_jid last 8 2>&1 | grep "dependency cycle"'
quietly alice qrls 1
await_accounted 13
check 'they ran in order' '[[ $(awk -F: "!/^#/ { print \$6 }" "$common/accounting" | xargs) == $(seq 13 | xargs) ]]'
