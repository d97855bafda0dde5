# A forecast that would take too long is cut short. Others wait their turns, also behind one whose command has gone.
set_conf qmaster_params SIMULATE_EXECDS=true max_aj_tasks 0
alice qsub -N vast -t 1-100000000 -l h_rt=1000 -b y sleep 1000 >/dev/null
await '(($(qstat -u alice -s r | grep -c vast) == 8))'
timeout 0.3 qstat -start vast >/dev/null
for copy in 1 2 3; do qstat -start vast >"answer$copy" & done
wait
MASK='/vast/!d; s/ 0\.[0-9]{5} / P.PPPPP /' run cat answer1 answer2 answer3
