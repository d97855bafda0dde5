# A host whose spool is full delivers its results, also through a new execd, and turns new jobs away at once.
# shellcheck source=testsuite/system/start/steps.bash
source "${BASH_SOURCE[0]%/*}/steps.bash"
write_counted_script
set_sched queue_sort_method seqno
set_queue seq_no '2,[node1=1]'
kill_on node1 execd
on_host node1 mount -t tmpfs -o size=1m tmpfs "$spool/node1"
on_host node1 sge_execd
for job in 1 2; do quietly alice qsub -l h=node1 counted.sh; done
await '(($(wc -l <starts) == 2))'
fill_node1() { on_host node1 sh -c "mountpoint -q $spool/node1 && cat /dev/zero >>$spool/node1/filler" 2>/dev/null; }
kill_on node1 execd
on_host node1 rm "$spool/node1/execd.pid"
fill_node1
touch release.1
await '(($(pgrep -c -r S,R,D -x sge_shepherd) == 1))'
check 'execd starts' 'on_host node1 sge_execd'
await_accounted 1
await '! on_host node1 test -e "$spool/node1/active_jobs/1.1"'
fill_node1
check 'a new job runs elsewhere' 'quick_job -sync y && [[ $(record_field 3 hostname) == *node2 ]]'
run qselect -qs E
touch release.2
await_accounted 2
check 'both results are whole' '[[ $(record_field 1 failed)$(record_field 2 failed) == 00 ]]'
