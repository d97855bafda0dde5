# A shadow that takes over has the same claims and spending, and sends no letter twice.
# shellcheck source=testsuite/system/billing/billing.bash
source "${BASH_SOURCE[0]%/*}/billing.bash"
write_shared_wait_script
log_mailer_arguments
add_shadow node1 2
add_project ocean
echo 'slots 3600' >"$common/rates"
add_budget ocean 10000 projects ocean
add_budget small 1 users bob mail pi@example.org

bob qsub -sync y -o /dev/null -j y -b y sleep 2 >/dev/null
await 'grep 100% /srv/lab/letters'
cp /srv/lab/letters sent
first=$(alice qsub -terse -P ocean -l h_rt=6000 wait.sh)
await_state "$first" r
second=$(alice qsub -terse -P ocean -l h_rt=6000 wait.sh)
kill_on master qmaster
await '[[ $(acting_master) == node1 ]]'
await all_hosts_report
considered
run states "$second"
check 'the claim is still there' '(($(budget_figure ocean left | cut -d. -f1) == 4000))'
check 'what was spent before agrees with qacct' 'agrees small -u bob'
touch "release.$first"
await_state "$second" r
touch "release.$second"
drained
check 'and so does a job that ran under both masters' 'agrees ocean -P ocean'
check 'no letter went twice' 'cmp sent /srv/lab/letters'
