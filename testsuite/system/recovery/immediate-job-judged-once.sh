# A job of -now y that has started is not judged again by the next qmaster, although one of its tasks waits by then.
# shellcheck source=testsuite/lab/faults.sh
source "${BASH_SOURCE[0]%/*}/../../lab/faults.sh"
write_counted_script
file prolog.sh <<'END'
#!/bin/sh
[ "$SGE_TASK_ID" != 2 ] || [ -e /srv/home/alice/mended ]
END
set_queue hostlist node1 && set_queue prolog "$PWD/prolog.sh"
quietly alice qsub -now y -t 1-2 counted.sh
await_state 1 'r qw'
touch mended
crash_and_restart_qmaster
await all_hosts_report
quietly qmod -cq all.q
touch release
drained
check 'both tasks ran, and neither was deleted' '(($(wc -l <starts) == 2)) && ! qacct -j 1 | grep "^end_reason.*deleted"'
