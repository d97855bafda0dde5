# The shipped example runs across eight hosts under both MPIs, and qdel leaves no process on any.
# nodes: 8
for mpi in openmpi mpich; do quietly qconf -Ap "$SGE_ROOT/mpi/$mpi.template"; done
set_queue pe_list 'openmpi mpich' && set_queue slots 1
ranks_everywhere() {
  local job
  job=$(alice qsub -terse -pe "$1" 8 -v "MPICC=mpicc.$1,MPIRUN=mpirun.$1,OMPI_MCA_mpi_yield_when_idle=1" "$SGE_ROOT/mpi/examples/testmpi.sh" 1000)
  PATIENCE=90 await "grep 'rank 7 of 8' testmpi.sh.o$job"
  [[ $(awk '/^rank/ { print $6 }' "testmpi.sh.o$job" | sort -u | wc -l) == 8 ]] && (($(pgrep -c -u alice testmpi) == 8)) || return
  qdel "$job" && drained && ! pgrep -u alice
}
check 'Open MPI' 'ranks_everywhere openmpi'
check 'MPICH' 'ranks_everywhere mpich'
