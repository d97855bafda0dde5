# qstat -why names the predecessor, the reservation or the calendar that a job waits for.
write_wait_script
MASK='s/priority [0-9.]+/priority P/; s/[0-9.]+[MGT] (to [0-9.]+[MGT] )?in all/SIZE in all/; s/ \[[0-9]+:[0-9]+\]:/:/'
in_hours() { date -d "+$1 hours" +%Y%m%d%H%M; }
await 'qhost -F mem_total | grep -c mem_total= | grep -x 2'

echo '# predecessors'
alice qsub -N broken -o /no/such/folder/log -b y true >/dev/null
alice qsub -N runs -l h_rt=600 wait.sh >/dev/null
alice qsub -N later -a "$(in_hours 5)" -b y true >/dev/null
alice qsub -N hopeless -l virtual_free=900T -b y true >/dev/null
alice qsub -N rows -t 1-4 -h -b y true >/dev/null
alice qsub -N merge -hold_jid runs,later,hopeless -hold_jid_ok broken -h -b y true >/dev/null
alice qsub -N cells -t 1-4 -hold_jid_ad rows -hold_jid merge -b y true >/dev/null
await_state 1 Eqw
await_state 2 r
run qstat -why later hopeless merge cells 999
check 'JSON has the same reasons' 'qstat -why merge -fmt json | python3 -c "
import json, sys
assert any(\"job 1 (broken)\" in reason for reason in json.load(sys.stdin)[\"jobs\"][0][\"reasons\"])"'
run alice qsub -w e -l swap_free=900T -b y true
quietly qdel -u alice
drained

echo '# the reservation of another job'
alice qsub -N full -pe mpi 7 -l h_rt=1:00:00 wait.sh >/dev/null
await '[[ $(qstat -u alice -s r) ]]'
alice qsub -N wide -R y -pe mpi 8 -l h_rt=600 wait.sh >/dev/null
MASK="$MASK; /all.q@/d" run qstat -why wide
set_sched max_reservation 1 schedule_interval 0:1:0
alice qsub -N long -l h_rt=2:00:00 wait.sh >/dev/null
MASK="$MASK; /all.q@/d" run qstat -why long
alice qsub -N short -l h_rt=60 wait.sh >/dev/null
await 'qstat -u alice -s r | grep short'
MASK="$MASK; s/node[12]/nodeN/; /^  all.q@/d" run qstat -why wide
quietly qdel -u alice
drained

echo '# an advance reservation'
quietly qrsub -N maint -u alice -a "$(in_hours 1)" -d 3600 -pe mpi 8
alice qsub -N outside wait.sh >/dev/null
alice qsub -N inside -ar 1 wait.sh >/dev/null
run qstat -why outside inside
quietly qdel -u alice
quietly qrdel maint

echo '# calendars'
hour() { date -d "+$1 hours" +%-H; }
printf 'calendar_name soon\nyear NONE\nweek %s-%s=off\n' "$(hour 2)" "$(hour 3)" >soon.conf
printf 'calendar_name now\nyear NONE\nweek %s-%s=off\n' "$(hour 0)" "$(hour 4)" >now.conf
quietly qconf -Acal soon.conf
quietly qconf -Acal now.conf
set_queue calendar 'soon,[node2=now]'
alice qsub -N night -l h_rt=5:00:00 wait.sh >/dev/null
run qstat -why night
