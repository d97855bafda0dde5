# The master is stopped after it has looked at its fence, and before it writes a record. The record is there once.
# shellcheck source=testsuite/lab/faults.sh
source "${BASH_SOURCE[0]%/*}/../../lab/faults.sh"
quietly "$common/sgemaster" -qmaster stop
start_qmaster_with_shim SHIM_STOP=/srv/lab/stop
quietly quick_job -sync y
touch /srv/lab/stop
quietly quick_job
old=$(qmaster_pid)
await "[[ \$(ps -o state= -p $old) == T ]]"
on_host node1 sge_qmaster -takeover
quietly on_host node2 as_user alice qsub -sync y -o /dev/null -j y -b y true
cp "$common/accounting" before
kill -CONT "$old"
await "has_ended $old"
check 'each job has one record' '[[ $(records_of 1)$(records_of 2)$(records_of 3) == 111 ]]'
check 'the old master has changed nothing' 'cmp before "$common/accounting"'
