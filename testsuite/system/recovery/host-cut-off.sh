# A host falls silent. Its jobs are rescheduled, deleted or left as asked, and it kills the stale ones on its return.
# shellcheck source=testsuite/lab/faults.sh
source "${BASH_SOURCE[0]%/*}/../../lab/faults.sh"
write_counted_script
set_conf load_report_time 0:0:1 max_unheard 0:0:3 reschedule_unknown 0:0:1
quietly qmod -d all.q@node2
for rerun in y n n n; do alice qsub -r $rerun counted.sh >/dev/null; done
await '(($(wc -l <starts) == 4))'
quietly qmod -e all.q@node2
cut_off node1
alice qdel 3 >/dev/null
check 'a forced deletion takes effect at once' 'qdel -f 4 && [[ -z $(states 4) ]]'
await 'grep "1 node2" starts'
check 'the host is unknown' '[[ $(qselect -qs u) == all.q@node1 ]]'
await_gone 3
check 'the job that may not be rerun stays' '[[ $(states 2) == r ]]'
reconnect node1
await all_hosts_report
await '[[ $(ls "$SGE_ROOT/default/spool/node1/active_jobs") == 2.1 ]]'
check 'the stale jobs are dead' '(($(pgrep -cf "node1/job_scripts/[134]") == 0))'
touch release
drained
check 'each run has one record' '[[ $(records_of 1)$(records_of 2)$(records_of 3)$(records_of 4) == 2111 ]]'
check 'the job that stayed ends well' 'qacct -j 2 | grep "^failed *0"'
check 'no slot is left in use' '(($(qstat -f | grep -c " 0/0/4 ") == 2))'
