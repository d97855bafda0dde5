# nodes: 4
# $round_robin goes evenly over the hosts that can take the job, also if the first host cannot.
printf '%s\n' 'pe_name turns' "allocation_rule \$round_robin" 'slots 99' {,x}'user_lists NONE' {start,stop}'_proc_args NONE' \
  'control_slaves FALSE' 'job_is_first_task TRUE' 'urgency_slots min' 'accounting_summary FALSE' 'qsort_args NONE' >pe
quietly qconf -Ap pe
set_queue pe_list turns
set_sched queue_sort_method seqno
add_complex 'card card INT <= YES YES 0 0'
for n in 1 2 3 4; do
  quietly qconf -aattr queue seq_no $n all.q@node$n
  quietly qconf -rattr exechost complex_values card=$((n == 1 ? 1 : 4)) node$n
done
write_wait_script
submit alice -l card=1,h=node1 wait.sh
await_state 1 r
file hosts.sh <<'END'
#!/bin/sh
#$ -cwd -j y -o hosts.$JOB_ID
cut -d' ' -f1,2 $PE_HOSTFILE
END
job=1
for request in '2' '3' '4' '7' '2 -masterq all.q@node3' '3 -masterq all.q@node3' '4 -masterq all.q@node4'; do
  # shellcheck disable=SC2086
  submit alice -sync y -l card=1 -pe turns $request hosts.sh
  sort hosts.$((++job))
done
