# To a command, | ! & and parentheses in a job's name are text. In a dependency they are operators.
for name in sp 'sp|x' '!a' 'b(1)' b1; do submit alice -h -N "$name" -b y true; done
submit alice -N last -hold_jid 'b1|sp' -b y true
detail 6 'jid_predecessor_list:'
run alice qalter -A lab 'sp|x'
run alice qdel 'sp|*'
run alice qdel '!a'
run alice qdel 'b(1)'
run alice qdel 's*|b*'
run alice qstat -j 'sp|b1'
qstat -u alice | awk 'NR > 2 { print $1, $3 }'
