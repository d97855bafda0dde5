# shellcheck shell=bash disable=SC2016
# Intel MPI finds the granted hosts and starts its ranks as tasks of the job.
# nodes: 3
# shellcheck source=testsuite/clients/mpi.bash
source "${BASH_SOURCE[0]%/*}/mpi.bash"
# The package has no header. Intel MPI has the binary interface of MPICH, so that of mpicc.mpich will do.
cc -o testmpi "$example" "$(mpicc.mpich -show | grep -o -m1 -- '-I[^ ]*')" -L"$CONDA_INTELMPI/lib" -lmpi
file job.sh <<END
CONDA_PREFIX=$CONDA_INTELMPI
source \$CONDA_PREFIX/etc/conda/activate.d/mpivars.activate.sh
PATH=\$CONDA_PREFIX/bin:\$SGE_O_PATH
mpirun ./testmpi "\$@"
END
use_template intelmpi
tightly_integrated job.sh
