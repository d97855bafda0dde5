# shellcheck shell=bash disable=SC2016
# Without systemd too, a parallel job's script, tasks and logins on a host have one memory limit between them.
# shellcheck source=testsuite/lab/faults.sh
source "${BASH_SOURCE[0]%/*}/../../lab/faults.sh"
quietly qconf -Ap "$SGE_ROOT/mpi/openmpi.template"
quietly qconf -mattr pe allocation_rule 4 openmpi
set_queue pe_list openmpi && set_queue slots 40
file hog <<'END'
#!/usr/bin/python3
# hog NAME MEGABYTES: takes them once go.NAME exists, and frees them once free.NAME does.
import os, signal, sys, time
name = sys.argv[1]
def note(what): open(f'{what}.{name}', 'a').write(f'{os.getpid()}\n')
def wait(what):
    while not os.path.exists(f'{what}.{name}'): time.sleep(0.05)
signal.signal(signal.SIGXCPU, lambda *_: note('warned'))
note('up'); wait('go')
held = b'x' * (int(sys.argv[2]) << 20)
note('holds'); wait('free')
del held
note('freed'); wait('end')
END
file job.sh <<'END'
#$ -S /bin/bash -cwd -j y -pe openmpi 8 -masterq all.q@node1
task() { "$SGE_BINARY_PATH/qrsh" -inherit -nostdin -cwd "$1" exec ./hog "${@:2}" & }
trap : XCPU
eval "$1"
until wait; do :; done
END
# Each job has 4 x 50M on each host.
start() { job=$(alice qsub -terse -l "$1=50M" job.sh "$2"); }
take() { for name; do touch "go.$name" && await "test -s holds.$name"; done; }
outcome() { await_gone "$job" && echo "$1:" "$(qacct -j "$job" | awk '/^failed/ { print $2 } /^end_reason/' | xargs)"; }
# sampled: a job that is over its limit by itself has been ended, three times in a row.
sampled() { for _ in 1 2 3; do alice qsub -sync y -o /dev/null -j y -l h_rss=1M -b y sleep 1000 &>/dev/null; done; }

touch go.{a,b,c,d,e,f}
start h_rss './hog a 120 & task node1 b 120'
outcome 'the script and a task'
start h_rss 'task node2 c 120; task node2 d 120'
outcome 'two tasks on another host'
start h_vmem 'task node2 e 120; task node2 f 120'
outcome 'h_vmem'

start h_rss 'task node1 g 120; task node2 h 120; task node2 i 120; task node2 j 120; task node2 k 120'
take g h && sampled
touch free.h && await 'test -s freed.h' && take i && sampled
touch free.i end.i && await "has_ended $(<up.i)" && take j && sampled
kill_on node2 execd # so the orphan lives on
kill -KILL "$(ps -o ppid= -p "$(<up.j)")" && take k && sampled
quietly on_host node2 sge_execd
touch {free,end}.{g,h,k}
outcome 'other hosts, freed memory, ended tasks and dead shepherds do not count'

start h_rss 'task node2 l 120; task node2 m 120'
await 'test -s up.l -a -s up.m'
kill_on node2 execd
touch go.{l,m}
await '! pgrep -u alice'
await "test -e $SGE_ROOT/default/spool/node1/active_jobs/$job.1/result"
quietly on_host node2 sge_execd
outcome 'without execd, and heard of after the end of the script'

start s_rss './hog n 120 & task node1 o 120; task node2 p 120; task node2 q 120'
take n o p q
await 'test -s warned.n -a -s warned.o -a -s warned.p -a -s warned.q'
touch {free,end}.{n,o,p,q}
outcome 'a soft limit warns them all'

mkdir pam.d && printf '%s\n' {auth,account}' required pam_permit.so' \
  "session required $SGE_ROOT/lib/$SGE_ARCH/pam_sge_authorize.so execd_spool_dir=$SGE_ROOT/default/spool adopt" >pam.d/su
on_host node2 mount --bind pam.d /etc/pam.d
start h_rss 'task node2 r 120'
take r
touch go.s && { on_host node2 su alice -c './hog s 120'; } &>/dev/null
outcome 'a task and a login'

printf '%s\n' '#!/bin/sh' 'sge_shepherd' | file wrapper
set_conf shepherd_cmd "$PWD/wrapper"
touch go.{t,u}
start h_rss './hog t 120 & task node1 u 120'
outcome 'under a shepherd_cmd'
check 'nothing is left' '! pgrep -u alice'
