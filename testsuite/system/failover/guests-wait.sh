# A command on a host without a relay waits for a takeover too, unless such hosts are not served at all.
# shellcheck source=testsuite/lab/faults.sh
source "${BASH_SOURCE[0]%/*}/../../lab/faults.sh"
quietly on_host node1 "$common/sgerelayd" stop
add_shadow node2
check 'a missing relay is no outage' '! on_host node1 timeout 20 qstat 2>said && grep "no sge_relayd" said && ! grep shadow said'
set_bootstrap security_mode none
await 'test -e "$common/shadow_standby"'
kill_on master qmaster
run on_host node1 as_user alice qsub -h -b y true
run acting_master
