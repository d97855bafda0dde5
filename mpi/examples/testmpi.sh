#!/bin/sh
# qsub -pe openmpi 8 testmpi.sh [SECONDS]: builds testmpi.c in the current directory, and runs it on the granted slots.
# MPICC and MPIRUN choose the MPI, as in: qsub -v MPICC=mpicc.mpich,MPIRUN=mpirun.mpich ...
#$ -S /bin/sh -cwd -j y
set -e
"${MPICC:-mpicc}" -o "testmpi.$JOB_ID" "$SGE_ROOT/mpi/examples/testmpi.c"
trap 'rm -f "testmpi.$JOB_ID"' EXIT
"${MPIRUN:-mpirun}" -np "$NSLOTS" "./testmpi.$JOB_ID" "$@"
