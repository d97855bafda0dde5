# With rsh_daemon, a qrsh that is killed takes its rsh_command along, and so its job; also before it connects.
# nodes: 1
# shellcheck source=testsuite/system/start/steps.bash
source "${BASH_SOURCE[0]%/*}/../start/steps.bash"
hook daemon 'touch /srv/lab/connected; exec cat'
hook connect 'exec bash -c "exec cat </dev/tcp/$3/$2"'
hook command '/srv/lab/connect "$@"; exit $?'
set_conf rsh_daemon /srv/lab/daemon rsh_command /srv/lab/command
as_user alice qrsh true &>/dev/null &
disown
await 'test -e /srv/lab/connected'
kill -KILL $!
await_gone 1
check 'nothing of the command is left' 'await "! pgrep -u alice -r S,R,D"'

hook command 'touch /srv/home/alice/called; sleep 1000'
as_user alice qrsh true &>/dev/null &
disown
await 'test -e called'
kill -KILL $!
accounted 2 end_reason
set_conf rsh_command /none
run alice qrsh true
drained
