# Each change is in the history once, with both values; and the history outlasts a crash, a restore and a failover.
# shellcheck source=testsuite/lab/faults.sh
source "${BASH_SOURCE[0]%/*}/../../lab/faults.sh"
history_of() { echo "== $*" && qconf -shistory "$@" | cut -d' ' -f3-; }
quietly qconf -am bob
{
  bob qconf -mattr queue h_rt 2:00:00 all.q
  bob qconf -mattr queue h_rt 2:00:00 all.q
  bob qconf -mattr queue slots 2 'all.q@node[1-2]'
  bob qconf -mattr queue slots many all.q
  bob qconf -dry -mattr queue slots 9 all.q
  alice qconf -mattr queue slots 9 all.q
  bob qconf -mattr exechost complex_values slots=8 node1
  bob qconf -au alice,carol staff
  bob qconf -du carol staff
  bob qconf -dul staff
  bob qconf -ao carol
  bob qconf -as node9
  bob qconf -astnode /default=10
  bob qconf -mstnode /default=20
  bob qconf -dstree
  printf '{\nname few\nenabled true\nlimit users {*} to slots=4\n}\n' >few && bob qconf -Arqs few
  bob qconf -mattr resource_quota limit slots=6 few/1
  echo 'scratch scr MEMORY <= YES NO 0 0' | cat <(qconf -sc) - >complexes && bob qconf -Mc complexes
  { qconf -sconf node2 && echo 'load_report_time 0:0:7'; } >node2 && bob qconf -Mconf node2
  qconf -ssconf | sed 's/^maxujobs.*/maxujobs 50/' >scheduler && bob qconf -Msconf scheduler
  qconf -sconf | sed 's/^max_jobs.*/max_jobs 9000/' >global && bob qconf -Mconf global
} >/dev/null 2>&1
history_of -u bob
history_of -u bob node2
history_of -u 'b*' all.q
history_of -u bob -since 1h 'all.q@node[1,5-10]' userset
history_of -since 2099-01-01
check 'the recipes' 'qconf -shistory -since 2d all.q | grep h_rt && qconf -shistory -u bob -fmt json | grep h_rt && qconf -shistory node2 | grep slots'
run qconf -shistory -since 30m

write_wait_script
alice qsub -h -N first -v TOKEN=old -b y true >/dev/null
alice qsub -h -t 1-9 -b y true >/dev/null
alice qsub -r y wait.sh >/dev/null
await_state 3 r
{
  alice qalter -N own 1
  carol qalter -N $'second' -l h_rt=60 -v TOKEN=secret -ac $'note=two\nlines\033[2J' -a 209901020304 1
  carol qalter -P none-such 1
  carol qhold -h o 1 2.3-5
  carol qhold -h o 1
  carol qrls -h uo 2.4
  carol qmod -sj 3
  carol qmod -usj 3
  carol qmod -rj 3
  bob qresub -h u 1
  carol qdel 1 2 3
  quietly qconf -au alice arusers
  alice qrsub -a 209901020304 -d 60 && bob qrdel 1
} >/dev/null 2>&1
history_of job reservation
history_of 2
check 'no value of a variable is kept' '! qconf -shistory -fmt json | grep secret'
alice qconf -shistory -fmt json -u bob node9 | sed 's/"time": [0-9]*/"time": T/'

qconf -shistory -u root,bob,carol >before
same='qconf -shistory -u root,bob,carol | cmp - before'
kill_on master qmaster
spooltool dump >text && quietly spooltool load text
start_qmaster
check 'it is the same after a crash, a dump and a load' "$same"
add_shadow node1 2
qconf -shistory -u root,bob,carol >before
status_on() { echo "$* $(on_host "$1" "$common/sgemaster" "${@:2}" status | cut -d, -f1 | xargs; exit "${PIPESTATUS[0]}"): $?"; }
status_on master
status_on master -shadowd
status_on node1
status_on node1 -qmaster
kill_on master qmaster
status_on master
await '[[ $(acting_master) == node1 ]] && qconf -sh'
status_on node1
status_on master
check 'and after a failover' "$same"
set_conf qmaster_params HISTORY_ENTRIES=4
await '(($(qconf -shistory | wc -l) == 4))'
check 'a lower bound keeps the newest' 'qconf -shistory | grep HISTORY_ENTRIES=4'
