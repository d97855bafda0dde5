# The order and the choice of qstat's and qhost's lines, and jobs named by an operator, as in 8.1.9.
add_queue a.q seq_no '9,[node2=1]'
add_complex 'lic lic INT <= YES YES 0 0'
quietly qconf -aattr exechost complex_values lic=5 global
submit() { alice qsub -b y "$@" sleep 600 >/dev/null; }
jobs_in() { qstat -u alice "$@" | awk 'NR > 2 { print $1, $5 }'; }
submit -N one -q a.q@node1
submit -N two -q all.q@node1
submit -h -l h=node2
submit -h -l lic=9
submit -h -t 1-3
await_state 1 r
await_state 2 r
run eval "qstat -f | grep -o '^[a-z.]*@node.'"
run jobs_in
run jobs_in -g d
run jobs_in -q '*@node1'
run jobs_in -q '*@node2'
run qstat -pe nosuch
run eval "qstat -g c -q 'a.q@node1' | cut -c 1-10,40-"
run eval "qstat -j 5.2,1,one | grep job_number"
run eval "qhost -q -j -F lic -h node1 node2 | grep -v '^[a-zA-Z-]' | cut -c 1-11,20- | sort -u"

run qmod -sj 'o*'
run qmod -cj 5 5.2
run qalter -p -1 two
run alice qhold nosuch
run qdel -u bob 1
quietly qhold 2
quietly qmod -sq all.q@node1
await_state 2 Sh
set_sched schedd_job_info true
run eval "qstat -j 3 | sed -n '/^scheduling/,\$p'"
