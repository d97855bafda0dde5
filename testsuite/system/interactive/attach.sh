# qrsh -attach: inside any kind of running job, for its owner alone, and without a trace in how the job ends.
# shellcheck source=testsuite/lab/faults.sh
source "${BASH_SOURCE[0]%/*}/../../lab/faults.sh"
exec </dev/null
write_wait_script
install -d -o alice work && cp -p wait.sh work
started() { await "pgrep -f job_scripts/$1"; }

(cd work && quietly alice qsub -N serial -l h=node2,h_vmem=200M,h_fsize=1M -v COLOUR=red -umask 027 -binding linear:1 wait.sh)
started 1
run alice qrsh -attach 1 'echo $HOSTNAME $JOB_ID $JOB_NAME $COLOUR $PWD $TMPDIR $(ulimit -v) $(ulimit -f) $(umask); echo oops >&2; exit 7'
check 'it has the cores of the job' '[[ $(alice qrsh -attach 1 grep Cpus_allowed_list /proc/self/status) == "$(grep Cpus_allowed_list "/proc/$(pgrep -of job_scripts/1)/status")" ]]'
run alice env JOB_ID=99 SHAPE=round qrsh -V -attach serial -cwd 'echo $JOB_ID $SHAPE $PWD'
run alice qrsh -attach 1 'kill -KILL $$'
run alice qrsh -attach 1 echo -X -attach
check 'input arrives whole' '[[ $(seq 300000 | alice qrsh -attach 1 cat | md5sum) == "$(seq 300000 | md5sum)" ]]'
check 'without a command it is a shell on a terminal' 'echo "tty; echo job=\$JOB_ID; exit 5" | alice qrsh -attach 1 >shell; (($? == 5)) && grep /dev/pts/ shell && grep job=1 shell'
check 'it has only its three descriptors' '[[ $(alice qrsh -attach 1 ls /proc/self/fd | xargs) == "0 1 2 3" ]]'

echo '-- refusals'
quietly alice qsub -h -N twin wait.sh
quietly alice qsub -t 1-3 -tc 2 -N twin wait.sh
await_state 3 'r r qw'
run bob qrsh -attach 1 true
run bob qrsh -attach serial true
run qrsh -attach 1 true
for job in 77 nosuch 1.2 2 3 3.3 3.4 twin; do run alice qrsh -attach $job true; done
run alice qrsh -attach 1 -l h_rt=5 true
run alice qrsh -attach
alice qrsh -attach 1 'echo $$ >pid; until [ -e resumed ]; do sleep 0.1; done; echo resumed' &
await 'test -s work/pid'
quietly qmod -sj 1
await 'is_stopped work/pid'
run alice qrsh -attach 1 true
touch work/resumed
quietly qmod -usj 1
wait $!

echo '-- other kinds of job'
run alice qrsh -attach 3.2 'echo $JOB_ID.$SGE_TASK_ID'
quietly qdel 2 3
quietly alice qsub -pe mpi 2 -l h=node1 wait.sh
started 4
quietly qconf -rattr pe control_slaves TRUE mpi
quietly alice qsub -pe mpi 2 -l h=node1 wait.sh
started 5
alice qrsh -l h=node2 -cwd ./wait.sh &
await_state 6 r
check 'node1 is full' 'queue_states | grep "all.q@node1 0/4/4"'
for job in 4 5 6; do run alice qrsh -attach $job 'echo $JOB_ID $NSLOTS $HOSTNAME'; done
touch release
wait $!

echo '-- signals, a client that goes, and restarts'
as_user alice qrsh -attach 1 'trap "exit 9" USR1; touch listens; while :; do sleep 0.1; done' 2>/dev/null &
await 'test -e work/listens'
kill -USR1 $!
wait $!
echo "status $?"
as_user alice qrsh -attach 1 'trap "" HUP; sleep 1234' &
disown
await 'pgrep -fx "sleep 1234"'
kill -KILL $!
await '! pgrep -fx "sleep 1234"'
alice qrsh -attach 1 'setsid sleep 2345 & touch waits; until [ -e again ]; do sleep 0.1; done; echo still here; sleep 3456' >long 2>&1 &
long=$!
await 'test -e work/waits'
kill_on node2 execd
crash_and_restart_qmaster
alice qrsh -attach 1 touch again &
on_host node2 sge_execd
wait $!
await 'grep "still here" long'

echo '-- the end of the job'
touch work/release
wait $long
echo "status $?"
cat long
await_gone 1
check 'nothing is left' '! pgrep -fx "sleep (2345|3456)" && ! pgrep -x sge_attached'
drained
for job in 1 4 5 6; do accounted $job 'failed|exit_status|end_reason'; done
