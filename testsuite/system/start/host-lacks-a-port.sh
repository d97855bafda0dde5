# A host without a free port costs no job and closes no queue, as master or as slave.
# nodes: 3
# shellcheck source=testsuite/system/start/steps.bash
source "${BASH_SOURCE[0]%/*}/steps.bash"
prefer_node1
set_conf port_range 7100-7103
on_host node1 python3 -c 'import signal, socket
taken = [socket.create_server(("", port)) for port in range(7100, 7104)]
signal.pause()' &
await '(($(on_host node1 ss -Hltn | wc -l) == 4))'
run alice qrsh -now n hostname
run alice qrsh -now n -pe mpi 2 hostname
costs_no_job slave '' -pe mpi 2 -masterq all.q@node2
