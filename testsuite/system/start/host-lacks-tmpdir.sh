# A host whose disk for TMPDIR is full costs no job, as master or as slave, and only it is closed.
# nodes: 3
# shellcheck source=testsuite/system/start/steps.bash
source "${BASH_SOURCE[0]%/*}/steps.bash"
prefer_node1
mkdir -m 1777 /srv/scratch
on_host node1 sh -c 'mount -t tmpfs -o size=1m tmpfs /srv/scratch && cat /dev/zero >/srv/scratch/filler' 2>/dev/null
set_queue tmpdir /srv/scratch
on_host node2 mount -t tmpfs tmpfs /srv/scratch
costs_no_job alone all.q@node1
costs_no_job master all.q@node1 -pe mpi 2
costs_no_job slave all.q@node1 -pe mpi 2 -masterq all.q@node2
