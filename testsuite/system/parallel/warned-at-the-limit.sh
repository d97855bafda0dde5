# The warnings of a parallel job's time limits reach its tasks once, as that of qdel does.
set_queue notify 00:00:03
printf '%s\n' 'pe_name tight' 'slots 99' 'allocation_rule 1' 'control_slaves TRUE' 'job_is_first_task FALSE' >pe
quietly qconf -Ap pe && set_queue pe_list tight
file job.sh <<'END'
#!/bin/bash
#$ -S /bin/bash -cwd -j y -o /dev/null -notify -pe tight 2
for signal in USR1 USR2; do trap "echo $signal >>heard.$JOB_ID.${1:-master}" $signal; done
[[ $1 ]] || for host in node1 node2; do "$SGE_BINARY_PATH/qrsh" -inherit -cwd $host exec "$PWD/job.sh" $host & done
touch "up.$JOB_ID.${1:-master}"
while :; do sleep 0.2; done
END
quietly alice qsub -l s_rt=5,h_rt=7 job.sh
quietly alice qsub job.sh
await 'test -e up.2.node1 -a -e up.2.node2'
quietly qdel 2
drained
grep . heard.*
