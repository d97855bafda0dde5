# Hosts, queues, quotas, shares, budgets, reports and the history agree with the commands.
# needs: python3-jsonschema
# shellcheck source=testsuite/system/web/web.bash
source "${BASH_SOURCE[0]%/*}/web.bash"
write_shared_wait_script
add_project ocean && add_user alice && add_user bob
add_complex 'gpu gpu RSMAP <= YES HOST NONE 0'
add_queue side.q hostlist node2 slots 2 seq_no 9
quietly qconf -mattr exechost complex_values 'gpu=2(a b)' node1
printf '{\nname few\nenabled true\nlimit users {*} to slots=3\n}\n' >few && quietly qconf -Arqs few
printf 'id=%s\nname=%s\ntype=0\nshares=%s\nchildnodes=%s\n' 0 Root 1 1,2 1 alice 3 NONE 2 bob 1 NONE >tree
echo 'slots 10' >"$common/rates"
add_budget ocean 1000 users alice && add_budget other 50 users bob
{
  quick_job -P ocean -N '=SUM(A1)' -sync y
  alice qsub -P ocean -l gpu=1,h_rt=600 -pe smp 2 wait.sh
  bob qsub -t 1-5 -q all.q@node2 wait.sh
  carol qsub -h -pe smp 4 wait.sh
} >/dev/null
await_state 2 r && await_state 3 'r r r qw' && await_accounted 1
play cluster.py
