# shellcheck shell=bash disable=SC2016
# Debian 13's Open MPI 5, which is built with Grid Engine support, starts its ranks as tasks of the job.
# nodes: 3
# shellcheck source=testsuite/clients/mpi.bash
source "${BASH_SOURCE[0]%/*}/mpi.bash"
mpicc.openmpi -o testmpi "$example" # Open MPI 5 runs the programs of 4
for host in node1 node2 node3; do
  on_host $host sh -ec 'for path in /etc/alternatives /etc/openmpi /etc/profile.d /usr; do mount --bind "$0$path" $path; done' "$DEBIAN_13"
done
on_host node1 mpirun --version | grep -o 'Open MPI) 5'
for tool in ompi_info prte_info; do echo "$tool:" "$(on_host node1 $tool | grep -o 'ras: gridengine' || echo nothing)"; done
file job.sh <<'END'
mpirun ./testmpi "$@"
END
use_template openmpi
tightly_integrated job.sh
