# Reasons, quotas, calendars, load adjustments and slot-wise subordination, as recorded from 8.1.9.
verify() { echo "verify $*"; alice qsub -w v -b y "$@" true 2>&1 | sed -En 's/.*Job [0-9]+ /  /p' | sort; }
job() { alice qsub -terse -o /dev/null -j y -b y "$@" sleep 1000; }
set_queue hostlist node1
add_complex 'mem m MEMORY <= YES YES 0 0' 'part part DOUBLE <= YES YES 0 0' 'fast fast BOOL == YES NO 0 0' 'own own BOOL == FORCED NO 0 0'
quietly qconf -rattr exechost complex_values mem=4G,part=9,fast=false node1
printf '{\nname cap\nenabled true\nlimit users {*} to mem=6G,part=2.5,h_rt=1:0:0\n}\n' >quota
quietly qconf -Arqs quota
quietly qconf -au alice team
quietly qconf -au bob others

add_queue high.q subordinate_list 'slots=1(all.q)'
job -q high.q -l mem=1500M,part=1.25
await_state 1 r
run qquota -u @team -l mem,part
run qquota -u alice -l h_rt
job -q all.q
await_state 2 S
quietly qdel 1
await_state 2 r
quietly qdel 2
await_gone 2
quietly qconf -dq high.q

set_sched schedd_job_info true job_load_adjustments np_load_avg=1000000 load_adjustment_decay_time 1:0:0
set_queue load_thresholds np_load_avg=1000
job && job
await "qstat -j 4 | grep 'overloaded: np_load_avg=.* >= 1000'"
run queue_states
check 'qstat shows the load as reported' "qstat -F np_load_avg | grep -E 'np_load_avg=[0-9]{1,3}[.]'"
quietly qdel 3 4
set_queue load_thresholds NONE

add_complex 'alone alone BOOL EXCL YES YES 0 0'
quietly qconf -aattr exechost complex_values alone=true node1
drained
job -l alone && job
await "qstat -j 6 | grep 'because for default request exclusive resource (alone) is already in use'"
qstat -F alone | grep alone
quietly qdel 6 5
drained

verify -l mem=5G
verify -l fast
set_queue user_lists others; verify; set_queue user_lists NONE
add_project ocean
set_queue projects ocean; verify; set_queue projects NONE
set_queue qtype BATCH; verify -now y
set_queue qtype INTERACTIVE; verify; set_queue qtype BATCH
quietly qconf -rattr exechost complex_values own=true node1; verify
quietly qconf -rattr exechost xuser_lists team node1; verify -l own

echo 'The week counts at the times that the year leaves out.'
hour=$((($(date +%-H) + 12) % 24))
printf 'calendar_name shut\nyear 1.1.2020-1.1.2037=%s-%s=on\nweek mon-sun\n' $hour $((hour + 1)) >calendar
quietly qconf -Acal calendar
set_queue calendar shut
drained
shows 'all.q@node1 0/0/4 D' queue_states
