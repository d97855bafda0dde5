# Tasks that a prolog keeps turning away do not starve the rest of their array.
# shellcheck source=testsuite/lab/faults.sh
source "${BASH_SOURCE[0]%/*}/../../lab/faults.sh"
printf '#!/bin/sh\n[ "$SGE_TASK_ID" -gt 2 ] || exit 99\n' >/srv/lab/prolog && chmod 755 /srv/lab/prolog
set_queue prolog /srv/lab/prolog
set_queue slots 1
quietly quick_job -t 1-20
check 'the others run' 'PATIENCE=60 await "((\$(qacct -j 1 | grep -c \"^failed  *0\") == 18))"'
