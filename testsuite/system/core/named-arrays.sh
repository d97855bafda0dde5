# A name in -hold_jid_ad stands for many arrays, task by task, across a crash.
# shellcheck source=testsuite/lab/faults.sh
source "${BASH_SOURCE[0]%/*}/../../lab/faults.sh"
waiting() { alice qstat -g d -s hd | awk -v job="$1" '$1 == job { print $NF }' | xargs; }
for _ in $(seq 6); do quietly quick_job -N x -t 1-5 -h; done
quietly quick_job -N x -t 1-5:2 -h
quietly quick_job -N y -t 1-5 -hold_jid_ad x
quietly quick_job -N x -t 1-5 -h
quietly quick_job -N z -t 1-5 -hold_jid_ad x
check 'another range is refused' '! quick_job -t 1-6 -hold_jid_ad x'
check 'a cycle through the name is refused' 'alice qalter -hold_jid_ad z 2 2>&1 | grep "dependency cycle"'
for job in 1 2 3 4 5 6 9; do quietly alice qdel "$job" -t 1-2; done
check 'a task with a step stands for the ids up to the next' '[[ $(waiting 8) == "1 2 3 4 5" ]]'
quietly alice qdel 7 -t 1
await '[[ $(waiting 8) == "3 4 5" && $(waiting 10) == "3 4 5" ]]'
crash_and_restart_qmaster
check 'the others still wait' '[[ $(waiting 8) == "3 4 5" && $(waiting 10) == "3 4 5" ]]'
check 'a job knows its predecessors' 'qstat -j 10 | grep "^ja_ad_predecessor_list: *1,2,3,4,5,6,7,9$"'
check 'and its successors' 'qstat -j 3 | grep "^ja_ad_successor_list: *8,10$"'
quietly alice qdel 1 2 3 4 5 6 7
await '! qstat -j 8'
check 'a later array holds only the later job' '[[ $(waiting 10) == "3 4 5" ]]'
quietly alice qrls 9
drained
check 'all tasks ran' '[[ $(qacct -j 10 | grep -c "^exit_status *0") == 5 ]]'
