# Each task of an array that is given up is accounted and listed, once, and stays so across a crash.
# shellcheck source=testsuite/lab/faults.sh
source "${BASH_SOURCE[0]%/*}/../../lab/faults.sh"
quietly quick_job -N first -h
quietly quick_job -N second -t 1-300 -hold_jid_ok first
quietly quick_job -N third -hold_jid_ok second
quietly alice qdel 1
crash_and_restart_qmaster
drained
tasks() { sort -n | cmp - <(seq 300); }
check 'each task has one record' 'qacct -j 2 | awk "/^taskid/ { print \$2 }" | tasks'
check 'which names the cause' 'qacct -j 2 -t 217 | grep "^end_reason.*job 1,"'
crash_and_restart_qmaster
check 'each is among the finished jobs' 'qstat -s z -u alice | awk "\$1 == 2 { print \$NF }" | tasks'
check 'the next job is given up in its turn' 'qacct -j 3 | grep "^end_reason.*job 2,"'
