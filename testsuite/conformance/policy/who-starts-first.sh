# nodes: 0
# Which jobs get the slots that come free at once, under user and project shares.
for i in 1 2; do
  echo "127.1.0.$i sim$i" >>/etc/hosts
  printf 'hostname sim%s\n' $i >host
  printf '%s NONE\n' load_scaling complex_values user_lists xuser_lists projects xprojects usage_scaling report_variables >>host
  quietly qconf -Ae host
done
set_conf qmaster_params SIMULATE_EXECDS=true
set_queue hostlist 'sim1 sim2'
add_user alice 100; add_user bob 300; add_user carol 10
add_project ocean 70; add_project ice 20
set_sched weight_tickets_functional 10000 max_functional_jobs_to_schedule 6 max_pending_tasks_per_job 4
job() { as_user "$1" qsub "${@:2}" -b y sleep 3600 >/dev/null; }
close() { qmod -d all.q; qdel -u '*'; drained; } >/dev/null
open() {
  qmod -e all.q >/dev/null
  await '(($(qstat -f | grep -c " 0/4/4 ") == 2))'
  echo "$1: $(qstat -u '*' -s r | awk 'NR > 2 { print $1 ($10 ? "." $10 : "") }' | sort -V | xargs)"
}

close
job alice -P ocean -t 1-9; job bob -P ice -t 1-9; job carol -P ocean -t 1-2; job bob -P ocean
open 'arrays count as their first tasks'

close
quietly qconf -duser carol; add_user carol 10 900
for _ in 1 2 3 4; do job alice -P ocean; job bob -P ice; job carol -P ice; done
open 'override tickets lead in the functional line'

close
set_sched weight_tickets_functional 0 weight_urgency 0
job alice; job alice; job alice -pe smp 4; job alice; job alice; job alice
open 'equal hosts are filled in turn'
