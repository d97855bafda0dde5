# Ranges and groups in the other commands, and what else the history has.
history_of() { qconf -shistory "$@" | cut -d' ' -f3-; }
hosts() { echo "$* $(qhost -h "$@" | awk 'NR > 3 { print $1 }' | xargs)"; }
hosts 'node[2,10-16]'
hosts 'node[10-16]' 'node[1,3]'
hosts @allhosts
run qmod -d 'all.q@node[1,10-16]'
printf '{\nname few\nenabled true\nlimit hosts {node[2,10-16]} to slots=1\n}\n' >few && quietly qconf -Arqs few
write_wait_script
alice qsub -l 'h=node[2,10-16],h_rt=100' wait.sh >/dev/null
await_state 1 r
run qquota -u alice -h 'node[2-16]'
run qquota -u alice -h 'node[10-16]'
quietly qconf -cq all.q@node2
await_accounted 1
for hosts in 'node[2,10-16]' 'node[10-16]' @allhosts; do
  echo "$hosts $(qacct -j -h "$hosts" 2>&1 | grep -c ^jobnumber) $(qacct -j -q "all.q@$hosts" 2>&1 | grep -c ^jobnumber)"
done
quietly qresub -failed -h u 1
quietly qconf -clearusage
quietly qconf -ks
quietly qconf -at scheduler
history_of job cluster
history_of scheduler | tail -n 2
