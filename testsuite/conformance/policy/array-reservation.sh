# An array with -R y reserves for several of its tasks.
write_wait_script
set_sched queue_sort_method seqno weight_urgency 0
set_queue seq_no "0,[node1=1],[node2=2]"
set_sched max_reservation 8 default_duration 10:00:00
submit alice -N running -pe smp 2 -l h_rt=3600,h=node1 wait.sh
submit alice -N running -pe smp 2 -l h_rt=3600,h=node2 wait.sh
await_state 1 r; await_state 2 r
submit alice -N wide -R y -pe smp 4 -t 1-2 wait.sh
submit alice -N long -l h_rt=7200 wait.sh
considered -l h_rt=60
run places
