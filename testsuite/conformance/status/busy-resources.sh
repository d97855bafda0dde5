# qstat -l and qselect -l go by what a queue could offer, and qhost -l by what is free.
add_complex 'card card INT <= YES YES 0 0' 'alone alone BOOL EXCL YES YES 0 0'
quietly qconf -rattr exechost complex_values card=1,alone=true node1
write_wait_script
submit alice -l card=1 wait.sh
await_state 1 r
submit alice -l card=1 wait.sh
for request in card=1 card=2 slots=4 slots=5 alone=true; do
  echo "-- $request"
  echo qselect: "$(qselect -l $request 2>/dev/null | sort | xargs)"
  echo qstat: "$(qstat -u '*' -l $request 2>/dev/null | awk 'NR > 2 { print $1, $5 }' | xargs)"
  echo qstat -f: "$(queue_states -l $request 2>/dev/null | xargs)"
  echo qstat -g c: "$(qstat -g c -l $request 2>/dev/null | awk 'NR > 2 { print $1 }')"
  [[ $request == slots* ]] || echo qhost: "$(qhost -l $request | awk '/^node/ { print $1 }' | xargs)"
done
qconf -sc | sed 's/^h_vmem .*/h_vmem h_vmem MEMORY <= YES YES 0 0/' >complex.conf
quietly qconf -Mc complex.conf
quietly qconf -aattr queue h_vmem 4G all.q@node2
MASK='/h_vmem=/!d' run qstat -F h_vmem
submit alice -l h_vmem=1G,h=node1 wait.sh
submit alice -l h_vmem=1G,h=node2 wait.sh
await_state 3 r
await_state 4 r
MASK='/h_vmem=/!d' run qstat -F h_vmem
