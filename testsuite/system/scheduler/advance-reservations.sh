# What an advance reservation keeps others from, and how it is shown. Recorded from 8.1.9.
quietly qconf -au alice arusers
set_sched schedd_job_info true
set_queue seq_no '0,[node2=1]'
set_sched queue_sort_method seqno
run alice qrsub -a 203601010800 -d 10 -pe smp 9
run alice qrsub -a 203601010800 -e 203601010900 -d 10
run alice qrsub -N class -a 203601010800 -d 1:0:0 -l h=node1 -pe smp 4 -m b -M a@b,c -u 'alice,!bob'
MASK='/<group>/d' run qrstat -ar 2 -xml
run qrstat -ar 9 -xml
run qrstat -ar class
run qconf -rattr queue slots 3 all.q
run qconf -dattr queue pe_list smp all.q
run bob qrdel class

alice qsub -N endless -l h=node1 -b y true >/dev/null
await 'qstat -j endless | grep "qc:slots=0.000000 due to a reservation"'
quietly alice qdel endless
run bob qsub -ar 2 -b y true
quietly alice qsub -ar 2 -pe mpi 2 -b y true
quietly qmod -d all.q@node2
run alice qrsub -a 203601010800 -d 10 -l h=node2
quietly qmod -e all.q@node2
quietly qrdel 2 3

echo 'A master that is taken out of turn gets one slot under fill_up.'
quietly qconf -rattr pe allocation_rule "\$fill_up" mpi
alice qsub -pe mpi 3 -masterq all.q@node2 -o /dev/null -j y -b y sleep 1000 >/dev/null
shows 'all.q@node2 0/1/4 -' queue_states
