# The default of a consumable h_vmem is a limit only where some capacity is set.
write_wait_script
qconf -sc | sed 's/^h_vmem .*/h_vmem h_vmem MEMORY <= YES YES 1G 0/' >complex.conf
quietly qconf -Mc complex.conf
quietly qconf -rattr exechost complex_values h_vmem=16G node1
file limit.sh <<'END'
#!/bin/sh
#$ -cwd -j y -o limit.$JOB_ID -S /bin/sh
ulimit -Hv
END
job=0
limit_on() { submit alice -l h="$1" limit.sh; await_gone $((++job)); run cat limit.$job; }
limit_on node1
limit_on node2
set_queue h_vmem 4G
limit_on node2
