# A prolog that fails for one job alone has it close one host, and not the cluster.
# shellcheck source=testsuite/lab/faults.sh
source "${BASH_SOURCE[0]%/*}/../../lab/faults.sh"
printf '#!/bin/sh\n[ -z "$POISON" ] || [ -e /srv/lab/mended ]\n' >/srv/lab/prolog && chmod 755 /srv/lab/prolog
set_queue prolog /srv/lab/prolog
quietly quick_job -v POISON=1
await_accounted 1 2
crash_and_restart_qmaster
await_accounted 1 3
check 'one host is closed' '(($(qselect -qs E | wc -l) == 1))'
check 'other jobs run' 'quick_job -sync y'
check 'the job says why it waits' 'await "qstat -why 1 | grep \"has turned it away: exit_status of prolog = 1\""'
touch /srv/lab/mended
drained
check 'and runs once that is mended' 'qacct -j 1 | grep "^failed  *0"'
