# Every release opens the spool of each earlier format, as a crash left it, and runs its jobs.
# shellcheck source=testsuite/lab/faults.sh
source "${BASH_SOURCE[0]%/*}/../../lab/faults.sh"
for fixture in "$testsuite"/fixtures/spool-*.tar.gz; do
  quietly "$common/sgemaster" -qmaster stop
  find "$SGE_ROOT/default/spooldb" -mindepth 1 -delete
  tar -C "$SGE_ROOT/default/spooldb" -xf "$fixture"
  start_qmaster
  await_gone 2 # its host knows nothing of it
  [[ $(jobs_now | xargs) == '3 script alice hqw 4 array alice hqw 5 dependent alice hqw' ]] || jobs_now
  { qconf -sprj ocean && qrstat -u alice | grep later && [[ $(qselect -qs d) == all.q@node2 ]]; } >/dev/null ||
    echo "${fixture##*/} has lost its configuration"
  rm -f greeted
  quietly qrls 3 4
  drained
  [[ $(<greeted) == hello && $(alice qsub -terse -h -b y true) == 6 ]] || echo "${fixture##*/} has lost a script or its counters"
done
check 'no record was set aside' '! grep "set aside" "$qmaster_log"'
