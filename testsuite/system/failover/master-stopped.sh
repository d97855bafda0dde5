# Two shadows see a master stand still. One takes over, everybody follows, and the old master changes nothing.
# shellcheck source=testsuite/lab/faults.sh
source "${BASH_SOURCE[0]%/*}/../../lab/faults.sh"
write_counted_script
add_shadow node1
add_shadow node2
alice qsub -sync y -l h=node1 counted.sh >beside 2>&1 &
beside=$!
await_state 1 r
on_host node2 as_user alice qsub -sync y -l h=node2 counted.sh >afar 2>&1 &
afar=$!
await_state 2 r
old=$(qmaster_pid)
kill -STOP "$old"
alice qsub -terse -h counted.sh >during &
during=$!
await '[[ $(acting_master) != master ]]'
check 'a submission to the stopped master gets through' 'wait $during && [[ $(<during) == 3 ]]'
await all_hosts_report
touch release
check 'a client beside the old master gets its result' 'wait $beside && grep "Job 1 exited" beside'
check 'so does one behind a relay' 'wait $afar && grep "Job 2 exited" afar'
kill -CONT "$old"
await "has_ended $old"
check 'the old master says why it ends' 'grep "|master|E|another sge_qmaster has taken the spool over" "$qmaster_log"'
check 'one shadow took over' '[[ $(pgrep -cx sge_qmaster -r S,R,D) == 1 && $(acting_master) == node? ]]'
check 'the held job is there once' '[[ $(queued_jobs) == 3 ]]'
check 'each job started and is accounted once' '[[ $(cut -c1 starts | sort | xargs) == "1 2" && $(records_of 1)$(records_of 2) == 11 ]]'
check 'the old host comes back as a shadow' '"$common/sgemaster" start | grep "Starting sge_shadowd" && [[ $(acting_master) == node? ]]'
