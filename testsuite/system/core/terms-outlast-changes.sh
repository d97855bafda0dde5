# A run is booked and charged as it was granted, after qalter, qconf and a crash.
# shellcheck source=testsuite/lab/faults.sh
source "${BASH_SOURCE[0]%/*}/../../lab/faults.sh"
write_wait_script
set_conf execd_params ACCT_RESERVED_USAGE=true
set_queue h_vmem 3G
quietly alice qsub -pe mpi 2 -l h=node1,h_rt=600 wait.sh
await_state 1 r
quietly alice qalter -l h=node2,h_vmem=1M -N renamed 1
set_queue h_vmem 1G
set_queue priority 5
crash_and_restart_qmaster
touch release
await_accounted 1
check 'its memory is that of the queue then' 'qacct -j 1 | grep "^maxvmem  *6.000G"'
check 'and so is its nice value' 'qacct -j 1 | grep "^priority  *0"'
check 'its request is the one that it started with' 'qacct -j 1 | grep "^category.*h_rt=600.*node1"'
check 'its name is the new one' 'qacct -j 1 | grep "^jobname  *renamed"'
