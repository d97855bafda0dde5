# qmod -d with a reason and a time, and where they show.
# shellcheck source=testsuite/lab/faults.sh
source "${BASH_SOURCE[0]%/*}/../../lab/faults.sh"
write_wait_script
qconf -rattr queue pe_list mpi all.q >/dev/null 2>&1
qconf -rattr pe allocation_rule 1 mpi >/dev/null 2>&1
add_queue other.q
printf 'group_name @rack2\nhostlist node2\n' >group.conf && quietly qconf -Ahgrp group.conf
alice qsub -q all.q -masterq all.q@node1 -pe mpi 2 wait.sh >/dev/null
await_state 1 r
run qhost -state

run qmod -d '*@node2' -reason 'DIMM 3 <fails> & "more"'
run qmod -until 206901020304 -reason $'two\nlines' -d other.q@node1
crash_and_restart_qmaster
await all_hosts_report
run qhost -state
run qhost -state -h @rack2
run qstat -f -explain m -q other.q
check 'XML has it' 'qstat -f -explain m -xml | xmllint --xpath "//message/text()" - | grep "DIMM 3 &lt;fails"'
check 'other letters do not show it' '! qstat -f -explain E | grep DIMM'
MASK='s/"(since|start_time)": [0-9]+/"\1": N/; /"priority"/d; /"grants"/,/^          ]/d' run qhost -state -h node2 -fmt json
check "qstat's JSON has it" 'qstat -f -explain m -fmt json | grep "\"until\": 3124321440"'

# A second -d updates the reason, and one without -until takes the time away.
run qmod -d -reason firmware -until 2h other.q@node1
run qmod -d other.q@node1
run qhost -state -h node1
run qmod -d other.q@node1 -until 2s
await '[[ -z $(qhost -state -h node1) ]]'

# initial_state does not undo what has a reason.
set_queue initial_state enabled
restart_nodes
run queue_states

run qmod -d node2 -reason 'DIMM 3 fails' -until 2h
run qhost -state -h node2
run qmod -e node2
run qmod -d all.q@node1 -reason mend other.q
run qmod -d all.q -until 30m
run qmod -d all.q -until 200101010000
run qmod -d all.q -until 13450000
run qmod -d all.q -reason "$(printf '%0600d' 0)" | tail -n +2
run qmod -e all.q -reason mended
run qmod -d all.q -max 2
run bob qmod -d all.q@node1 -reason mine
run qhost -state -h @nowhere
run qhost -state -xml
run qhost -state -h 'node[8-9]'

# A host that is named alone is closed for later queues too, until it is enabled.
run qmod -d node2 -reason fan -until '2069-01-03 10:00'
crash_and_restart_qmaster
await all_hosts_report
add_queue later.q
run qhost -state -h node2
run qmod -e @rack2
add_queue last.q
run qmod -d 'node[8-9]'
run qhost -state -h node2
