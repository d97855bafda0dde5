# A qrsh that is killed while it waits for a slot, or for a prolog, leaves no job behind.
# shellcheck source=testsuite/lab/faults.sh
source "${BASH_SOURCE[0]%/*}/../../lab/faults.sh"
printf '#!/bin/sh\nsleep 600\n' >/srv/lab/prolog && chmod 755 /srv/lab/prolog
set_queue prolog '/srv/lab/prolog'
quietly qmod -d all.q@node2
for host in node1 node2; do as_user alice timeout --foreground -s KILL 5 qrsh -now n -l h=$host true & done 2>/dev/null
await '(($(qstat -u alice | grep -c " alice ") == 2))'
wait 2>/dev/null
check 'both go' 'PATIENCE=40 drained'
