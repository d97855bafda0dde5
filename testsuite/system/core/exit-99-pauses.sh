# A job that keeps exiting with 99 tries another host first, and waits longer each time, also across a crash.
# shellcheck source=testsuite/lab/faults.sh
source "${BASH_SOURCE[0]%/*}/../../lab/faults.sh"
set_sched queue_sort_method seqno
set_queue seq_no '0,[node1=1],[node2=2]'
file again.sh <<'END'
#$ -cwd -j y -o /dev/null
echo "$HOSTNAME $(date +%s%3N)" >>tries
[ "$(wc -l <tries)" -ge 4 ] || exit 99
END
quietly alice qsub again.sh
await_accounted 1 3
crash_and_restart_qmaster
drained
check 'its second try is on the other host' '[[ $(head -n 2 tries | cut -d" " -f1 | xargs) == "node1 node2" ]]'
check 'no pause is cut short' 'awk "NR > 1 && \$2 - last < 1000 * 2 ^ (NR - 2) { exit 1 } { last = \$2 }" tries'
