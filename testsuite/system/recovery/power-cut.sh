# The master loses all that it had not synced, in the spool and in the accounting files, while jobs come and go.
# shellcheck source=testsuite/lab/faults.sh
source "${BASH_SOURCE[0]%/*}/../../lab/faults.sh"
database=$SGE_ROOT/default/spooldb
quietly "$common/sgemaster" -qmaster stop
cp -a "$database" /srv/lab/disk
start_qmaster_with_shim SHIM_DISK=/srv/lab/disk
submit_many() { until [[ -e enough ]]; do alice qsub -terse -cwd -o /dev/null -j y -b y 'echo $JOB_ID >>starts'; done; } 2>/dev/null
submit_many >acknowledged &
for jobs in 15 30 45; do
  await "((\$(wc -l <acknowledged) >= $jobs))"
  kill_on master qmaster
  for path in "$database"/{sge.db,progress,log.*} "$common"/accounting*; do
    cat "/srv/lab/disk/${path##*/}" >"$path" 2>/dev/null
  done
  start_qmaster_with_shim SHIM_DISK=/srv/lab/disk
done
touch enough
wait
drained
check 'each acknowledged job ran once' 'cmp <(sort -n acknowledged) <(sort -n starts)'
check 'and has one record' 'cmp <(sort -n acknowledged) <(grep -v "^#" "$common/accounting" | cut -d: -f6 | sort -n)'
