# Under ijs_reconnect_timeout a session outlasts its client and its network, and loses no output. A lost one says so.
# shellcheck source=testsuite/lab/faults.sh
source "${BASH_SOURCE[0]%/*}/../../lab/faults.sh"
exec </dev/null
# client HOST INPUT OUTPUT COMMAND...: sets `client`.
client() {
  rm -f client.pid
  on_host "$1" sh -c 'echo $$ >/srv/home/alice/client.pid && exec as_user alice "$@"' - "${@:4}" <"$2" &>"$3" 3>&- &
  await 'test -s client.pid'
  client=$(<client.pid)
  disown
}
kill_client() { kill -KILL "$client" && await "has_ended $client"; }

echo '-- without the timeout'
client master /dev/null out qrsh 'echo here; sleep 1000'
await 'grep here out'
run alice qrsh -reconnect 1
kill_client
accounted 1 'failed|exit_status|end_reason'

echo '-- a killed qlogin, and restarts'
set_conf qmaster_params ijs_reconnect_timeout=300
mkfifo keys
exec 3<>keys
client master keys out qlogin -l h=node1
echo 'word=kept; echo be$((1+1))fore; until [ -e go.2 ]; do sleep 0.1; done; echo mean$((1+1))while; touch said' >&3
await 'grep be2fore out'
run alice qlogin -reconnect 2
run bob qlogin -reconnect 2
kill_client
touch go.2
await 'test -e said'
kill_on node1 execd
crash_and_restart_qmaster
on_host node1 sge_execd
echo 'echo "word is $word"; exit 6' | on_host node2 as_user alice qlogin -reconnect 2 >out
echo "status $?"
check 'it is the same shell, and what it said is there' 'grep mean2while out && grep "word is kept" out && ! grep be2fore out'
accounted 2 'failed|exit_status|end_reason'

echo '-- a network that goes, and more output than is kept'
client node2 /dev/null first qrsh -l h=node1 'echo 0; until [ -e go.3 ]; do sleep 0.1; done; touch counts; seq 1000000; exit 4'
await 'grep 0 first'
await '[[ $(on_host node2 ss -Htnp | awk "/qrsh/ { print \$3 }") == 0 ]]'
cut_off node2
touch go.3
await 'test -e counts'
alice qrsh -reconnect 3 >second
echo "status $?"
check 'nothing is missing' 'cmp <(cat first second) <(seq 0 1000000)'
kill_client
reconnect node2

echo '-- a command that ends meanwhile, a reader that has had enough, and qdel'
client master /dev/null out qrsh -l h=node1 'echo here; until [ -e go.4 ]; do sleep 0.1; done; echo last >&2; exit 3'
await 'grep here out'
kill_client
touch go.4
await '! pgrep -f "go[.]4"'
alice qrsh -reconnect 4 2>&1 | grep -vx here
echo "status ${PIPESTATUS[0]}"
alice qrsh -l h=node1 yes | head -n 1
await_gone 5
client master /dev/null out qrsh -l h=node1 'echo here; sleep 1000'
await 'grep here out'
kill_client
quietly alice qdel 6
accounted 6 end_reason

echo '-- nobody comes back'
set_conf qmaster_params ijs_reconnect_timeout=2
client master /dev/null out qrsh -l h=node1 'echo here; sleep 1000'
await 'grep here out'
kill_client
accounted 7 'failed|exit_status|end_reason'
run alice qrsh -reconnect 7
