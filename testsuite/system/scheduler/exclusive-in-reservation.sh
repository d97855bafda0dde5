# Exclusive jobs need an exclusive advance reservation, and take turns in it.
write_wait_script
quietly qconf -au alice arusers
add_complex 'exclusive excl BOOL EXCL YES YES 0 0'
quietly qconf -rattr exechost complex_values exclusive=true node1 node2
quietly alice qrsub -d 3600 -pe smp 2 -q all.q@node1
quietly alice qrsub -d 3600 -pe smp 2 -q all.q@node2 -l excl=true
await 'qrstat -u alice | grep -c " r " | grep -qx 2'
submit alice -ar 2 -pe smp 1 -l excl=true wait.sh
submit alice -ar 2 -pe smp 1 -l excl=true wait.sh
considered
run jobs_now
quietly qdel 1
await_state 2 r
run jobs_now
run alice qsub -ar 1 -pe smp 1 -l excl=true wait.sh
