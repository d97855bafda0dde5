# A -q from a later source replaces that of an earlier one, and any -M an earlier -M.
write_wait_script
add_queue long.q seq_no 10
add_queue gpu.q seq_no 20
printf '#!/bin/sh\n#$ -q long.q\n' | file directive.sh
printf '#!/bin/sh\n#$ -q long.q\n#$ -q gpu.q\n' | file twice.sh
job=0
queues() { submit alice -h "$@"; detail $((++job)) 'hard_queue_list|soft_queue_list|master hard'; }
queues -q gpu.q directive.sh
queues twice.sh
queues -q long.q -q gpu.q wait.sh
echo '-q all.q' >>"$SGE_ROOT/default/common/sge_request"
queues wait.sh
queues -q gpu.q wait.sh
queues directive.sh
queues -soft -q gpu.q wait.sh
echo '-q long.q' | file .sge_request
queues wait.sh
rm .sge_request
submit alice -q gpu.q wait.sh
await_state $((++job)) r
places | tail -n 1 | cut -d@ -f1
printf '#!/bin/sh\n#$ -M a@x\n#$ -M b@x\n' | file mail.sh
for options in '' '-M c@x -M d@x'; do
  # shellcheck disable=SC2086
  submit alice -h $options mail.sh
  detail $((++job)) mail_list
done
