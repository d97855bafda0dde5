# Two jobs succeed while their execd is down. Before qmaster hears of it, one loses its reservation, and one its other host.
# shellcheck source=testsuite/lab/faults.sh
source "${BASH_SOURCE[0]%/*}/../../lab/faults.sh"
write_counted_script
spool=$SGE_ROOT/default/spool
quietly qrsub -q all.q@node1 -u alice -d 3600
alice qsub -sync y -ar 1 counted.sh >said 2>&1 &
await 'test -s starts'
alice qsub -r y -pe mpi 7 -masterq all.q@node1 counted.sh >/dev/null
await '(($(wc -l <starts) == 2)) && test -s "$spool/node2/active_jobs/2.1/pid"'
alice qsub -hold_jid_ok 1,2 -cwd -j y -o /dev/null -b y touch followed >/dev/null
kill_on node1 execd
touch release
await 'test -s "$spool/node1/active_jobs/1.1/result" -a -s "$spool/node1/active_jobs/2.1/result"'
quietly qrdel 1
kill -KILL "$(<"$spool/node2/active_jobs/2.1/pid")"
await '[[ -z $(ls "$spool/node2/active_jobs") ]]'
on_host node1 sge_execd
drained
check 'the waiting client hears of a success' 'wait $! && grep "exit code 0" said'
check 'each ran once' '(($(wc -l <starts) == 2))'
check 'their successor ran' 'test -e followed'
for job in 1 2; do accounted $job 'failed|exit_status|end_reason'; done
