# qmaster's clock leaps through a month of simulated jobs, with a new price, a rotation, a crash and more hosts.
# The statements come to the total, and a budget holds and then begins anew.
# shellcheck source=testsuite/system/billing/billing.bash
source "${BASH_SOURCE[0]%/*}/billing.bash"
set_conf qmaster_params SIMULATE_EXECDS=true
add_complex 'gpu gpu INT <= YES YES 0 0'
for project in ocean genome capped; do add_project $project; done
add_queue sim.q hostlist "$(seq -s ' ' -f 'sim%.0f' 10)" slots 16 complex_values gpu=4
quietly qconf -dq all.q
printf 'slots 0.0213\nslots 0.0277 from=2024-03-15\ngpu 1.37\nmemory 0.0031\n' >"$common/rates"
add_budget capped 200 projects capped period month
quietly "$common/sgemaster" -qmaster stop
rm -f "$common/capacity"
leap() { printf '%+d\n' $(($1 - $(date +%s))) >/srv/lab/clock.new && mv /srv/lab/clock.new /srv/lab/clock; }
start_in_the_past() {
  PATH=$SGE_ROOT/unsanitized:$PATH LD_PRELOAD=$(echo /usr/lib/*/faketime/libfaketimeMT.so.1) FAKETIME_TIMESTAMP_FILE=/srv/lab/clock \
    FAKETIME_NO_CACHE=1 FAKETIME_DONT_FAKE_MONOTONIC=1 NO_FAKE_STAT=1 sge_qmaster
}
submit_some() {
  local users=(alice bob carol) projects=(ocean ocean genome capped '') shapes=('-t 1-12' '-pe mpi 24' '-pe smp 2 -l gpu=1' '-l h_vmem=3G' '-t 1-3 -l h_vmem=8G')
  for _ in 1 2 3 4; do
    local project=${projects[RANDOM % 5]} seconds=$((RANDOM * 3 + 60))
    # shellcheck disable=SC2086
    as_user "${users[RANDOM % 3]}" qsub -N "step$((RANDOM % 9))" ${project:+-P $project} ${shapes[RANDOM % 5]} -l h_rt=$((seconds + 3600)) -b y sleep $seconds
  done >/dev/null
}
march=$(date -d 2024-03-01 +%s) RANDOM=7
leap $((march - 2 * 86400))
start_in_the_past
await 'qquota -budget | grep " 200.00 .* 0.00"'
for ((step = -4; step < 62; step++)); do
  leap $((march + step * 43200 + 600))
  submit_some
  case $step in
    20) for name in accounting accounting.jsonl; do mv "$common/$name"{,.1} && gzip "$common/$name.1"; done ;;
    30) kill_on master qmaster && start_in_the_past && await 'qquota -budget' ;;
    40) quietly qconf -aattr queue hostlist sim11,sim12 sim.q ;;
  esac
done
check 'the budget has held jobs back' 'qstat -why -g c | grep "budget capped"'
check 'it agrees with qacct, and is kept but for rounding' "holds \"150 < t['cost'] == \$(budget_figure capped spent) <= 200.02\" -report -P capped -b 202403010000"
leap $((march + 31 * 86400 + 7200))
await '(($(budget_figure capped spent | cut -d. -f1) < 50 && $(budget_figure capped claimed | cut -d. -f1) > 0))'
echo 'in April it begins anew'
period=(-b 202403010000 -e 202404010000)
total=$(qacct -report queue "${period[@]}" -columns cost | awk '$1 == "TOTAL" { print $2 }')
for key in project owner; do quietly qacct -statement $key "${period[@]}" -o "bills/$key"; done
quietly qdel -u '*'
drained
check 'the jobs that ran on have not changed the month' "holds \"t['cost'] == $total > 1000 and t['jobs'] > 500 and not d['notes']\" -report \"\${period[@]}\""
run ls bills/project bills/owner
run head -n 1 bills/project/ocean.csv
zcat -f "$common"/accounting{.1.gz,} >all
check 'the statements come to the total, to the cent' '[[ $(python3 "$testsuite/system/billing/month.py" all bills/{project,owner} | xargs) == "$total $total" ]]'
