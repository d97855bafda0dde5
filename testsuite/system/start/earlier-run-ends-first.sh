# A task that is sent again to a host where its earlier run is still being ended waits for that, and keeps its TMPDIR.
# nodes: 1
# shellcheck source=testsuite/system/start/steps.bash
source "${BASH_SOURCE[0]%/*}/steps.bash"
set_conf load_report_time 0:0:1 max_unheard 0:0:3 reschedule_unknown 0:0:1
hook epilog 'cd /srv/home/alice; until [ -e let-go ]; do touch in-epilog; sleep 0.1; done; echo "end $RESTARTED" >>trace'
set_queue epilog /srv/lab/epilog
file job.sh <<'END'
#$ -cwd -j y -o /dev/null -r y
echo "start $RESTARTED" >>trace
until [ -e release ]; do sleep 0.1; done
test -d "$TMPDIR"
END
quietly alice qsub job.sh
await 'test -s trace'
kill_on node1 execd
await_state 1 Rq
on_host node1 sge_execd
marks() { on_host node1 sh -c 'ls /run/sge/*/runs' | grep -cx '[0-9]*'; }
await 'test -e in-epilog && (($(marks) == 2))'
check 'the new run has no shepherd yet' '(($(pgrep -cx sge_shepherd) == 1))'
touch let-go
await 'grep "start 1" trace'
touch release
drained
run cat trace
check 'it ends well' '[[ $(record_field 1 exit_status) == *0 ]]'
