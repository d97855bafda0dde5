# Jobs start whatever becomes of the process that forks shepherds, and inherit nothing from the runs before them.
write_wait_script
on_node1() { alice qsub -sync y -l h=node1 -cwd -j y -o "$1" -b y "${@:2}" >/dev/null; }
alice qsub -l h=node1 wait.sh >/dev/null
await 'pgrep -f node1/job_scripts/1'
check 'a shepherd has the title of its job' '[[ $(ps -o args= -C sge_shepherd) == sge_shepherd-1 ]]'

nursery=$(pgrep -x sge_nursery)
kill -STOP "$nursery"
alice qsub -l h=node1 -cwd -j y -o ordered -b y echo once >/dev/null
await '[[ -S $SGE_ROOT/default/spool/node1/active_jobs/2.1/control ]]'
kill -KILL "$nursery"
await_accounted 2
check 'a job whose order died with the nursery runs once' '[[ $(<ordered) == once ]] && qacct -j 2 | grep "^failed  *0"'
check 'the running job is not harmed' '[[ $(states 1) == r ]]'
check 'later jobs run' 'on_node1 later true && on_node1 later true'
check 'a new nursery has taken over' '[[ $(pgrep -x sge_nursery) == [0-9]* && $(pgrep -x sge_nursery) != "$nursery" ]]'

on_node1 litter 'ls $SGE_JOB_SPOOL_DIR'
check 'a run finds only its own files' '[[ $(xargs <litter) == "addgrpid config control environment error exit_status job_pid launch pe_hostfile pid trace" ]]'
echo late:x:4242:alice >>/etc/group
on_node1 groups id -G
check 'a new group counts for the next job' 'grep -w 4242 groups'

touch release
drained
quietly qconf -ke node1
check 'the nursery ends with execd' 'await "! pgrep -r S,R -x sge_nursery"'
