# No job starts because a long qdel has reached its predecessor first, also if that qdel is killed.
# shellcheck source=testsuite/lab/faults.sh
source "${BASH_SOURCE[0]%/*}/../../lab/faults.sh"
quietly quick_job -N gate -h
quietly quick_job -N waits -hold_jid gate
for _ in $(seq 14); do alice qresub waits >/dev/null; done
check 'there are many' '(($(qstat -u alice | grep -c hqw) == 16385))'
as_user alice qdel -u alice | head -n 1 >/dev/null
drained
check 'none has run' '! grep -s "^all.q" "$common/accounting"'
