# A parallel job has a task on a host that falls silent. The job still ends, and the task dies when the host is back.
# shellcheck source=testsuite/lab/faults.sh
source "${BASH_SOURCE[0]%/*}/../../lab/faults.sh"
set_conf load_report_time 0:0:1 max_unheard 0:0:3
set_queue slots 1
quietly qconf -rattr pe control_slaves TRUE mpi
file job.sh <<'END'
#$ -cwd -j y -o /dev/null -S /bin/sh
"$SGE_BINARY_PATH/qrsh" -inherit -nostdin node2 sleep 7777 &
until [ -e release ]; do sleep 0.2; done
END
alice qsub -pe mpi 2 -masterq all.q@node1 job.sh >/dev/null
await 'pgrep -fx "sleep 7777"'
cut_off node2
touch release
await_gone 1
check 'its slots are free' '(($(qstat -f | grep -c " 0/0/1 ") == 2))'
reconnect node2
await '! pgrep -fx "sleep 7777"'
await '[[ -z $(ls "$SGE_ROOT/default/spool/node2/active_jobs") ]]'
check 'the host takes jobs again' 'quick_job -sync y -l h=node2'
