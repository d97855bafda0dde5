# Jobs end, start and are deleted while their hosts, queue and complexes are replaced. The sanitizers run this too.
add_complex 'seat seat INT <= YES YES 0 0'
set_queue slots 8
first=$(qmaster_pid)
edit() {
  for host in node1 node2; do
    qconf -rattr exechost complex_values "seat=$((8 + $1))" $host
    qconf -rattr exechost usage_scaling "cpu=$1" $host
  done
  qconf -mattr queue seq_no "$1" all.q
}
for round in 1 2 3 4 5 6; do
  edit "$round"
  alice qsub -l seat=1 -pe smp 1 -t 1-4 -o /dev/null -j y -b y 'while :; do sleep 0.1; done'
  await "[[ \$(qstat -u alice -s r | grep -c '^ *$round ') == 4 ]]"
  edit 7
  qdel -f "$round" -t 1
  qconf -dattr exechost complex_values seat node1 node2
  qdel "$round"
  edit 8
  await "! qstat -j $round"
done >/dev/null 2>&1
check 'the same qmaster still runs' 'kill -0 "$first" && qconf -sh'
check 'and each task has a record in its queue' '[[ $(grep -c "^all.q:node[12]:" "$SGE_ROOT/default/common/accounting") == 24 ]]'
