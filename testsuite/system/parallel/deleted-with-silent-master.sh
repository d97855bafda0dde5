# A deleted job's tasks wait for its script to be killed first, but not for ever.
# shellcheck source=testsuite/lab/faults.sh
source "${BASH_SOURCE[0]%/*}/../../lab/faults.sh"
quietly qconf -Ap "$SGE_ROOT/mpi/openmpi.template"
set_queue pe_list openmpi
file job.sh <<'END'
#!/bin/sh
#$ -cwd -j y -o /dev/null -pe openmpi 8 -masterq all.q@node1
PATH=$SGE_O_PATH
qrsh -inherit -nostdin node2 'echo $$ >task; exec sleep 1000'
exec sleep 1000
END
submit alice job.sh
await 'test -s task'
execd=$(pid_on node1 execd)
kill -STOP "$execd"
run alice qdel 1
await "has_ended $(cat task)"
run states 1
kill -CONT "$execd"
await_gone 1
