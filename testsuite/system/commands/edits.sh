# qconf's attribute options and files. But for "modified" after a change of nothing, this is what 8.1.9 prints.
show() { qconf "$1" "$2" | grep -E "^($3) "; }
run qconf -mattr exechost complex_values mf=1G node1
run qconf -mattr exechost complex_values mem_free=2G,slots=3 node1
run qconf -aattr exechost complex_values s=4 node1
run qconf -dattr exechost complex_values h_rt=1 node1
run show -se node1 complex_values
run qconf -aattr queue pe_list smp all.q
quietly qconf -mattr queue slots 2 all.q@node2
quietly qconf -rattr queue slots 7 all.q
quietly qconf -rattr queue owner_list alice,bob all.q
run show -sq all.q 'slots|owner_list'
run qconf -purge queue h_rt all.q@node2
quietly qconf -mattr queue slots 1 all.q@master
run qconf -sds

add_project genome
run qconf -mattr project fshare 4 genome
run qconf -aattr userset entries alice,bob arusers
run show -su arusers entries
run qconf -ah master
run show -se template hostname
check 'the template has the usual PEs' 'qconf -sq | grep "^pe_list  *make smp mpi$"'

qconf -sq all.q | grep -v '^h_rt' >short
run qconf -Mq short
{ qconf -sq all.q && echo 'slots 3'; } >twice
run qconf -Mq twice
qconf -sc >same
run qconf -Mc same
for columns in 'INT <= YES NO 5' 'INT <= FORCED YES 1' 'INT <= NO YES 0' 'BOOL <= YES NO 0'; do
  { cat same && echo "odd odd $columns 0"; } >odd
  run qconf -Mc odd
done
qconf -sconf | sed 's|^jsv_url .*|jsv_url /nosuch|' >global
run qconf -Mconf global
: >empty
run qconf -Mrqs empty
quietly qconf -dh node1
run on_host node1 qmod -d all.q
