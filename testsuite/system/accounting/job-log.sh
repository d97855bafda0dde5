# The job log of jobs that are suspended, deleted or in error, and the record of a queue whose host goes down.
set_conf reporting_params 'accounting=true reporting=true joblog=true'
reporting=$SGE_ROOT/default/common/reporting
submit alice -l h=node1 -b y sleep 1000
await "grep -q :delivered:1: $reporting"
quietly alice qmod -sj 1
quietly alice qmod -usj 1
quietly alice qdel 1
await_gone 1
submit alice -h -t 1 -b y true
quietly alice qdel 2
submit alice -l h=node1 -o /nonesuch/out -b y true
await_state 3 Eqw
quietly qconf -ke node2
await "grep -q ':queue:.*:u$' $reporting"
awk -F: '$2 == "job_log" { print $4, $5, $8, $9, $10, "[" $NF "]" } $2 == "queue" { print $2, $3, $4, $6 }' "$reporting"
