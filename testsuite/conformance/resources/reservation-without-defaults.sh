# An advance reservation holds no default of a consumable; its jobs draw on the host's capacity.
write_wait_script
set_queue hostlist node1
qconf -sc | sed 's/^h_vmem .*/h_vmem h_vmem MEMORY <= YES YES 1G 0/' >complex.conf
quietly qconf -Mc complex.conf
add_complex 'seats seats INT <= YES YES 0 0'
quietly qconf -rattr exechost complex_values h_vmem=8G,seats=2 node1
quietly qconf -au alice arusers
quietly alice qrsub -d 3600 -pe smp 3
await 'qrstat -u alice | grep -q " r "'
MASK='/h_vmem=/!d' run qstat -F h_vmem
quietly alice qsub -ar 1 -pe smp 3 -l h_vmem=2G wait.sh
considered
run jobs_now
run alice qsub -ar 1 -pe smp 1 -l seats=1 wait.sh
