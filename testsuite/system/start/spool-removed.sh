# Jobs are controlled and accounted although the host's spool is removed, while execd runs and while it is down.
# nodes: 1
# shellcheck source=testsuite/system/start/steps.bash
source "${BASH_SOURCE[0]%/*}/steps.bash"
quietly qconf -rattr pe control_slaves TRUE mpi
file job.sh <<'END'
#$ -cwd -j y -o /dev/null -r y
echo $$ >>"pid.$JOB_ID"
until [ -e "release.$JOB_ID" ]; do sleep 0.1; done
[ -z "$PE" ] || "$SGE_BINARY_PATH/qrsh" -inherit -nostdin node1 exit 7 || exit
exit 3
END
remove_spool() { mv "$spool/node1" /srv/lab/removed && rm -r /srv/lab/removed; }
set_queue slots 8
for when in running down; do
  echo "execd is $when"
  ends=$(alice qsub -terse job.sh) deleted=$(alice qsub -terse job.sh) orphan=$(alice qsub -terse -r n job.sh)
  parallel=$(alice qsub -terse -pe mpi 2 job.sh)
  await 'test -s pid.$ends -a -s pid.$deleted -a -s pid.$orphan -a -s pid.$parallel'
  [[ $when == running ]] || kill_on node1 execd
  remove_spool
  touch "release.$ends"
  kill -KILL "$(ps -o ppid= -p "$(<"pid.$orphan")")"
  await 'has_ended $(<pid.$ends)'
  [[ $when == running ]] || on_host node1 sge_execd
  check 'a new job runs' 'alice qsub -sync y -o /dev/null -j y <<<true'
  quietly qmod -sj "$deleted"
  await 'is_stopped pid.$deleted'
  quietly qdel "$deleted"
  touch "release.$parallel"
  drained
  check 'a result arrives' '[[ $(record_field $ends exit_status) == 3 ]]'
  check 'a job can still start a task' '[[ $(record_field $parallel exit_status) == *7 ]]'
  check 'a deleted job is dead' 'has_ended $(<pid.$deleted) && [[ $(record_field $deleted exit_status) == 137 ]]'
  check 'so is one whose shepherd died' 'has_ended $(<pid.$orphan) && [[ $(record_field $orphan failed) == 19 ]]'
  check 'the spool is back' '[[ $(<"$spool/node1/execd.pid") == $(pid_on node1 execd) ]]'
done
check 'each started once' '(($(cat pid.* | wc -l) == 8))'
check 'no TMPDIR is left' '! on_host node1 ls /tmp | grep all.q'
