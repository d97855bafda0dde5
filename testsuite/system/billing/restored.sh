# After a restore a budget has what was spent since the backup, once, and the claim of the job that still runs.
# shellcheck source=testsuite/system/billing/billing.bash
source "${BASH_SOURCE[0]%/*}/billing.bash"
write_shared_wait_script
add_project ocean
echo 'slots 3600' >"$common/rates"
add_budget ocean 10000 projects ocean
spend() { alice qsub -sync y -P ocean -o /dev/null -j y -b y sleep 2 >/dev/null; }

spend
ends=$(alice qsub -terse -P ocean -l h_rt=3000 wait.sh)
stays=$(alice qsub -terse -P ocean -l h_rt=3000 wait.sh)
await_state "$ends" r
await_state "$stays" r
quietly installer master -bup BACKUP_DIR=/srv/backup
spend
touch "release.$ends"
await_accounted "$ends"
quietly "$common/sgemaster" stop
quietly installer master -rst BACKUP_DIR=/srv/backup
quietly "$common/sgemaster" start
await all_hosts_report
await_gone "$ends"
ended=$(qacct -report -ended -columns cost | awk '$1 == "TOTAL" { print int($2) }')
check 'only the job that runs has a claim' '((ended >= 4 && $(budget_figure ocean left | cut -d. -f1) == 7000 - ended))'
touch "release.$stays"
drained
check 'each job is billed once' "holds \"t['jobs'] == 4\" -report"
check 'the budget agrees with qacct' 'agrees ocean -P ocean'
