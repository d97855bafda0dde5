# A user at the limit is told so, on the master and behind a relay. Others are served, also past a crowd of strangers.
# shellcheck source=testsuite/lab/faults.sh
source "${BASH_SOURCE[0]%/*}/../../lab/faults.sh"
set_keys "$common/bootstrap" max_user_connections 10
quietly "$common/sgemaster" stop
(ulimit -n 400 && quietly "$common/sgemaster" start)
quietly on_host node1 "$common/sgerelayd" restart
# hold USER HOST COUNT EXPRESSION: keeps that many connections until `release` exists.
hold() {
  wire "$1" "$2" <<END &
import os, time
held = [$4 for _ in range($3)]
open('/srv/home/$1/holding.$2', 'w').close()
while not os.path.exists('/srv/home/alice/release'):
    time.sleep(0.1)
END
  await "test -e /srv/home/$1/holding.$2"
}
hold bob master 100 'connect()'
# The crowd comes while the relay is in the middle of its handshakes.
relay=$(pid_on node1 relayd)
kill -STOP "$(qmaster_pid)"
hold carol node1 100 'connect("relayd")'
await '(($(on_host node1 ss -Htnp dport = 6444 | grep -c "pid=$relay,") == 10))'
kill -STOP "$relay"
kill -CONT "$(qmaster_pid)"
hold alice node2 500 'connect_tcp()'
await '(($(on_host node2 ss -Htn state established dport = 6444 | wc -l) <= 51))'
kill -CONT "$relay"
check 'the refusal names the limit' '! bob qstat 2>said && grep "you have 10 connections.*max_user_connections" said'
check 'it holds across hosts' '! on_host node2 as_user bob qstat 2>said && grep max_user_connections said'
check 'a relay has it too' '! on_host node1 as_user carol qstat 2>said && grep "from this host.*max_user_connections" said'
check 'others are served' 'quick_job -sync y && on_host node1 as_user alice qstat'
touch release
wait
await 'bob qstat && on_host node1 as_user carol qstat'
