# A job with -R y and a range of slots reserves the fewest of them.
write_wait_script
set_sched max_reservation 8 default_duration 10:00:00
set_queue hostlist node1
set_queue slots 8
submit alice -N running -pe smp 5 -l h_rt=3600 wait.sh
await_state 1 r
submit alice -N wide -R y -pe smp 4-8 wait.sh
submit alice -N long -l h_rt=7200 wait.sh
considered -l h_rt=60
run places
