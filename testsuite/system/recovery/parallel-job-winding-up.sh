# qmaster dies when a parallel job has ended well and its other host has been told to wind up. That host is the first
# to report to the next qmaster, and does not count as lost.
# shellcheck source=testsuite/lab/faults.sh
source "${BASH_SOURCE[0]%/*}/../../lab/faults.sh"
write_counted_script
alice qsub -r y -pe mpi 8 -masterq all.q@node1 counted.sh >/dev/null
await 'test -s starts'
pid_file=$SGE_ROOT/default/spool/node2/active_jobs/1.1/pid
await 'test -s "$pid_file"'
leader=$(<"$pid_file")
# unread: how many bytes from execd wait for that shepherd.
unread() { on_host node2 ss -Hxp | awk -v who="pid=$leader," '/control/ && index($0, who) { print $3 }'; }
await '[[ $(unread) == 0 ]]'
kill -STOP "$leader"
touch release
await '(($(unread) > 0))'
kill_on master qmaster
kill_on node1 execd
kill -CONT "$leader"
start_qmaster
await '[[ -z $(ls "$SGE_ROOT/default/spool/node2/active_jobs") ]]'
on_host node1 sge_execd
drained
check 'it ran once' '(($(wc -l <starts) == 1))'
check 'and has one record, of a success' '(($(records_of 1) == 1)) && qacct -j 1 | grep "^failed  *0"'
await '[[ -z $(ls "$SGE_ROOT/default/spool/node1/active_jobs") ]]'
