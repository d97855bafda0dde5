# The shipped example builds a cluster of a thousand simulated hosts, which fills, accounts and empties.
quietly "$SGE_ROOT/examples/simulation/thousand-hosts.sh"
set_sched params PROFILE=true
set_conf max_aj_instances 0
alice qsub -q sim.q -t 1-17000 -b y sleep 1000 >/dev/null
await '[[ $(qstat -g c -q sim.q | awk "NR == 3 { print \$3, \$5 }") == "16000 0" ]]'
check 'interactive jobs are refused' 'alice qrsh true 2>&1 | grep -i simulate'
check 'timings are logged' 'grep PROF "$SGE_ROOT/default/spool/qmaster/messages"'
qdel 1 >/dev/null
drained
check 'each run is accounted' '(($(grep -c ^sim.q "$SGE_ROOT/default/common/accounting") == 16000))'
