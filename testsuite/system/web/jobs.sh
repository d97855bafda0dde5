# Listings of jobs agree with the commands, and with filters, orders and pages that are worked out here.
# needs: python3-jsonschema
# shellcheck source=testsuite/system/web/web.bash
source "${BASH_SOURCE[0]%/*}/web.bash"
write_shared_wait_script
add_project ocean
add_queue side.q hostlist node2 seq_no 9
quiet=(-o /dev/null -j y)
{
  alice qsub -N Sim-one -P ocean -l h_rt=600 -q all.q@node1 -pe smp 2 wait.sh
  bob qsub -N sweep -t 1-9 -tc 2 -q side.q "${quiet[@]}" -b y \
    'case $SGE_TASK_ID in 1) exit 0;; 2) exit 3;; esac; exec sleep 600'
  alice qsub -N held -h -P ocean -ac note=x wait.sh
  carol qsub -N broken -wd /nowhere wait.sh
  bob qsub -N paused -q all.q@node2 wait.sh
  alice qsub -N sim-done -q all.q@node1 "${quiet[@]}" -b y true
  carol qsub -N mixed -t 1-3 -q all.q@node2 "${quiet[@]}" -b y '[ $SGE_TASK_ID != 2 ]'
  bob qsub -N dropped -h wait.sh && qdel 8
  for i in 1 2 3 4; do
    alice qsub -N "later$((i % 2))" -p "-$((i * 37 % 5))00" -l arch=none wait.sh
    carol qsub -N "after$i" -hold_jid 1 wait.sh
  done
  qhold 2.9
  await_state 5 r && qmod -sj 5
} >/dev/null
await_accounted 2 2 && await_state 1 r && await_state 2 'r r qw hqw' && await_state 4 Eqw
await_state 5 s && await_gone 6 && await_gone 7
play jobs.py
