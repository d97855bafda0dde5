# A restore takes in what the accounting files show to have happened since the backup, and gives no number out again.
# shellcheck source=testsuite/lab/faults.sh
source "${BASH_SOURCE[0]%/*}/../../lab/faults.sh"
write_counted_script
restore() { installer master -rst BACKUP_DIR=/srv/backup && "$common/sgemaster" start; }
counted() { alice qsub -terse -cwd -j y -o /dev/null "$@" >/dev/null; }
counted -pe mpi 6 counted.sh
counted -h -t 1-3 -b y 'echo $JOB_ID.$SGE_TASK_ID >>tasks'
counted -h -b y 'echo 3 >>tasks; exit 100'
counted -h -b y false
counted -h -hold_jid_ok 4 -b y 'echo 5 >>tasks'
counted -h -hold_jid 1 -b y 'echo 6 >>tasks'
await_state 1 r
quietly installer master -bup BACKUP_DIR=/srv/backup

touch release
quietly qrls 2 -t 1-2
await_accounted 2 2
await_gone 1
mv "$common/accounting" "$common/accounting.1" && gzip "$common/accounting.1"
quietly qrls 3 4
await_accounted 3
await_accounted 5
counted -b y sleep 1000
await_state 7 r
quietly "$common/sgemaster" stop
check 'it is restored' restore
check 'what has ended is gone' 'await_gone 5 && [[ $(queued_jobs) == "2 3 6" && $(states 3) == E* ]]'
await '! pgrep -fx "sleep 1000"'
check 'a later run is killed, and logged' 'grep "run of job 7.1" "$qmaster_log"'
check 'the number of a job that has no record is not used again' '[[ $(alice qsub -terse -h -b y true) == 8 ]]'
crash_and_restart_qmaster
quietly qrls 2 3 6
await_gone 2
await_gone 6
check 'each task has run once' '[[ $(sort tasks | xargs) == "2.1 2.2 2.3 3 6" && $(wc -l <starts) == 1 ]]'
check 'and has one record' '[[ $(zcat -f "$common"/accounting{.1.gz,} | grep -v "^#" | cut -d: -f6 | sort | xargs) == "1 2 2 2 3 4 5 6" ]]'

quietly "$common/sgemaster" stop
rm -r "$SGE_ROOT/default/spooldb"
check 'with the old spool gone, numbers are skipped' 'restore && (($(alice qsub -terse -h -b y true) > 1000000))'
