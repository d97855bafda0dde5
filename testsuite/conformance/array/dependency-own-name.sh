# In qalter, a name does not stand for the job itself. Any job takes -hold_jid_ad NONE.
for _ in $(seq 7); do submit alice -h -N x -t 1-3 -b y true; done
run alice qalter -hold_jid x 7
run alice qalter -hold_jid x 1
run alice qalter -hold_jid_ad 'x*' 7
submit alice -h -N y -hold_jid x -b y true
detail 8 'jid_predecessor_list:'
run alice qalter -hold_jid y 8
check 'qalter takes it' 'alice qalter -hold_jid_ad NONE 8'
run alice qsub -h -hold_jid_ad NONE -b y true
run alice qsub -t 1-3 -hold_jid_ad 8 -b y true
