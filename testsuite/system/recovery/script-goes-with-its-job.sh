# A script leaves the spool with its last job, also if qmaster dies right after, and returns with the next such job.
# shellcheck source=testsuite/lab/faults.sh
source "${BASH_SOURCE[0]%/*}/../../lab/faults.sh"
submit_held() { alice qsub -terse -h -cwd -j y -o said <<<"echo $1"; }
set_conf finished_jobs_max 0
for word in one two three; do
  quietly qdel "$(submit_held $word)"
  crash_and_restart_qmaster
done
check 'no script is left' 'spooltool dump >text && ! grep ^S: text'
quietly qdel "$(submit_held again)"
job=$(submit_held again)
crash_and_restart_qmaster
quietly qrls "$job"
drained
run cat said

set_conf finished_jobs_max 1
for word in four five six; do
  quietly qdel "$(submit_held $word)"
  crash_and_restart_qmaster
done
check 'an ended job keeps its script until it is forgotten' 'spooltool dump >text && grep "^S:.*six" text && ! grep -E "^S:.*(four|five)" text'
