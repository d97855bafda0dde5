# A host that does not know the owner costs no job and closes no queue, as master or as slave.
# nodes: 3
# shellcheck source=testsuite/system/start/steps.bash
source "${BASH_SOURCE[0]%/*}/steps.bash"
prefer_node1
grep -v '^alice:' /etc/passwd >/srv/lab/passwd.short
on_host node1 mount --bind /srv/lab/passwd.short /etc/passwd
costs_no_job alone ''
costs_no_job master '' -pe mpi 2
costs_no_job slave '' -pe mpi 2 -masterq all.q@node2
