# A job that qmaster has given up keeps its cards until its host says that it is gone.
# shellcheck source=testsuite/lab/faults.sh
source "${BASH_SOURCE[0]%/*}/../../lab/faults.sh"
add_complex 'gpu gpu RSMAP <= YES HOST NONE 0' 'port port RSMAP <= YES JOB NONE 0'
map() { quietly qconf -mattr exechost complex_values "$2" "$1"; }
map node1 'gpu=1(gpu0)'
map node2 'gpu=1(gpu0)'
map global 'port=1(6500)'
set_queue notify 01:00:00 # so that a job with -notify lives until it is released
quietly qconf -mattr pe control_slaves TRUE mpi
file hold.sh <<'END'
#!/bin/sh
#$ -cwd -j y -o /dev/null -notify
trap '' USR2
echo $$ >"$HOME/pid.$JOB_ID"
until [ -e "$HOME/release.$JOB_ID" ]; do sleep 0.2; done
END
hold() { holder=$(alice qsub -terse "$@") && await "test -s pid.$holder"; }
waits() { next=$(quick_job -terse -l "$1") && considered && check "$2" "[[ \$(states $next) == qw ]]"; }
release() { touch "release.$holder" && await_accounted "$next" && echo 'it starts after the end'; }

echo '-- qdel -f'
hold -l gpu=1,port=1,h=node1 hold.sh
quietly qdel -f "$holder"
waits gpu=1,h=node1 'the next job waits'
run eval 'qhost -h node1 -F gpu,port | grep -o "[gh]c:.*" | sort -u'
kill_on node1 execd
crash_and_restart_qmaster
check 'the port is taken before the host has called' 'qhost -h node2 -F port | grep gc:port=0'
on_host node1 sge_execd
await all_hosts_report
map node1 'gpu=1(renamed)'
considered
check 'and after both daemons are restarted, and the id is renamed' "[[ \$(states $next) == qw ]]"
release

echo '-- the other host of a parallel job'
echo 'PATH=$SGE_BINARY_PATH:$PATH; qrsh -inherit node2 $PWD/hold.sh' | file wide.sh
hold -cwd -j y -o /dev/null -pe mpi 5 -masterq all.q@node1 -l gpu=1 wide.sh
execd=$(pid_on node2 execd)
kill -STOP "$execd"
quietly qdel -f "$holder"
await_accounted "$(quick_job -terse -l gpu=1,h=node1)"
check 'only the host that has answered offers its card' 'qhost -h node2 -F gpu | grep hc:gpu=0'
next=$(quick_job -terse -l gpu=1,h=node2)
kill -CONT "$execd"
release

echo '-- a lost host'
set_conf max_unheard 00:00:05 reschedule_unknown 00:00:01
hold -r y -l gpu=1,port=1 -soft -l h=node2 hold.sh
kill_on node2 execd
await "qstat -u alice | grep ' Rr .*@node1'"
echo 'the job runs again elsewhere, with the port'
on_host node2 sge_execd
await all_hosts_report
waits gpu=1,h=node2 'its first run keeps the card'
release
drained

echo '-- a job that ends while its host is away'
hold -l gpu=1,h=node2 hold.sh
kill_on node2 execd
quietly qdel -f "$holder"
next=$(quick_job -terse -l gpu=1,h=node2)
touch "release.$holder"
await "has_ended $(<"pid.$holder")"
on_host node2 sge_execd
release

echo '-- a job that began after the backup'
quietly installer master -bup BACKUP_DIR=/srv/backup
hold -l gpu=1,h=node1 hold.sh
quietly "$common/sgemaster" stop
quietly installer master -rst BACKUP_DIR=/srv/backup
quietly "$common/sgemaster" start
await all_hosts_report
quietly qconf -mnextjob 1000
waits gpu=1,h=node1 'the next job waits'
release

echo '-- a card of the cluster, and a host that never comes back'
for host in node1 node2; do quietly qconf -dattr exechost complex_values gpu "$host"; done
map global 'gpu=1(GPU-x)'
hold -l gpu=1,h=node2 hold.sh
kill_on node2 execd
quietly qdel -f "$holder"
: >"$qmaster_log"
await 'grep "node2 is lost" "$qmaster_log"'
waits gpu=1 'the next job waits'
quietly qconf -dattr hostgroup hostlist node2 @allhosts
quietly qconf -de node2
await_accounted "$next" && echo 'it starts once the host is deleted'
touch "release.$holder"
quietly "$common/sgemaster" stop
check 'nothing is left in the spool' 'spooltool dump | grep ^O: && ! spooltool dump | grep ^L:'
