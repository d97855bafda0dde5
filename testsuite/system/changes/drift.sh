# What differs from a saved folder is shown with both values. What is only written otherwise does not differ.
PATH=$SGE_ROOT/util/upgrade_modules:$PATH
common=$SGE_ROOT/default/common
set_queue h_rt 1:00:00
set_queue complex_values h_vmem=1G,slots=4
set_conf execd_params ENABLE_ADDGRP_KILL=true,KEEP_ACTIVE=false max_jobs 1000 load_report_time 0:0:2
printf -- '-l h_rt=60\n-cwd\n' >"$common/sge_request"
quietly save_sge_config.sh -config site
run load_sge_config.sh -drift site

cp -r site typed
set_keys typed/cqueues/all.q h_rt 3600 complex_values 'slots=4, h_vmem=1024M' rerun false
set_keys typed/hostgroups/@allhosts hostlist 'node[2,1]'
set_keys typed/configurations/global execd_params 'KEEP_ACTIVE=FALSE ENABLE_ADDGRP_KILL=TRUE' load_report_time 2
printf '\xef\xbb\xbf# for all\n\n-l   h_rt=60 \n-cwd' >typed/cell/sge_request
find typed -type f -exec sed -i 's/$/\r/' {} +
truncate -s -1 typed/cell/sge_request
run load_sge_config.sh -drift typed

set_queue h_rt 2:00:00
set_conf max_jobs 2000
quietly qconf -mattr queue slots 2 all.q@node2
quietly qconf -ao bob
printf -- '-l h_rt=10\n-cwd\n' >"$common/sge_request"
echo '-u *' >"$common/sge_qstat"
run load_sge_config.sh -n site
run load_sge_config.sh -drift site
run load_sge_config.sh -drift nowhere
echo 'slots many' >>typed/cqueues/all.q
check 'a bad file is an error, not drift' 'load_sge_config.sh -drift typed; (($? == 1))'
quietly load_sge_config.sh site
check 'a file stays without -delete' 'test -e "$common/sge_qstat"'
run load_sge_config.sh -delete site
run load_sge_config.sh -drift site
