# A failed predecessor that qalter adds ends the tasks that wait, and leaves those that run.
# shellcheck source=testsuite/lab/faults.sh
source "${BASH_SOURCE[0]%/*}/../../lab/faults.sh"
write_wait_script
alice qsub -sync y -o /dev/null -j y -b y false >/dev/null 2>&1
quietly alice qsub -t 1-3 -tc 1 wait.sh
await_state 2 'r qw'
quietly alice qalter -hold_jid_ok 1 2
await_accounted 2 2
crash_and_restart_qmaster
touch release
drained
check 'the task that ran has succeeded' 'qacct -j 2 -t 1 | grep "^exit_status  *0"'
check 'the others were given up' 'qacct -j 2 -t 3 | grep "^end_reason.*job 1,"'
quietly quick_job -h
quietly quick_job -hold_jid_ok 3
quietly alice qalter -hold_jid_ok NONE 4
await_accounted 4
check 'NONE takes a dependency away' 'qacct -j 4 | grep "^exit_status  *0"'
