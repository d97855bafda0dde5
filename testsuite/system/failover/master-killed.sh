# A stop that is meant starts no takeover; a crash does, and loses nothing that was acknowledged.
# shellcheck source=testsuite/lab/faults.sh
source "${BASH_SOURCE[0]%/*}/../../lab/faults.sh"
add_shadow node1 2
quietly qconf -km
await "has_ended $(qmaster_pid)"
alice qsub -h -b y true >/dev/null 2>&1 && echo 'a qmaster answers'
check 'a controlled stop leaves the lock file' 'test -e "$SGE_ROOT/default/spool/qmaster/lock"'
quietly "$common/sgemaster" -qmaster start
check 'a start removes it' '! test -e "$SGE_ROOT/default/spool/qmaster/lock"'
check 'a second master is refused' '! on_host node2 sge_qmaster 2>said && grep "is using the spool" said'
submit_many() { until [[ -e enough ]]; do on_host "$1" as_user alice qsub -terse -h -b y true || sleep 0.2; done; } 2>/dev/null
submit_many master >first &
submit_many node2 >second &
await '(($(cat first second | wc -l) >= 40))'
kill_on master qmaster
await '[[ $(acting_master) == node1 ]]'
before=$(wc -l <second)
await '(($(wc -l <second) > before + 5))'
touch enough
wait
check 'the lists agree' '[[ $(sort -n first second | xargs) == "$(queued_jobs)" ]]'
check 'jobs run under the new master' 'alice qsub -sync y -o /dev/null -j y -b y true'
check 'the old copy of the spool is gone' '[[ $(find "$SGE_ROOT/default/spooldb" -name sge.db) == */epoch.1/sge.db ]]'
check 'the acting master cannot be uninstalled as a shadow' '! installer node1 -usm 2>said && grep migrate said'
check 'the master moves back' '"$common/sgemaster" -migrate && [[ $(acting_master) == master ]]'
await "has_ended $(pid_on node1 qmaster)"
check 'the shadow is uninstalled' 'installer node1 -usm && [[ $(<"$common/shadow_masters") == master ]] && has_ended "$(pid_on node1 shadowd)"'
check 'the jobs are still there' '[[ $(sort -n first second | xargs) == "$(queued_jobs)" ]]'
