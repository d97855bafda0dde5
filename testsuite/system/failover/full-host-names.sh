# Where only full host names resolve, those are what jobs and act_qmaster get; and expressions may have them.
# shellcheck source=testsuite/lab/faults.sh
source "${BASH_SOURCE[0]%/*}/../../lab/faults.sh"
printf '127.0.0.1 localhost\n192.0.2.1 master master.adm.test\n192.0.2.11 node1.hpc.test\n192.0.2.12 node2.hpc.test\n' >/srv/lab/hosts
hostname master.adm.test
for node in node1 node2; do on_host $node hostname $node.hpc.test; done
restart_nodes
file job.sh <<'END'
#!/bin/sh
#$ -cwd -j y -o on.$HOSTNAME -pe mpi 8 -masterq all.q@node1.hpc.test
echo "$HOSTNAME $SGE_O_HOST"
cat "$PE_HOSTFILE"
PATH=$SGE_O_PATH
qrsh -inherit node2.hpc.test 'echo $HOSTNAME'
END
submit alice -sync y job.sh
run cat on.node1.hpc.test
for expression in '!node1.hpc.test' 'node1.hpc.test|node2.hpc.test' '*.hpc.test&!NODE[!1].hpc.test'; do
  run qselect -l "h=$expression"
  run qselect -q "all.q@($expression)"
done
printf '{\nname closed\nenabled true\nlimit hosts {*1.hpc.test} to slots=0\n}\n' >rules
quietly qconf -Arqs rules
check "the quota holds" "! alice qsub -w v -l h=node1 -b y true"
run alice qsub -w v -l h=node2 -b y true

add_shadow node2
quietly on_host node2 "$common/sgemaster" -migrate
run acting_master
await all_hosts_report
run qconf -sel
