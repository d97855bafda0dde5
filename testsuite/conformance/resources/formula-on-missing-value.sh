# A host that lacks a value of load_formula comes last, whatever the sign of its weight.
# nodes: 3
write_wait_script
add_complex 'cost cost INT >= YES NO 0 0'
quietly qconf -mattr exechost complex_values cost=5 node1
quietly qconf -mattr exechost complex_values cost=2 node3
set_queue slots 1
job=0
for formula in cost -cost; do
  set_sched load_formula $formula queue_sort_method load
  only load_formula qconf -ssconf
  for _ in 1 2 3; do
    submit alice wait.sh
    await_state $((++job)) r
  done
  run places
  quietly qdel -u alice
  drained
done
