# At the default level the log says once that a host is gone, that it is lost, and that it is back.
# shellcheck source=testsuite/lab/faults.sh
source "${BASH_SOURCE[0]%/*}/../../lab/faults.sh"
logged() { grep -E "(execd on|the host) $1 " "$qmaster_log" | cut -d '|' -f 4- | sed -E 's/[0-9]+ s ago/N s ago/'; }
set_conf max_unheard 00:00:06
write_wait_script
alice qsub -l h=node1 wait.sh >/dev/null
await_state 1 r

echo '-- silent, and killed'
: >"$qmaster_log"
cut_off node1
kill_on node2 execd
await 'logged node1 | grep lost && logged node2 | grep lost'
reconnect node1
on_host node2 sge_execd
await all_hosts_report
logged node1
logged node2

echo '-- a host that does not call a new qmaster'
kill_on master qmaster
kill_on node2 execd
: >"$qmaster_log"
start_qmaster
await 'logged node2 | grep lost'
considered
logged node1
logged node2
touch release
