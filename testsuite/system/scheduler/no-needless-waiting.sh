# Jobs that fit, and that 8.1.9 would leave waiting: see doc/compatibility.md.
starts() { alice qsub -now y -o /dev/null -j y "$@" -b y true && drained; }
set_queue hostlist node1
printf '{\nname short\nenabled true\nlimit users * to h_rt=100\n}\n' >rules
quietly qconf -Arqs rules
check 'a parallel job within a quota on h_rt' 'starts -pe mpi 3 -l h_rt=50 && ! starts -pe mpi 3 -l h_rt=200'
add_complex 'token token INT <= NO YES 1 0'
quietly qconf -mattr exechost complex_values token=3 node1
check 'a parallel job with a default that it could not request' 'starts -pe mpi 3 && ! starts -pe mpi 4'
quietly qconf -dattr exechost complex_values token node1
quietly qrsub -a "$(date -d '+1 hour' +%Y%m%d%H%M)" -d 0:5:0 -u alice -pe mpi 4
check 'a job without a limit does not start before a reservation' '! starts'
set_queue h_rt 0:10:0
check "one that its queue's limit ends in time does" starts
