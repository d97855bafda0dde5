# The wait for a shadow ends, also if the shadow sees no reason to take over.
# shellcheck source=testsuite/lab/faults.sh
source "${BASH_SOURCE[0]%/*}/../../lab/faults.sh"
add_shadow node2 10
on_host master nft 'table inet cut { chain i { type filter hook input priority 0; tcp dport 6444 reject with tcp reset; }; }'
check 'the command fails, and says why' '! on_host node1 timeout 150 qstat 2>said && grep "unable to send message" said && grep "No shadow has taken over" said'
run acting_master
