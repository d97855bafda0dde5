# A queue's initial_state counts when an execd starts, and not when qmaster does.
# shellcheck source=testsuite/lab/faults.sh
source "${BASH_SOURCE[0]%/*}/../../lab/faults.sh"
set_queue initial_state disabled
crash_and_restart_qmaster
await all_hosts_report
run queue_states
kill_on node1 execd
on_host node1 sge_execd
run queue_states
set_queue initial_state enabled
quietly qmod -d all.q
kill_on node2 execd
on_host node2 sge_execd
run queue_states
