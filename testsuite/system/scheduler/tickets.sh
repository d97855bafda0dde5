# Tickets of waiting jobs beside running ones, with users, projects, departments and -js at once. Recorded from 8.1.9.
add_department() { printf 'name %s\ntype DEPT\nentries %s\nfshare %s\noticket %s\n' "$@" >department.conf && qconf -Au department.conf; } >/dev/null 2>&1
job() { as_user "$1" qsub -o /dev/null -j y -b y "${@:2}" sleep 1000 >/dev/null; }
waiting() { qstat -u '*' -s p -ext | awk 'NR > 2 { print $1, $(NF-4), $(NF-3), $(NF-2), $(NF-1) }' | sort -n; }

add_user alice 230 1001; add_user bob 100 700; add_user carol 50 0
add_project ocean 70 300; add_project ice 20 900
add_department physics alice,carol 40 500; add_department biology bob 10 50
set_queue slots 2
set_sched weight_tickets_functional 100003
job alice; job alice -P ocean; job bob -P ice; job carol -js 5
for id in 1 2 3 4; do await_state $id r; done
job alice -P ocean; job alice -P ice -js 10; job bob -P ocean; job alice
job carol -P ice -js 30; job bob; job carol; job alice -js 20
echo 'job otckt ftckt stckt share'
shows '12 229 16207 0 0.16' waiting
set_sched share_functional_shares false
shows '12 229 15400 0 0.13' waiting
set_sched share_functional_shares true max_functional_jobs_to_schedule 3
shows '11 55 4429 0 0.04' waiting
set_sched max_functional_jobs_to_schedule 200 policy_hierarchy FO
shows '12 271 16207 0 0.16' waiting
set_sched report_pjob_tickets false
await "qstat -u '*' -s p | grep '^ *12 0.00000'"

echo 'An inner node is not the root while a job runs outside it.'
set_sched report_pjob_tickets true weight_tickets_functional 0 policy_hierarchy S \
  weight_tickets_share 100003 usage_weight_list cpu=0,mem=0,io=0
printf 'id=%s\nname=%s\ntype=0\nshares=%s\nchildnodes=%s\n' \
  0 Root 1 1,4 1 staff 60 2,3 2 alice 70 NONE 3 bob 30 NONE 4 carol 25 NONE >tree
quietly qconf -Astree tree
quietly qdel 5 6 7 9 11
by_shares() { waiting | cut -d' ' -f1,4; }
shows '8 17647' by_shares
