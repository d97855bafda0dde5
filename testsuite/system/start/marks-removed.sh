# A host that loses its marks keeps its jobs; one that loses all trace of a job does not begin it again.
# nodes: 1
# shellcheck source=testsuite/system/start/steps.bash
source "${BASH_SOURCE[0]%/*}/steps.bash"
write_counted_script
remove_marks() { on_host node1 sh -c 'rm -r /run/sge/*/runs'; }
quietly alice qsub counted.sh
await 'test -s starts'
remove_marks
check 'a new job runs' 'quick_job -sync y'
kill_on node1 execd
on_host node1 sge_execd
check 'also under the next execd' 'quick_job -sync y'
touch release.1
await_accounted 1
check 'the first ends well' '[[ $(record_field 1 failed) == 0 ]]'

quietly alice qsub -r n counted.sh
await '(($(wc -l <starts) == 2))'
kill_on node1 execd
touch release.4
await '! pgrep -r S,R,D -x sge_shepherd'
remove_marks
rm -r "$spool/node1/active_jobs/4.1"
on_host node1 sge_execd
drained
check 'a job without a trace counts as lost' '(($(wc -l <starts) == 2)) && [[ $(record_field 4 failed) == 21 ]]'
