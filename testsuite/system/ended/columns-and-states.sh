# qstat -o prints chosen columns uncut, qdel -s deletes by state, and qlog finds the output of an ended task.
write_wait_script
name=a-long-name-that-is-never-cut-in-any-column
alice qsub -N $name -l h=node1,h_rt=1:00:00 -t 1-2 -o 'log.$HOSTNAME.$TASK_ID' wait.sh >/dev/null
alice qsub -N held -h -t 1-4 -cwd -b y true >/dev/null
alice qsub -N after -hold_jid held -b y true >/dev/null
alice qsub -N stuck -l h=node2 -o /no/such/folder/log -b y true >/dev/null
alice qsub -N late -a 203512312359 -b y true >/dev/null
bob qsub -N bobs -h -b y true >/dev/null
await_state 1 'r r'
await_state 4 Eqw
run alice qstat -o job,name,state,queue,host,slots,limit
run alice qstat -o job,stdout,stderr -j 1,2
run alice qstat -o id,reason -j 2,3,4
run alice qstat -o job,nonsense
check 'the times add up' 'alice qstat -o elapsed,remaining,memory -j 1.1 -fmt json | python3 -c "
import json, sys
(row,) = json.load(sys.stdin)[\"jobs\"]
assert row[\"elapsed\"] + row[\"remaining\"] == 3600, row"'
check 'every column that help lists prints' 'alice qstat -s af -o "$(qstat -o help | cut -d" " -f1 | paste -sd,)" | grep $name'

echo '-- qdel -s'
run alice qdel -s nonsense
run alice qdel -s s
run alice qdel -s r 2
run alice qdel -s Eqw
run alice qdel -s hqw 2.1-2
echo '-- deleting its predecessor first does not save a held job'
run alice qdel -s hqw
run qdel -s p
run alice qdel -s r 1.2
await_state 1 r
run qstat -u '*' -o job,name,state
run alice qdel -s qw,r
await_gone 1

echo '-- qlog'
echo 'echo "out $SGE_TASK_ID"; echo "err $SGE_TASK_ID" >&2' | file job.sh
alice qsub -sync y -N talks -t 1-2 -cwd job.sh >/dev/null
run alice qlog 7.2
run alice qlog -f -e talks.1
run alice qlog 7
run alice qlog 7.3
run bob qlog 7.1
run alice qlog 3
run alice qlog 99

echo '-- no other file passes for its output'
alice qsub -N moved -h -t 1-2 -cwd job.sh >/dev/null
alice qrls 8.1 >/dev/null
await '[[ $(states 8) == hqw ]]'
alice qalter -o other.out -h U 8 >/dev/null
alice qwait 8
run alice qlog 8.1
run alice qlog 8.2
run alice qstat -o job,stdout -j 8
run alice qstat -o job,started,peak -j 7.1

echo '-- the command line comes before a file of defaults'
echo '-s rp -q all.q -o job,owner' >"$SGE_ROOT/default/common/sge_qstat"
run qstat -u bob
run alice qstat -o job,state -j 7
check '-s f' 'alice qstat -s f | grep -w 7.1,2'
check '-j' 'qstat -j 6 | grep ^job_number'
check '-why' 'qstat -why 6 | grep held'
