# A master that no packet reaches goes on taking jobs from its own host, until another takes over. None is lost.
# shellcheck source=testsuite/lab/faults.sh
source "${BASH_SOURCE[0]%/*}/../../lab/faults.sh"
write_counted_script
add_shadow node1 600
on_host node2 as_user alice qsub -sync y -l h=node2 counted.sh >afar 2>&1 &
afar=$!
await 'test -s starts'
old=$(qmaster_pid)
cut_off master
submit_many() { while alice qsub -terse -h -b y true && [[ $(acting_master) == master ]]; do :; done; } 2>/dev/null
submit_many >acknowledged &
submitter=$!
await '(($(wc -l <acknowledged) >= 20))'
check 'another host takes over' 'on_host node1 "$common/sgemaster" -migrate'
await "has_ended $old"
touch release
check 'a waiting client follows, and so does its host' 'wait $afar && grep "Job 1 exited" afar'
reconnect master
wait $submitter
check 'every acknowledged job is there, and no other' '[[ $(xargs <acknowledged) == "$(queued_jobs)" ]]'
check 'the job ran and is accounted once' '[[ $(<starts) == "1 node2" && $(records_of 1) == 1 ]]'
