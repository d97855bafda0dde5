# A queue is in alarm on a host that does not report the value of a load threshold.
write_wait_script
set_sched queue_sort_method seqno weight_urgency 0
set_queue seq_no "0,[node1=1],[node2=2]"
add_complex 'scratch scratch MEMORY <= YES NO 0 0'
qconf -rattr queue load_thresholds scratch=1G all.q@node1 >/dev/null 2>&1
submit alice wait.sh
await_state 1 r
run places
run queue_states
MASK='/scratch/!d' run qstat -f -explain a
