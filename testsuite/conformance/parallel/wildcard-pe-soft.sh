# Among the PEs that a pattern names, the one that meets the soft requests wins.
write_wait_script
set_sched queue_sort_method seqno weight_urgency 0
set_queue seq_no "0,[node1=1],[node2=2]"
for rack in 1 2; do
  qconf -sp smp | sed "s/^pe_name .*/pe_name rack$rack/" >pe.conf
  quietly qconf -Ap pe.conf
done
set_queue pe_list 'NONE,[node1=rack1],[node2=rack2]'
for host in node1 node2; do submit alice -pe 'rack*' 2 -soft -l h=$host wait.sh; done
await_state 1 r; await_state 2 r
run places
