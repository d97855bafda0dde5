# An alias, a full name or an address means its host to every command, and host_aliases can be added under running jobs.
{ sed 's/ node2$/ node2 n2/' /srv/lab/hosts && echo '192.0.2.50 gate.example.org gate door'; } >hosts
cat hosts >/srv/lab/hosts
names=$SGE_ROOT/default/common/host_names
await "grep 'node2 execution' $names"
for name in n2 192.0.2.12 NODE2.example.org n2.example.org; do
  echo "$name: $(qselect -q "*@$name") $(qselect -l "h=$name") $(qselect -l "h=!$name") $(qhost -h $name | awk 'END { print $1 }')" \
    "$(qconf -se $name | head -n 1) $(qconf -sq all.q@$name | grep ^hostname)" | tr -s ' '
done
run qmod -d all.q@n2
run qmod -e all.q@192.0.2.12
quietly qconf -aattr queue slots '[n2=3]' all.q
quietly qconf -mattr queue seq_no 7 all.q@192.0.2.12
quietly qconf -mattr exechost complex_values h_vmem=9G n2
only 'slots|seq_no' qconf -sq all.q
printf 'group_name @some\nhostlist n2\n' >group
quietly qconf -Ahgrp group
quietly qconf -aattr hostgroup hostlist 192.0.2.11 @some
run qconf -shgrp @some
run qconf -as door
run env SGE_HOST_LOOKUP=false qconf -as door
run qconf -ds gate

quietly alice qsub -h -l h=node1 -o /dev/null -j y -b y true
quietly alice qalter -mods l_hard h n2 1
quietly alice qalter -q all.q@n2 1
detail 1 hard
quietly alice qrls 1
await_accounted 1
check 'qacct finds it by the alias' 'qacct -h n2 | grep ^node2 && qacct -q all.q@n2 -j 1'

file jsv.sh <<'END'
#!/bin/bash
jsv_on_start() { :; }
jsv_on_verify() { jsv_sub_add_param l_hard hostname n2 && jsv_correct; }
. "$SGE_ROOT/util/resources/jsv/jsv_include.sh"
jsv_main
END
set_conf jsv_url /srv/home/alice/jsv.sh
quietly alice qsub -o /dev/null -j y -b y 'until [ -e go ]; do sleep 0.1; done'
set_conf jsv_url none
await_state 2 r
run places

# The master has its rights under two names, and node2 gets a new first one.
quietly qconf -as head-int
quietly qconf -ds master
await "! grep 'master submit' $names"
printf 'head-int master\nnode2-int,node2  # the fast network\nnode1 node2\n' >"$SGE_ROOT/default/common/host_aliases"
restart_nodes
pid=$(qmaster_pid)
kill "$pid"
await "! kill -0 $pid"
rm "$names"
start_qmaster
await '! qselect -qs u | grep -q @'
run places
touch go
accounted 2 'hostname|failed|exit_status'
run alice qsub -sync y -l h=node2-int -o /dev/null -j y -b y true
run qconf -sel
check 'the line that joins two hosts is logged' 'grep "node1 and node2" "$SGE_ROOT/default/spool/qmaster/messages"'
check 'the master is still an admin host' 'qconf -as other'
