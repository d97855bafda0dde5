# A daemon that starts while the one before it is still going waits for that, and is refused if that one stays.
# shellcheck source=testsuite/lab/faults.sh
source "${BASH_SOURCE[0]%/*}/../../lab/faults.sh"
# waits PID: it has the pid file open, or has given up.
waits() { [[ $(readlink "/proc/$1/fd/"*) == *.pid* ]] || has_ended "$1"; }
# replace HOST DAEMON
replace() {
  local old new
  old=$(pid_on "$@")
  MASK="s/\b$old\b/OLD/" run on_host "$1" "sge_$2"
  kill -STOP "$old"
  SGE_ND=1 on_host "$1" "sge_$2" >"$2.said" 2>&1 &
  new=$!
  disown
  until waits "$new"; do :; done
  kill -KILL "$old"
  await "has_ended $new || [[ \$(pid_on $*) == $new ]]"
  check "$2 takes the place of a killed one" "! has_ended $new"
}
add_shadow node2
replace node2 shadowd
kill_on node2 shadowd
replace master qmaster
replace node1 relayd
replace node1 execd
await 'on_host node1 qstat && all_hosts_report'
run on_host node1 as_user alice qsub -sync y -l h=node1 -o /dev/null -j y -b y true
