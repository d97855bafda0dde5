# What qalter -when now does on the hosts, without systemd. Only the guest has the right to raise a hard rlimit.
# shellcheck source=testsuite/lab/faults.sh
source "${BASH_SOURCE[0]%/*}/../../lab/faults.sh"
file job.sh <<'END'
#!/bin/bash
#$ -cwd -j y -S /bin/bash -o log.$JOB_ID
trap 'echo USR1' USR1
trap 'echo XCPU' XCPU
eval "$1"
echo $$ >"pid.$JOB_ID"
until [ -e "release.$JOB_ID" ]; do { sleep 0.2; } 2>/dev/null; done 2>/dev/null
END
start() { job=$(alice qsub -terse "${@:2}" job.sh "$1") && await "test -s pid.$job"; }
change() { quietly qalter -when now "$@" "$job"; }
ends() { accounted "$job" 'failed|exit_status|end_reason' | sed 1d; }
release() { touch "release.$job" && ends; }
# rlimit PID NAME: the soft and the hard one.
rlimit() { sed -n "s/^Max $2  *\([^ ]*\)  *\([^ ]*\).*/\1 \2/p" "/proc/$1/limits"; }
has_rlimit() { await "[[ \$(rlimit $1 '$2') == '$3' ]]" && echo "$2: $3"; }
# outlive SECONDS: a later job has run into that limit.
outlive() { alice qsub -sync y -l "h_rt=$1" -o /dev/null -j y -b y sleep 1000 >/dev/null 2>&1; }
warnings() { await "((\$(grep -c $1 log.$job) == $2))" && echo "$1: $2"; }

echo '# a limit that is added, and has passed'
start :
change -adds l_hard h_rt 1
ends

echo '# a raise outlasts execd, also under a wrapper and in a task; and so does a limit that is gone'
printf '#!/bin/sh\ntouch /srv/lab/wrapping\nuntil [ -e /srv/lab/go-on ]; do sleep 0.1; done\nsge_shepherd\n' |
  install -m 755 /dev/stdin /srv/lab/wrapper
quietly qconf -Ap "$SGE_ROOT/mpi/openmpi.template" && set_queue pe_list openmpi && set_queue slots 8
set_queue seq_no '0,[node2=1]' && set_sched queue_sort_method seqno # or the job may fill node2
start '"$SGE_BINARY_PATH/qrsh" -inherit -nostdin node2 "echo \$\$ >$PWD/task; exec sleep 1000" &' \
  -pe openmpi 10 -masterq all.q@node1 -l h_rt=8,h_vmem=900M
await 'test -s task'
change -mods l_hard h_rt 600
parallel=$job
start : -l h_rt=8
change -clears l_hard h_rt
unlimited=$job
set_conf shepherd_cmd /srv/lab/wrapper
await 'alice qsub -l h_rt=1,h=node2 -N probe -o /dev/null -j y -b y true; sleep 1; test -e /srv/lab/wrapping'
touch /srv/lab/go-on && await '! qstat -u alice | grep probe' && rm /srv/lab/go-on /srv/lab/wrapping
job=$(alice qsub -terse -l h_rt=1,h=node2 job.sh :)
await 'test -e /srv/lab/wrapping'
change -mods l_hard h_rt 600
kill_on node2 execd
touch /srv/lab/go-on
on_host node2 sge_execd >/dev/null 2>&1
await all_hosts_report
outlive 8
change -mods l_hard h_rt 2
ends
set_conf shepherd_cmd NONE
job=$unlimited && release
job=$parallel
check 'the task runs on' 'kill -0 "$(<task)"'
change -mods l_hard h_vmem 100M
has_rlimit "$(<task)" 'address space' "$((200 << 20)) $((200 << 20))"
has_rlimit "$(<"pid.$job")" 'address space' "$((800 << 20)) $((800 << 20))"
quietly qdel "$job"
await_gone "$job"

echo '# a change that execd never read'
start : -l h_rt=600,h=node1
kill -STOP "$(pid_on node1 execd)"
qalter -when now -mods l_hard h_rt 1 "$job" >/dev/null &
await 'qstat -j "$job" | grep "h_rt=1$\|h_rt=1,"'
kill_on node1 execd
on_host node1 sge_execd >/dev/null 2>&1
ends

echo '# the warning comes again for a limit that lies ahead, and is then no reason'
start : -l s_rt=600
change -mods l_hard s_rt 1
warnings USR1 1
change -mods l_hard s_rt 600 -adds l_hard h_core 2M
has_rlimit "$(<"pid.$job")" 'core file size' '2097152 2097152'
change -mods l_hard s_rt 1
warnings USR1 2
change -mods l_hard s_rt 700 -mods l_hard h_core 1M
has_rlimit "$(<"pid.$job")" 'core file size' '1048576 1048576'
release

echo '# rlimits: what a process has lowered stays, and what starts later has the new ones'
start '(ulimit -Sd 20000; echo $BASHPID >modest; exec sleep 1000) &' -l s_data=50M,h_data=900M,s_cpu=100,h_fsize=1G
await 'test -s modest'
change -mods l_hard s_data 80M -mods l_hard h_data 700M -mods l_hard s_cpu 200
has_rlimit "$(<"pid.$job")" 'data size' "$((80 << 20)) $((700 << 20))"
has_rlimit "$(<modest)" 'data size' "20480000 $((700 << 20))"
has_rlimit "$(<modest)" 'cpu time' '200 unlimited'
has_rlimit "$(<modest)" 'file size' "$((1 << 30)) $((1 << 30))"
check 'an attached command' 'await "alice qrsh -attach $job ulimit -Hd </dev/null | grep -x 716800"'
check 'a raise takes effect, or is refused with the cause' 'if qalter -when now -mods l_hard h_data 800M "$job" >said; then
  await "rlimit $(<modest) \"data size\" | grep $((800 << 20))"; else grep CAP_SYS_RESOURCE said; fi'
release

echo '# the samples go by the new limits'
start 'python3 -c "
import signal, time
signal.signal(signal.SIGXCPU, signal.SIG_IGN)
held = bytearray(b\"x\") * (60 << 20)
open(\"holds\", \"w\")
time.sleep(1000)" &' -l h_rss=1G
await 'test -e holds'
change -adds l_hard s_rss 40M
warnings XCPU 1
change -mods l_hard h_rss 50M
ends
