# qstat -s f lists ended jobs with their outcomes, across a crash, and within the limits of the configuration.
source "${BASH_SOURCE[0]%/*}/../../lab/faults.sh"
MASK='s/[0-9]{2}:[0-9]{2}:[0-9]{2}/hh:mm:ss/; s/node[12]/nodeN/'
write_wait_script
echo 'case $SGE_TASK_ID in 3 | 9) exit 7 ;; 5) sleep 60 ;; 12) until [ -e release ]; do sleep 0.2; done ;; esac' | file job.sh
alice qsub -N wide -cwd -t 1-12 -l h_rt=3 -h -o /dev/null -j y job.sh >/dev/null
alice qsub -N a-name-that-qstat-would-cut -sync y -o /dev/null -j y -b y true >/dev/null
alice qsub -N held -h -b y true >/dev/null
alice qdel 3 >/dev/null
bob qsub -N bobs -sync y -o /dev/null -j y -b y false >/dev/null 2>&1
alice qrls 1.1-11 >/dev/null
await '[[ $(states 1) == hqw ]]'
columns=job,name,owner,state,exit,tasks,reason
run alice qstat -s f -o $columns
crash_and_restart_qmaster
run alice qstat -s f -o $columns
alice qdel 1 >/dev/null
crash_and_restart_qmaster
run alice qstat -s f -u '*'
run alice qstat -o job,state,exit -j 4,1.9,held
run alice qstat -s f -g d -o job,state -j 1
run alice qstat -s f -j 99
run alice qstat -s f -xml
run alice qstat -s f -q all.q
check 'JSON has the outcome' 'alice qstat -s f -j 1.5 -fmt json | python3 -c "
import json, sys
(row,) = json.load(sys.stdin)[\"jobs\"]
assert (row[\"state\"], row[\"tasks\"], row[\"exit\"]) == (\"timeout\", \"5\", 137) and \"h_rt\" in row[\"reason\"], row"'

echo '-- the limits'
set_conf finished_jobs_max 2
await '! qstat -s f -j 3'
run qstat -s f -u '*' -o job,name
set_conf finished_jobs_max 0 finished_jobs_keep_time 1
await '[[ -z $(qstat -s f -u \*) ]]'
run alice qresub -failed 1
run alice qwait 2
run alice qwait 1
set_conf finished_jobs_keep_time 0
alice qsub -sync y -o /dev/null -j y -b y true >/dev/null
run qstat -s f -u '*'
check 'there may be no limit' 'set_conf finished_jobs_max INFINITY finished_jobs_keep_time INFINITY'
check 'a bad limit is refused' '! set_conf finished_jobs_max many'
