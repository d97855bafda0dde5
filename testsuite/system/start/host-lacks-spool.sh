# A host whose spool is full costs no job, as master or as slave, and only it is closed.
# nodes: 3
# shellcheck source=testsuite/system/start/steps.bash
source "${BASH_SOURCE[0]%/*}/steps.bash"
prefer_node1
on_host node1 sh -c "cd $spool/node1 && mount -t tmpfs -o size=1m tmpfs active_jobs && cat /dev/zero >active_jobs/.filler" 2>/dev/null
costs_no_job alone all.q@node1
costs_no_job master all.q@node1 -pe mpi 2
costs_no_job slave all.q@node1 -pe mpi 2 -masterq all.q@node2
