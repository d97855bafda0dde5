# shellcheck shell=bash disable=SC2016
# A job whose -binding is not met runs unbound, and qstat -j and its record say where and why, across restarts too.
# shellcheck source=testsuite/lab/faults.sh
source "${BASH_SOURCE[0]%/*}/../../lab/faults.sh"
export HWLOC_SYNTHETIC='package:1 core:2 pu:1'
restart_nodes
printf '%s\n' 'pe_name tight' 'slots 99' 'allocation_rule 1' 'control_slaves TRUE' 'job_is_first_task FALSE' \
  'accounting_summary FALSE' >pe
quietly qconf -Ap pe && set_queue pe_list tight && set_queue slots 8
file job.sh <<'END'
#$ -S /bin/sh -cwd -j y
touch "up.$JOB_ID"
until [ -e release ]; do sleep 0.2; done
[ -z "$PE" ] || for host in node1 node2; do "$SGE_BINARY_PATH/qrsh" -inherit $host 'echo $HOSTNAME ${SGE_BINDING:-none}'; done
END
start() { await "test -e up.$(alice qsub -terse "$@" job.sh)"; }
listed() { qstat -j '*' | awk '/^job_number/ { job = $2 } /^(binding|unbound) / { print job, $0 }'; }
from_json() { python3 -c "import json, sys; [print(*row) for row in $1]"; }

start -l h=node2 -binding env linear:2
start -l h=node2 -binding linear:1
start -l h=node1 -binding explicit:0,7
start -pe tight 2 -masterq all.q@node1 -binding env linear:1
start -l h=node1
quietly qalter -binding linear:2 2
await '(($(listed | grep -c unbound) == 3))'
run listed
qstat -j '*' -fmt json | from_json '((job["job"], job["running"][0]["unbound"]) for job in json.load(sys.stdin)["jobs"])'

listed | grep unbound >before
for host in node1 node2; do kill_on $host execd; done
crash_and_restart_qmaster
check 'a new qmaster knows it without the hosts' 'listed | grep unbound | diff before -'
set_conf execd_params ENABLE_BINDING=false
for host in node1 node2; do quietly on_host $host sge_execd; done
await all_hosts_report
check 'and with new execds' 'listed | grep unbound | diff before -'
touch release
drained
echo 'tasks have what their job holds, whatever ENABLE_BINDING is by now'
cat job.sh.o4

quietly alice qsub -sync y -pe tight 2 -masterq all.q@node1 -binding linear:1 job.sh
rm release # the next ends while no daemon runs
start -l h=node2 -binding linear:1
kill_on master qmaster && kill_on node2 execd && touch release
await '! pgrep -u alice'
start_qmaster && quietly on_host node2 sge_execd
drained

for job in 1 2 3 4 5 6 7; do qacct -j $job | sed -n "s/^unbound/$job &/p" | sort; done
qacct -j 4 -fmt json | from_json 'sorted((job["pe_taskid"] or "-", job["unbound"]) for job in json.load(sys.stdin)["jobs"])'
from_json '((job["job_number"], job.get("unbound")) for job in map(json.loads, sys.stdin) if job["job_number"] == 2)' <"$common/accounting.jsonl"
check 'the classic file has its 45 fields' '[[ $(awk -F: "!/^#/ { print NF }" "$common/accounting" | sort -u) == 45 ]]'
