# Running the installers again changes nothing, and jobs stay.
everything() { qconf -sconf global node1 && qconf -sq all.q && qconf -shgrp @allhosts && cksum "$SGE_ROOT"/default/common/{cluster_key,bootstrap}; }
echo 'max_u_jobs 7' >node1 && qconf -Aconf node1 2>/dev/null
qconf -dattr hostgroup hostlist node2 @allhosts >/dev/null
alice qsub -h -b y true >/dev/null
everything >before
printf 'SGE_QMASTER_PORT=7000\r\nEXECD_SPOOL_DIR_LOCAL=/tmp/other\r\nSGE_ENABLE_SMF=false\r\n' >answers
check 'install_qmaster succeeds' '"$SGE_ROOT/install_qmaster" -auto answers'
check 'install_execd succeeds' 'on_host node1 "$SGE_ROOT/install_execd" -auto "$PWD/answers" && on_host node2 "$SGE_ROOT/install_execd" -auto "$PWD/answers"'
check 'the cell is as it was' 'everything | cmp - before'
check 'the job is still there' '[[ $(states 1) == hqw ]]'
