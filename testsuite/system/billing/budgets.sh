# A budget holds jobs back, agrees with qacct, and outlasts a crash and a rotation.
# shellcheck source=testsuite/system/billing/billing.bash
source "${BASH_SOURCE[0]%/*}/billing.bash"
write_shared_wait_script
log_mailer_arguments
add_project ocean
why() { MASK='/budget/!d; s/and [0-9.]+ is left/and N is left/' run qstat -why "$1"; }
finish() { for job; do touch "release.$job" && await_gone "$job"; done; }

echo '== the object'
printf 'name ocean\nprojects ocean\nusers NONE\namount 10000\nperiod year\nmail pi@example.org\n' >ocean
run qconf -Abudget ocean
run qconf -sbudget ocean
for change in 'amount 1,000' 'amount -5' 'period week' 'projects nosuch' 'users @nosuch' 'users {*}' 'users @defaultdepartment' 'mail -oQ'; do
  cp ocean bad && set_keys bad "${change% *}" "${change#* }"
  echo "$change: $(qconf -Mbudget bad 2>&1 | tail -n 1)"
done
run alice qconf -dbudget ocean
run qconf -dprj ocean

echo '== without rates nothing starts'
alice qsub -P ocean -l h_rt=4000 wait.sh >/dev/null
considered
why 1
run qquota -budget
printf 'slots 3600\nslots 36 queues=cheap.q\n' >"$common/rates"
await_state 1 r

echo '== claims'
bob qsub -P ocean -l h_rt=4000 -t 1-2 wait.sh >/dev/null
await_state 3 'r qw'
considered
why 3
MASK='/budget/!d' run qstat -why -g c
MASK='/budget/!d; s/.* its/its/' run qstat -start -u bob
check 'spent and claimed are the two limits' '(($(budget_figure ocean left | cut -d. -f1) == 2000))'
alice qsub -P ocean -pe mpi 1-4 -l h_rt=900 wait.sh >/dev/null
await_state 5 r
echo "a range takes the slots that are covered: $(qstat -u alice | awk '$1 == 5 { print $9 }')"
add_queue cheap.q seq_no 9 hostlist node2 slots 1
await_state 3 'r r'
echo "a job goes where it is covered: $(qstat -u bob | awk '$NF == 2 { print $8 }')"
crash_and_restart_qmaster
check 'the claims outlast a crash' '(($(budget_figure ocean left | cut -d. -f1) == 160))'
quietly qmod -d cheap.q
alice qsub -P ocean -l h_rt=3000 wait.sh >/dev/null
considered
finish 1
await_state 6 r
finish 3 5 6

echo '== the figures are those of qacct'
check 'as they were kept up' 'agrees ocean -P ocean'
for name in accounting accounting.jsonl; do mv "$common/$name"{,.1} && gzip "$common/$name.1"; done
alice qsub -sync y -P ocean -o /dev/null -j y -b y sleep 2 >/dev/null
crash_and_restart_qmaster
check 'after a rotation and a crash' 'agrees ocean -P ocean'
echo 'slots 7200' >"$common/rates"
await 'agrees ocean -P ocean'
echo 'slots cheap' >"$common/rates"
await 'qquota -budget 2>&1 | grep "line 1"'
echo 'slots 7200' >good
check 'a bad line leaves the last good rates' "holds \"t['cost'] == \$(budget_figure ocean spent)\" -report -P ocean -rates good" 2>/dev/null
cp good "$common/rates"
await '! qquota -budget 2>&1 | grep "line 1"'

echo '== a job without a limit, and the mail'
quietly qconf -mattr budget amount "$(($(budget_figure ocean spent | cut -d. -f1) + 6))" ocean
alice qsub -P ocean wait.sh >/dev/null
await_state 9 r
await 'grep 100% /srv/lab/letters'
alice qsub -P ocean wait.sh >/dev/null
crash_and_restart_qmaster
considered
why 10
run states 9
run cat /srv/lab/letters
check 'others are not held back, nor shown it' 'bob qsub -sync y -o /dev/null -j y -b y true && add_budget own 5 users alice &&
  ! bob qquota -budget | grep ^own && alice qquota -budget | grep ^own'
quietly qconf -dbudget ocean,own
await_state 10 r

echo '== imported records, host groups and a limit of 0'
printf 'group_name @dear\nhostlist node2\n' >group && quietly qconf -Ahgrp group
printf 'slots 3600\nslots 7200 hosts=@dear\n' >"$common/rates"
add_budget carols 50 users carol period none
before=$(budget_figure carols spent)
run qconf -dhgrp @dear
awk -F: -v OFS=: '{ $2 = "node1"; $4 = "carol"; $6 = 999; $10 = $11 - 100; print; exit }' <(grep -v '^#' "$common/accounting") >foreign
quietly qconf -Aacct foreign
check 'they count at once' "awk \"BEGIN { exit !(\$(budget_figure carols spent) == $before + 100) }\""
job=$(carol qsub -terse -notify -l h_rt=0 wait.sh)
await_gone "$(bob qsub -terse -p -1023 -o /dev/null -j y -b y true)"
run states "$job"

echo '== a job that costs more on two hosts than on one'
add_complex 'card card INT <= YES HOST 0 0'
for host in node1 node2; do quietly qconf -mattr exechost complex_values card=1 $host; done
quietly qdel -u '*'
drained
printf 'slots 3600\ncard 36000\n' >"$common/rates"
quietly qconf -dbudget carols
await all_hosts_report
add_project wide
add_budget wide 2000 projects wide
job=$(alice qsub -terse -P wide -pe mpi 5-6 -l h_rt=100,card=1 wait.sh)
considered
why "$job"
MASK='/budget/!d' run qstat -why -g c
MASK='/budget/!d; s/.* its/its/' run qstat -start -u alice
MASK='/budget/!d' run qalter -w p "$job"
quietly qconf -mattr budget amount 2500 wide
await_state "$job" r
await 'qacct -statement owner -P wide -o bills && grep charge bills/alice.csv'
MASK='s/,,2[^,]*,charge/,,NOW,charge/; s/,[0-9]+\.[0-9]+/,N/g; /,waste,/d' run cat bills/alice.csv
