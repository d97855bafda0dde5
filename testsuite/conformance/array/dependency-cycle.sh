# qalter refuses a dependency that closes a cycle, and names the job that waits for this one.
for _ in 1 2 3; do submit alice -h -b y true; done
run alice qalter -hold_jid 1 2
run alice qalter -hold_jid 2 3
run alice qalter -hold_jid 3 1
run alice qalter -hold_jid 2 1
run alice qalter -hold_jid 1 1
detail 1 'job_number|jid_'
