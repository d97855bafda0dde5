# At a hard limit a job ends as by qdel, with -notify's warning and the terminate_method; a soft one only warns.
set_queue notify 00:00:03 && set_queue slots 20
file job.sh <<'END'
#!/bin/bash
#$ -S /bin/bash -cwd -j y -o /dev/null
status=$1
heard() { echo "$1" >>"heard.$JOB_ID"; [[ -z $status ]] || exit "$status"; }
for signal in USR1 USR2 TERM; do trap "heard $signal" $signal; done
until [ -e release ]; do sleep 0.2; done
END
printf '#!/bin/sh\necho method >>"heard.$2"\nkill -KILL "-$1"\n' | file method.sh
add_queue timed.q h_rt 2
add_queue soft.q s_rt 2
add_queue signal.q terminate_method SIGTERM
add_queue method.q h_rt 2 terminate_method "$PWD/method.sh \$job_pid \$job_id"
submit alice -q soft.q job.sh
submit alice -q all.q -l h_rt=2 -notify job.sh
submit alice -q timed.q -notify job.sh 99
submit alice -q signal.q -l h_rt=2 job.sh 3
submit alice -q method.q -notify job.sh
submit alice -q all.q -l h_rt=2 -notify -cwd -j y -o /dev/null -b y sleep 100
submit alice -q timed.q -notify job.sh 100
alice qsub -sync y -q timed.q -notify job.sh 0 | tail -n 1
await_accounted 2
await_accounted 5
touch release
for job in $(seq 8); do
  accounted "$job" 'failed|exit_status'
  [[ ! -e heard.$job ]] || uniq "heard.$job"
done
await_state 7 Eqw

echo 'for limit in d s m f t; do ulimit -S -$limit; done; ulimit -H -d' | file floors.sh
quietly alice qsub -sync y -q all.q -S /bin/bash -cwd -j y -o floors -l h_data=4096,h_stack=256,s_rss=512,h_fsize=100,s_cpu=1 floors.sh
run cat floors
