# Shepherds of the first release are suspended, deleted and accounted by the new execd, also without their directories.
# nodes: 1
# shellcheck source=testsuite/lab/faults.sh
source "${BASH_SOURCE[0]%/*}/../lab/faults.sh"
file job.sh <<'END'
#$ -cwd -j y -o /dev/null
echo $$ >>"pid.$JOB_ID"
until [ -e release ]; do sleep 0.1; done
exit 3
END
for job in 1 2 3; do quietly alice qsub job.sh; done
await 'test -s pid.1 -a -s pid.2 -a -s pid.3'
quietly qmod -sj 1
await 'is_stopped pid.1'

tar -C "$NEW_ROOT" -c . | tar -C "$SGE_ROOT" -x --no-overwrite-dir
for host in master node1; do quietly on_host $host "$SGE_ROOT/util/upgrade_modules/restart_daemons.sh"; done
check 'a new job runs' 'quick_job -sync y'
check 'a suspended job stays so' 'is_stopped pid.1'
quietly qdel 2
kill_on node1 execd
rm -r "$SGE_ROOT/default/spool/node1/active_jobs/3.1"
on_host node1 sge_execd
await_gone 2
await_gone 3
check 'a deleted job is dead, and so is one that cannot be reached' 'has_ended $(<pid.2) && has_ended $(<pid.3)'
quietly qmod -usj 1
touch release
drained
for job in 1 2 3; do qacct -j $job | awk '/^(failed|exit_status)/ { print $1, $2 }' | xargs; done
check 'each started once' '(($(cat pid.* | wc -l) == 3))'
