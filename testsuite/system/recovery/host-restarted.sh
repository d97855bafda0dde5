# A host comes back without its processes: once after a reboot, and once without its spool directory too.
# shellcheck source=testsuite/lab/faults.sh
source "${BASH_SOURCE[0]%/*}/../../lab/faults.sh"
write_counted_script
spool=$SGE_ROOT/default/spool/node1
restart_host() {
  kill_on node1 execd
  pkill -KILL -x sge_shepherd
  pkill -KILL -f node1/job_scripts/
  await '! pgrep -r S,R,D -x sge_shepherd'
  cat /proc/sys/kernel/random/uuid >"/srv/lab/boot$1"
  on_host node1 mount --bind "/srv/lab/boot$1" /proc/sys/kernel/random/boot_id
  [[ $1 == 1 ]] || rm -r "$spool/active_jobs"
  on_host node1 sge_execd
}
for rerun in y n; do alice qsub -l h=node1 -r $rerun counted.sh >/dev/null; done
await '(($(wc -l <starts) == 2))'
restart_host 1
await_gone 2
await '(($(wc -l <starts) == 3))'
alice qsub -l h=node1 -r n counted.sh >/dev/null
await '(($(wc -l <starts) == 4))'
restart_host 2
await_gone 3
touch release
drained
check 'only the job that may be rerun started again' '[[ $(cut -c1 starts | sort | xargs) == "1 1 1 2 3" ]]'
check 'each run has one record' '[[ $(records_of 1)$(records_of 2)$(records_of 3) == 311 ]]'
check 'the records say why' 'qacct -j 2 | grep "^end_reason.*restarted" && qacct -j 3 | grep "^end_reason.*restarted"'
