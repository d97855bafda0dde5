# Of two qrsh jobs that wait through a crash of qmaster, the one whose client has died meanwhile is removed.
# shellcheck source=testsuite/lab/faults.sh
source "${BASH_SOURCE[0]%/*}/../../lab/faults.sh"
quietly qmod -d all.q
as_user alice qrsh -now n echo served >said 2>&1 &
faithful=$!
await_state 1 qw
as_user alice qrsh -now n true &>/dev/null &
disown
await_state 2 qw
kill_on master qmaster
pkill -KILL -fx 'qrsh -now n true'
start_qmaster
PATIENCE=80 await_gone 2
quietly qmod -e all.q
check 'the other is served' 'wait $faithful && grep served said'
