# As in stopped-before-accounting, but the master has yet to open the file.
# shellcheck source=testsuite/lab/faults.sh
source "${BASH_SOURCE[0]%/*}/../../lab/faults.sh"
quietly "$common/sgemaster" -qmaster stop
touch /srv/lab/stop
start_qmaster_with_shim SHIM_STOP=/srv/lab/stop
old=$(qmaster_pid)
quietly quick_job
await "[[ \$(ps -o state= -p $old) == T ]]"
on_host node1 sge_qmaster -takeover
quietly on_host node2 as_user alice qsub -sync y -o /dev/null -j y -b y true
cp "$common/accounting" before
kill -CONT "$old"
await "has_ended $old"
check 'each job has one record' '[[ $(records_of 1)$(records_of 2) == 11 ]]'
check 'the old master has changed nothing' 'cmp before "$common/accounting"'
