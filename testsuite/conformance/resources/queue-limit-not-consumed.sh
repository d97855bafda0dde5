# A queue's limit is for each slot, even if the resource is a consumable; only complex_values are used up.
qconf -sc | sed 's/^h_vmem .*/h_vmem h_vmem MEMORY <= YES YES 0 0/' >complex.conf
quietly qconf -Mc complex.conf
set_queue hostlist node1
set_queue h_vmem 2G
set_queue pe_list smp
write_wait_script
settled() { considered && jobs_now && MASK='/h_vmem=/!d' run qstat -F h_vmem; }
clear_up() { quietly qdel -u alice && drained; }
for request in 2G 2G 3G 1G; do submit alice -l h_vmem=$request wait.sh; done
settled
clear_up
submit alice -l h_vmem=2G -pe smp 3 wait.sh
settled
clear_up
for values in 'queue complex_values h_vmem=5G all.q' 'exechost complex_values h_vmem=3G node1'; do
  echo "-- $values"
  # shellcheck disable=SC2086
  quietly qconf -rattr $values
  for request in 3G 2G 2G 2G; do submit alice -l h_vmem=$request wait.sh; done
  settled
  clear_up
done
