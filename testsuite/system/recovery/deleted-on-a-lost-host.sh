# Settings count for a host that is lost already. A job that is deleted there stays a while, for qdel -f to find.
# shellcheck source=testsuite/lab/faults.sh
source "${BASH_SOURCE[0]%/*}/../../lab/faults.sh"
write_counted_script
alice qsub -l h=node1 counted.sh
alice qsub -l h=node1 -r y counted.sh
alice qsub -l h=node1 counted.sh
await '(($(wc -l <starts) == 3))'
kill_on node1 execd
set_conf max_unheard 0:0:8
run alice qdel 3
await_gone 3
run qmod -f -sj 1
run alice qdel 1
set_conf reschedule_unknown 0:0:1
await_state 2 Rq
run states 1
run qdel -f 1
run qconf -ke node1
run qping -info master "$SGE_QMASTER_PORT" qmaster 2
touch release
