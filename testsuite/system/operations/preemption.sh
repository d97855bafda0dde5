# Pre-emption on real hosts: suspending, requeueing and checkpointing, each through a crash of qmaster.
# shellcheck source=testsuite/lab/faults.sh
source "${BASH_SOURCE[0]%/*}/../../lab/faults.sh"
why() { MASK='/pre-empted/!d' run qstat -why "$1"; }
file hold.sh <<'END'
#!/bin/sh
#$ -o /dev/null -j y
cd /srv/home/alice
trap '' USR2
trap 'touch saved; exit 1' USR1
[ "$USER" != alice ] || echo $$ >"pid.$JOB_ID"
until [ -e "release.$JOB_ID" ]; do sleep 0.2; done
END

echo '== the recipe of operations.md'
add_queue low.q hostlist node2 slots 1
set_queue hostlist node1
qconf -sc >complexes
echo 'vcs vcs INT <= YES YES 0 0 YES' >>complexes
run qconf -Mc complexes
run qconf -aattr exechost complex_values vcs=1 global
run qconf -aattr queue subordinate_list low.q all.q
set_sched params PREEMPT=true

echo '== a job that may not run again is suspended'
submit alice -q low.q -l vcs=1 hold.sh
await 'test -s pid.1'
submit alice -q low.q -l vcs=1 hold.sh
submit bob -q all.q -l vcs=1 hold.sh
await_state 3 r
await 'is_stopped pid.1'
crash_and_restart_qmaster
await all_hosts_report
run jobs_now
why 1
why 3
MASK='/vcs/!d' run qhost -F vcs -h node1
run queue_states
touch release.3
await_state 1 r
run jobs_now
touch release.1 release.2
drained
accounted 1 'failed|end_reason|preempted|preempted_by'
accounted 3 'failed|end_reason|preempted|preempted_by'

echo '== the job waits for a victim that takes its time, and nobody else gets the licence'
quietly qconf -mattr queue notify 0:10:0 low.q
submit alice -q low.q -r y -notify -l vcs=1 hold.sh
await 'test -s pid.4'
submit bob -q all.q -l vcs=1 hold.sh
await_state 5 t
submit carol -q low.q -l vcs=1 hold.sh
quietly qalter -p 1000 6
crash_and_restart_qmaster
await all_hosts_report
run jobs_now
why 4
why 5
on_host node2 kill -KILL "$(cat pid.4)"
await_state 5 r
run jobs_now
why 4
accounted 4 'failed|end_reason|preempted_by'
MASK='/preempted/!d; s/ +[0-9:.]+ .*//' run qacct -j 4 -brief
quietly qdel 4 5 6
drained

echo '== a job with a checkpointing environment saves its state first'
printf '%s\n' 'ckpt_name own' 'interface userdefined' 'ckpt_command none' 'migr_command none' 'restart_command none' \
  'clean_command none' 'ckpt_dir /tmp' 'signal USR1' 'when r' >own
quietly qconf -Ackpt own
quietly qconf -aattr queue ckpt_list own low.q
submit alice -q low.q -ckpt own -l vcs=1 hold.sh
await 'test -s pid.7'
submit bob -q all.q -l vcs=1 hold.sh
await_state 8 r
run ls saved
accounted 7 'failed|end_reason'
touch release.8
await_state 7 Rr

echo '== by hand'
set_sched params none
submit bob -q all.q -l vcs=1 hold.sh
run alice qmod -p 9 7
run qmod -p 9
run qmod -p 9 7 S
run qmod -p 9 7 N
await_state 9 r
run jobs_now
touch release.9
await_state 7 Rr
submit bob -q all.q -l vcs=1 hold.sh
run qmod -p 10 7 t
await_state 10 r
await_gone 7
check 'it has ended as preempted' 'qstat -s f -u alice | grep "^ *7 .*preempted"'
quietly qdel 10
drained

echo '== the job waits until the suspend_method has ended'
set_sched params PREEMPT=true
printf '#!/bin/sh\ntouch /srv/home/alice/asked\nuntil [ -e /srv/home/alice/returned ]; do sleep 0.1; done\n' | file method.sh
quietly qconf -mattr queue suspend_method "$PWD/method.sh" low.q
submit alice -q low.q -l vcs=1 hold.sh
await 'test -s pid.11'
submit bob -q all.q -l vcs=1 hold.sh
await 'test -e asked'
kill_on node2 execd
on_host node2 sge_execd >/dev/null 2>&1
await all_hosts_report
run states 12
touch returned
await_state 12 r
quietly qdel 11 12
drained

echo '== a job that fails after it has pre-empted does not do so again'
submit alice -q low.q -r y -l vcs=1 hold.sh
await 'test -s pid.13'
submit bob -q all.q -l vcs=1 -o /dev/null -j y -b y 'exit 99'
await_state 13 Rr
await 'qstat -why 14 | grep "in line"'
MASK='/pre-empts/!d' run qstat -why 14
run records_of 13
MASK='s/^[^ ]* [^ ]* //' run qconf -shistory 13

echo '== a host that does not confirm new limits'
kill -STOP "$(pid_on node2 execd)"
run qalter -when now -l h_rt=600 13
kill -CONT "$(pid_on node2 execd)"
run qalter -when now -l h_rt=48:00:00 13
