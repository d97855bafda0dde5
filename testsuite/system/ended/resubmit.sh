# qresub -failed runs just the tasks that failed, with their old range, script and environment, and with changes.
source "${BASH_SOURCE[0]%/*}/../../lab/faults.sh"
file job.sh <<'END'
#$ -cwd -o /dev/null -j y
echo "$SGE_TASK_ID of $SGE_TASK_FIRST-$SGE_TASK_LAST:$SGE_TASK_STEPSIZE $A $B ${#LARGE}" >>ran
[ -e mended ] || [ $((SGE_TASK_ID % 8)) != 3 ]
END
cp job.sh saved.sh
alice qsub -sync y -t 1-20:2 -l h_rt=600,h_vmem=1G -v A=a,B=b,LARGE="$(printf %03000d 0)" job.sh >/dev/null 2>&1
rm job.sh ran
crash_and_restart_qmaster
run bob qresub -failed 1
run alice qresub -failed 1 -l h=node1,arch=none -w e
run alice qresub -failed 1 -l nonsense=1
run alice qresub -failed 77
run alice qresub -failed nobody
run alice qresub -failed 1.5
run alice qresub -failed 1 -h u -l h_vmem=2G -v B=new
run alice qstat -o job,state,requests
run alice qresub -failed job.sh
crash_and_restart_qmaster
alice qrls 2 >/dev/null
run alice qwait job.sh
run sort -n ran
touch mended
run alice qresub -failed job.sh
run alice qwait job.sh
run alice qwait 1
run alice qresub -failed 3
run alice qresub -failed 1.11 -N single
drained

echo '-- a pipeline that goes by numbers'
rm mended ran
first=$(alice qsub -terse -N first -t 1-4 saved.sh | cut -d. -f1)
second=$(alice qsub -terse -N second -t 1-4 -hold_jid_ad_ok "$first" -o /dev/null -j y -b y true | cut -d. -f1)
last=$(alice qsub -terse -N last -hold_jid_ok "$second" -o /dev/null -j y -b y true)
run alice qwait "$first" "$second" "$last"
touch mended
run alice qresub -failed "$last" "$second" "$first"
run alice qwait first second last

echo '-- a rerun mends its batch'
rm mended
alice qsub -sync y -N step -t 1-4 saved.sh >/dev/null 2>&1
touch mended
run alice qresub -failed step
run alice qsub -sync y -hold_jid_ok step -o /dev/null -j y -b y true

echo '-- an array that is still there'
rm mended
job=$(alice qsub -terse -N partly -h -t 1-4 saved.sh | cut -d. -f1)
alice qrls "$job.1-3" >/dev/null
await "[[ \$(states $job) == hqw ]]"
run alice qresub -failed partly -h u
run alice qresub -failed partly
alice qdel partly >/dev/null

echo '-- plain dependencies follow the new numbers too, and tasks that are named apart go together'
first=$(alice qsub -terse -N head -t 1-2 -o /dev/null -j y -b y false | cut -d. -f1)
second=$(alice qsub -terse -N tail -hold_jid "$first" -o /dev/null -j y -b y false)
alice qwait head tail 2>/dev/null
run alice qresub -failed -h u "$second" "$first.1" "$first.2"
detail $((second + 2)) jid_predecessor
run alice qresub -failed head
