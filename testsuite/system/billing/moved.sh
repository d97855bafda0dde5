# Bills and budgets go along when a cluster is saved, and loaded into one that has neither them nor its history.
# shellcheck source=testsuite/system/billing/billing.bash
source "${BASH_SOURCE[0]%/*}/billing.bash"
PATH=$SGE_ROOT/util/upgrade_modules:$PATH
bill() { qacct -report owner,host -columns jobs,slot_hours,lic_hours,cost -fmt csv 2>&1; }
add_complex 'lic lic INT <= YES YES 0 0'
quietly qconf -mattr exechost complex_values lic=99 global
printf 'slots 3600\nlic 36000\n' >"$common/rates"
add_budget alices 100000 users alice
alice qsub -sync y -pe mpi 6 -l lic=2 -o /dev/null -j y -b y sleep 2 >/dev/null
drained
await "holds \"t['jobs'] == 1 and t['cost'] >= 252\" -report"
bill >before
spent=$(budget_figure alices spent)
quietly save_sge_config.sh saved
echo 'admin_user none' >saved/cell/bootstrap

quietly qconf -dbudget alices
rm "$common"/{rates,accounting,accounting.jsonl}
for load in first second; do
  quietly load_sge_config.sh saved
  check "after the $load load the bill is the same, on each host" 'bill | diff before -'
  check 'and so is the budget' "[[ \$(budget_figure alices spent) == $spent ]]"
done
run cut -d, -f1-3 before
