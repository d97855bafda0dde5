# -hold_jid_ad_ok follows each task's own predecessor, and -hold_jid_fail runs only after a failure.
source "${BASH_SOURCE[0]%/*}/../../lab/faults.sh"
quick() { alice qsub -terse -o /dev/null -j y "$@"; }
ended() { run alice qstat -s f -o job,name,state,reason -j "$1"; }
echo '[ $((SGE_TASK_ID % 3)) != 0 ]' | file job.sh
quick -N a -h -t 1-7 job.sh
quick -N b -t 1-7 -hold_jid_ad_ok a -b y true
quick -N c -t 1-7 -hold_jid_ad_ok b -b y true
quick -N rescue -hold_jid_fail a -b y true
quick -N spare -hold_jid_fail rescue -b y true
alice qrls 1.1-4 >/dev/null
await '[[ $(alice qstat -o tasks -s p -j 3) == *5-7:1 && $(states 3) == hqw ]]'
crash_and_restart_qmaster
run alice qstat -o job,name,state
check '-why names the array' 'alice qstat -why 2 | tail -n +2 | grep -w a'
check 'and the job whose failure is awaited' 'alice qstat -why 4 | tail -n +2 | grep -w a'
alice qrls 1 >/dev/null
drained
ended 1,2,3,4,5
run alice qwait rescue spare
check 'qacct agrees' '[[ $(qacct -j 2 -brief -state failed | grep -c "^ *2\.[36] ") == 2 ]] && qacct -j 5 -brief -state deleted | grep needed'

echo '-- predecessors that have ended'
quick -N d -t 1-7 -hold_jid_ad_ok a -b y true
quick -N e -t 1-7:2 -hold_jid_ad_ok 1 -b y true
run alice qsub -sync y -o /dev/null -j y -hold_jid_fail 4,1 -b y true
run alice qsub -sync y -o /dev/null -j y -hold_jid_fail 4 -b y true
drained
ended d,e

echo '-- many of one name'
for status in 0 0 0 1 0 0; do quick -N many -h -b y "exit $status" >/dev/null; done
for _ in 1 2 3 4 5 6; do quick -N sound -h -b y true >/dev/null; done
quick -N after-many -hold_jid_fail many -b y true >/dev/null
quick -N after-sound -hold_jid_fail sound -b y true >/dev/null
quick -N freed -hold_jid_fail sound -b y true >/dev/null
alice qrls 13 >/dev/null
await_gone 13
crash_and_restart_qmaster
run alice qstat -o name,state -j 'after*'
run alice qalter -hold_jid_fail NONE freed
alice qwait freed
alice qrls many sound >/dev/null
drained
ended 'after*,freed'

echo '-- refusals'
run alice qsub -hold_jid_fail unheard -b y true
run alice qsub -t 1-2 -hold_jid_ad_ok 999 -b y true
run alice qsub -hold_jid_ad_ok a -b y true
set_conf finished_jobs_max 0
await '! qstat -s f -j 1'
run alice qsub -t 1-7 -hold_jid_ad_ok a -b y true
