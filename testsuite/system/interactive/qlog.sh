# qlog prints and follows a job's output for its owner, from a disk that only the job's host has, and through restarts.
# shellcheck source=testsuite/lab/faults.sh
source "${BASH_SOURCE[0]%/*}/../../lab/faults.sh"
exec </dev/null
install -d -o alice /srv/lab/scratch /srv/lab/disk
start_node2() { on_host node2 unshare -m sh -c 'mount --bind /srv/lab/disk /srv/lab/scratch && sge_execd'; }
kill_on node2 execd
start_node2
file talk.sh <<'END'
#!/bin/sh
echo "out $JOB_ID $SGE_TASK_ID"
echo "err $JOB_ID" >&2
for step in 1 2; do
  until [ -e ~alice/step$step.$JOB_ID ]; do sleep 0.1; done
  echo "step $step"
done
seq 200000
END
started() { await "alice qlog -e $1 | grep err"; }

quietly alice qsub -N talk.er -l h=node2,h_vmem=30M -wd /srv/lab/scratch -o 'node1:wrong,node2:$JOB_NAME.$JOB_ID' -e /srv/lab/scratch talk.sh
started 1
check 'this host does not have the files' '[[ -z $(ls /srv/lab/scratch) ]]'
run alice qlog 1
run alice qlog -e talk.er
quietly qmod -sj 1
await_state 1 s
run on_host node1 as_user alice qlog 1
quietly qmod -usj 1

echo '-- refusals'
quietly alice qsub -h -cwd -j y -b y echo brief
quietly alice qsub -t 1-2 -cwd -j y talk.sh
quietly alice qsub -o /dev/null -cwd talk.sh
alice mkfifo pipe
exec 3<>pipe
quietly alice qsub -o pipe -cwd talk.sh
quietly alice qsub -o linked -cwd talk.sh
for job in 3.2 4 5 6; do started $job; done
install -m 600 /dev/null secret && echo secret >secret && alice ln -sf secret linked
run bob qlog 1
run qlog 1
for job in 77 2 3 3.3; do run alice qlog $job; done
for job in 4 5 6; do MASK='s/node[12]/HOST/' run alice qlog $job; done
run alice qlog
run alice qlog -e 3.2
check 'the pipe has kept what it had' 'read -r line <&3 && [[ $line == "out 5 undefined" ]]'
quietly qdel 3 4 5 6

echo '-- following'
alice qlog -f 2 >brief 2>&1 &
brief=$!
alice qlog -f 1 >followed 2>errors &
follower=$!
await 'grep out followed'
crash_and_restart_qmaster
kill_on node2 execd
kill -KILL "$(pgrep -x sge_reader)"
touch step1.1
start_node2
await 'grep "step 1" followed'
check 'a waiting job is waited for' "kill -0 $brief"
quietly qrls 2
wait $brief
echo "status $?: $(<brief)"
alice qlog -f 1 | { read -r && touch stalled && await 'test -e drink' && cat; } >slow &
slow=$!
await 'test -e stalled'
touch step2.1
wait $follower
echo "status $?: $(<errors)"
check 'all is there, once' 'cmp followed <(printf "%s\n" "out 1 undefined" "step 1" "step 2"; seq 200000)'
accounted 1 'failed|exit_status'
touch drink
wait $slow
check 'a slow reader has not held up the end, and has all too' 'cmp slow <(tail -n +2 followed)'

echo '-- a second run, and a host that is away'
file twice.sh <<'END'
#!/bin/sh
echo "run $RESTARTED"
until [ -e go.$RESTARTED ]; do sleep 0.1; done
[ $RESTARTED = 1 ] || exit 99
END
quietly alice qsub -cwd -j y -l h=node1 twice.sh
alice qlog -f 7 >runs &
await 'grep run runs'
kill_on node1 execd
run alice qlog 7
on_host node1 sge_execd
touch go.0 go.1
wait $!
echo "status $?: $(xargs <runs)"
await '! pgrep -x sge_reader'
