# Tasks are suspended, limited and ended with their job, and a lost host ends it.
for template in "$SGE_ROOT"/mpi/*.template; do quietly qconf -Ap "$template"; done
set_queue pe_list 'openmpi intelmpi rsh'
file job.sh <<'END'
#$ -cwd -j y -S /bin/sh -masterq all.q@node1
PATH=$TMPDIR:$SGE_O_PATH
eval "$1"
END
alice qsub -pe rsh 8 job.sh 'sort $TMPDIR/machines | uniq -c | xargs; ssh -x node2 -n "echo \$JOB_NAME on \$(hostname)"' >/dev/null
alice qsub -pe intelmpi 5 job.sh 'echo $I_MPI_HYDRA_BOOTSTRAP; qrsh -inherit -V node2 qrsh -inherit node1 hostname' >/dev/null
drained
check 'the wrappers and the machine file' '[[ $(xargs <job.sh.o1) == "4 node1 4 node2 job.sh on node2" ]]'
check 'a start procedure sets a variable, and a task starts a task' '[[ $(xargs <job.sh.o2) == "sge node1" ]]'

alice qsub -pe openmpi 8 job.sh 'qrsh -inherit -nostdin node2 "setsid sleep 777 & exec sleep 778"' >/dev/null
await 'pgrep -fx "sleep 778"'
await 'qstat -t -u alice | grep "1.node2 *r"'
qmod -sj 3 >/dev/null
await '[[ $(ps -o stat= -p "$(pgrep -d, -f "^sleep 77")" | cut -c1 | xargs) == "T T" ]]'
qmod -usj 3 >/dev/null
await '[[ $(ps -o stat= -p "$(pgrep -d, -f "^sleep 77")" | cut -c1 | xargs) == "S S" ]]'
qdel 3 >/dev/null
drained
check 'nothing is left' '! pgrep -u alice'

alice qsub -pe openmpi 8 -l h_vmem=100M job.sh 'qrsh -inherit node2 ulimit -v; qrsh -inherit node2 echo \$NHOSTS \$NQUEUES \$JOB_SCRIPT' >/dev/null
drained
check 'a task has the limit of its host' 'grep -x 409600 job.sh.o4'
check 'a task counts only its host' 'grep -x "1 1 QRSH" job.sh.o4'

set_conf max_unheard 00:00:02 reschedule_unknown 00:00:01
alice qsub -pe openmpi 8 job.sh 'touch up; sleep 1000' >/dev/null
await 'test -e up'
on_host node2 sh -c 'exec pkill -KILL --ns $$ --nslist uts ^sge_'
drained
check 'a lost host is named' 'qacct -j 5 | grep "^end_reason.*node2"'
