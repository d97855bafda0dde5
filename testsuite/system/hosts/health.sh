# HEALTH_CHECK: at the start, across restarts, beside a person's -d, and when it hangs or goes.
# shellcheck source=testsuite/lab/faults.sh
source "${BASH_SOURCE[0]%/*}/../../lab/faults.sh"
cat >/srv/health.sh <<'END'
#!/bin/sh
id -un >"/srv/checked.$(hostname)"
while [ -e "/srv/slow.$(hostname)" ]; do sleep 0.1; done
if [ -e "/srv/hangs.$(hostname)" ]; then sleep 4321 & wait; fi
[ ! -e "/srv/sick.$(hostname)" ] || { printf '\nscratch is \033read-only\nsecond line\n'; exit 1; }
END
chmod 700 /srv/health.sh
in_state() { await "qhost -state -h $1 | grep -E ' $2'"; }
in_service() { await "[[ -z \$(qhost -state -h $1) ]]"; }
touch /srv/sick.node1
set_conf execd_params HEALTH_CHECK=/srv/health.sh,HEALTH_CHECK_INTERVAL=1
in_state node1 sick
run cat /srv/checked.node1
add_queue late.q
crash_and_restart_qmaster
check 'it is closed as soon as qmaster is back' '[[ $(qselect -qs d | xargs) == "all.q@node1 late.q@node1" ]]'
await all_hosts_report
run qstat -f -explain m -q all.q
run qmod -e all.q@node1
run qmod -d all.q@node1 -reason 'looking at it'
rm /srv/sick.node1
await '! qhost -state | grep sick'
run queue_states
quietly qmod -e all.q@node1

# No job comes before the first verdict.
kill_on node1 execd
touch /srv/slow.node1
quick_job -l h=node1 >/dev/null
on_host node1 sge_execd
in_state node1 unchecked
considered
check 'the job waits' '[[ $(states 1) == qw ]]'
rm /srv/slow.node1
await_gone 1

touch /srv/hangs.node2
set_conf execd_params HEALTH_CHECK=/srv/health.sh,HEALTH_CHECK_INTERVAL=3600,HEALTH_CHECK_TIMEOUT=1
in_state node2 sick
run qhost -state -h node2
check 'its child is killed too' '(PATIENCE=5 await "! pgrep -fx \"sleep 4321\"")'
echo 'execd_params NONE' >node2 && { qconf -Mconf "$PWD/node2" || qconf -Aconf "$PWD/node2"; } >/dev/null 2>&1
in_service node2
quietly qconf -dconf node2
set_conf execd_params HEALTH_CHECK=/srv/missing
in_state node2 'sick.*missing'
in_state node1 'sick.*missing'
run qhost -state -h node1
kill_on node2 execd
set_conf execd_params NONE
in_service node1
await '! qhost -state | grep sick'
run queue_states -q all.q
check 'a relative path is refused' '! set_conf execd_params HEALTH_CHECK=health.sh'
check 'and so is no interval' '! set_conf execd_params HEALTH_CHECK_INTERVAL=0'
