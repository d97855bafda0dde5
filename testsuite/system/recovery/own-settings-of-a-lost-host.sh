# A host's own reschedule_unknown holds, although the present qmaster has never heard from that host.
# shellcheck source=testsuite/lab/faults.sh
source "${BASH_SOURCE[0]%/*}/../../lab/faults.sh"
write_counted_script
set_conf reschedule_unknown 0:0:1
echo 'reschedule_unknown 0:0:0' >node1
quietly qconf -Mconf node1
for host in node1 node2; do alice qsub -r y -l h=$host counted.sh >/dev/null; done
await '(($(wc -l <starts) == 2))'
kill_on node1 execd
kill_on node2 execd
crash_and_restart_qmaster
set_conf max_unheard 0:0:1
await_state 2 Rq
run states 1
echo 'reschedule_unknown 0:0:2' >node1
quietly qconf -Mconf node1
await_state 1 Rq
