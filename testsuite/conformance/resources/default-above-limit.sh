# The default of a consumable is not held against the limit of a queue.
write_wait_script
qconf -sc | sed 's/^h_vmem .*/h_vmem h_vmem MEMORY <= YES YES 4G 0/' >complex.conf
quietly qconf -Mc complex.conf
quietly qconf -rattr exechost complex_values h_vmem=16G node1
add_queue small.q hostlist node1 h_vmem 2G
file limit.sh <<'END'
#!/bin/sh
#$ -cwd -j y -o limit -S /bin/sh
ulimit -Hv
exec ./wait.sh
END
submit alice -q small.q limit.sh
considered
run places
run cat limit
MASK='/hc:/!d' run qhost -F h_vmem
