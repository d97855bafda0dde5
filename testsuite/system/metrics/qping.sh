# qping's checks give a monitoring system one answer and the right status, whatever is wrong.
# needs: jq
# shellcheck source=testsuite/lab/faults.sh
source "${BASH_SOURCE[0]%/*}/../../lab/faults.sh"
MASK='s/(time|uptime|connections|held_replies)=[0-9.]+/\1=N/g'
nagios() { qping -fmt nagios "$@"; }
# json ARGUMENT...: its figures become their types.
json() {
  qping -fmt json "$@" | jq -c '.daemons[] | (.. | numbers) = "N" | .closures |= map(.state) | del(.message)'
  return "${PIPESTATUS[0]}"
}
completes() { bash --norc -ic "source $common/settings.sh; _sge \"\$@\"; echo \"\${COMPREPLY[*]}\"" bash "$@" 2>/dev/null; }

run alice qping -fmt nagios
run json
run nagios master 6444 qmaster 1
run nagios node1 6444 qmaster 1
run nagios execd node1
quietly qconf -ks
run nagios qmaster
quietly qconf -at scheduler
run completes qping n -fmt
run completes qping n execd

echo '-- mistakes'
run qping -x -fmt nagios
run nagios -t 0
run nagios -i 5
run nagios node1
run nagios execd 'node*'
run json execd nowhere
run env -u SGE_ROOT qping -fmt nagios
run qping -fmt xml
run qping -t 5 -info master 6444 qmaster 1

echo '-- hosts'
quietly qmod -d all.q@node1 -reason 'new disk | ask Bob'
run nagios execd node1
printf '#!/bin/sh\n[ "$(hostname)" = node2 ] || { echo "/scratch is full"; exit 1; }\n' | file health.sh
set_conf execd_params "HEALTH_CHECK=$PWD/health.sh,REBOOT_PROGRAM=/bin/true"
await 'qhost -state | grep sick'
run json execd node1
kill_on node2 execd
await '! nagios execd node2'
run json execd node2
quietly on_host node2 "$common/sgeexecd" start
await 'nagios execd node2 | grep "is up |"'
quietly qmod -reboot node2
await 'qhost -state | grep rebooting'
kill_on node2 execd
await 'nagios execd node2 | grep "not connected"'
run json execd node2
quietly on_host node2 "$common/sgerelayd" stop
run on_host node2 qping -fmt nagios

echo '-- qmaster hangs, dies and moves'
kill -STOP "$(qmaster_pid)"
run nagios -t 1
run on_host node1 qping -fmt nagios -t 1 execd node1
kill -CONT "$(qmaster_pid)"
kill_on master qmaster
run nagios
run json
start_qmaster
add_shadow node1 2
kill_on master qmaster
await 'nagios'
run nagios
