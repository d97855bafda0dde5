# A master that cannot see its fence, as on a copy of the spool, gives no orders to a host that knows a later one.
# shellcheck source=testsuite/lab/faults.sh
source "${BASH_SOURCE[0]%/*}/../../lab/faults.sh"
alice qsub -h -o /dev/null -j y -cwd -b y 'echo ran >>starts' >/dev/null
quietly "$common/sgemaster" -qmaster stop
cp -a "$SGE_ROOT/default/spooldb" stale
sge_qmaster -takeover
await all_hosts_report
quietly qrls 1
await_gone 1
quietly "$common/sgemaster" -qmaster stop
set_keys "$common/bootstrap" spooling_params "$PWD/stale"
start_qmaster
quietly qrls 1
for host in node1 node2; do await "grep 'of epoch 0, and we know of 1' $SGE_ROOT/default/spool/$host/messages"; done
check 'the job does not run again' '[[ $(states 1) == qw && $(<starts) == ran ]]'
