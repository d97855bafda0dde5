# Hundreds of hosts end more tasks than a turn of the loop takes in. Each is accounted once, across a crash too.
# shellcheck source=testsuite/lab/faults.sh
source "${BASH_SOURCE[0]%/*}/../../lab/faults.sh"
set_conf max_aj_instances 0
qmod -d 'all.q@node*' >/dev/null
set_queue slots 64
"$testsuite/../build/testsuite/bench/load_generator" 300
await '(($(qhost | grep -c "^sim.* lx-") == 300))'
qconf -aattr hostgroup hostlist "$(seq -s ' ' -f sim%g 300)" @allhosts >/dev/null 2>&1
alice qsub -terse -t 1-40000 -b y sleep 0.5
PATIENCE=120 await '(($(wc -l <"$common/accounting") > 5000))'
crash_and_restart_qmaster
PATIENCE=200 await_gone 1
awk -F: '$6 == 1 { records++; well += !seen[$36]++ && !$12 && !$13 } END { print records, "records,", well, "tasks that ended well" }' \
  "$common/accounting"
