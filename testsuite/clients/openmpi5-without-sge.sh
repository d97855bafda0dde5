# shellcheck shell=bash disable=SC2016
# conda-forge's Open MPI 5 is built without Grid Engine support. doc/mpi.md says what comes of that.
# nodes: 3
# shellcheck source=testsuite/clients/mpi.bash
source "${BASH_SOURCE[0]%/*}/mpi.bash"
OMPI_CC=cc "$CONDA_OPENMPI/bin/mpicc" -o testmpi "$example"
echo "prte_info:" "$("$CONDA_OPENMPI/bin/prte_info" | grep -o 'ras: gridengine' || echo nothing)"
file job.sh <<END
export HWLOC_SYNTHETIC="core:\$1 pu:1"
$CONDA_OPENMPI/bin/mpirun --bind-to none "\${@:2}" ./testmpi
END
use_template openmpi

echo "without -np: a rank for each of the first host's 4 cores"
start_mpi job.sh 4
show_end
echo 'with -np 6 and 8 cores'
start_mpi job.sh 8 -np 6
show_end
echo 'with -np 6 and 4 cores'
start_mpi job.sh 4 -np 6
show_end | grep -E '^(rank|record)|not enough slots'

use_template rsh
file job.sh <<END
$CONDA_OPENMPI/bin/mpirun --hostfile "\$TMPDIR/machines" --prtemca plm_ssh_no_tree_spawn 1 ./testmpi "\$@"
END
echo 'with the rsh template and its machine file'
tightly_integrated job.sh
