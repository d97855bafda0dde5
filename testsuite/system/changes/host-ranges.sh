# A range, a wildcard or a group stands wherever qconf takes a host.
export SGE_HOST_LOOKUP=false SGE_SINGLE_LINE=1
printf 'group_name @rack\nhostlist n[08-11], r[1-2]n[1,3].example.org\n' >group
quietly qconf -Ahgrp group
run qconf -shgrp @rack
quietly qconf -aattr hostgroup hostlist 'n1,n[01-02]' @rack
quietly qconf -dattr hostgroup hostlist 'r2*' @rack
run qconf -shgrp_resolved @rack
add_queue rack.q hostlist @rack slots '1,[n[01-02]=2],[@rack=3]'
run qconf -mattr queue slots 8 'rack.q@n[09-16]'
quietly qconf -mattr queue seq_no 5 rack.q@@rack
quietly qconf -mattr queue seq_no '[r1*=6]' rack.q
only 'slots|seq_no' qconf -sq rack.q
quietly qconf -purge queue slots 'rack.q@n[02,10-11]'
only slots qconf -sq rack.q
run qconf -mattr exechost complex_values slots=4 'n[01-08]' 'n0[1-2]'
run qconf -dry -dattr exechost complex_values slots 'n0[135]'
only hostname qconf -se 'n[10-16],@allhosts'
run qconf -mattr exechost complex_values slots=4 'x[01-08]'
run qconf -as 'login[1-2]' 'r1*'
run qconf -ds 'login[1-9]' @rack
run qconf -ah @allhosts 'n[16-01]'
run qconf -ah 'n[1-999999]'
run qconf -de 'r2n[1-3]'
run qconf -de 'n[16-01]'
for host in n08 n09 n10; do echo 'load_report_time 9' >$host && quietly qconf -Aconf $host; done
run qconf -sconf 'n[08-09]'
run qconf -dconf '*'
run qconf -me 'n[08-09]'
run qconf -cq 'rack.q@n[1,09-10]'

run qselect -q 'rack.q@n[01,09-10]'
run qselect -q '*@n[1-3]'
run qselect -l 'h=n[08-10]&!n09'
run alice qsub -w v -q 'all.q@node[2,10-16]' -b y true
run alice qsub -w v -q 'all.q@node[10-16]' -b y true
check 'the recipe' "qconf -aattr hostgroup hostlist 'node[01-16]' @allhosts &&
  qconf -mattr exechost complex_values h_vmem=256G 'node[01-16]' && qconf -mattr queue slots 32 'all.q@node[01-08]'"
only slots qconf -sq all.q
run qconf -ke 'node[2-9]'
