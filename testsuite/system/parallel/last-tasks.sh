# shellcheck shell=bash disable=SC2016
# A task that ends just after its script has succeeded is not killed. One that stays is.
quietly qconf -Ap "$SGE_ROOT/mpi/openmpi.template"
quietly qconf -mattr pe allocation_rule 1 openmpi
quietly qconf -mattr pe accounting_summary FALSE openmpi
set_queue pe_list openmpi
file job.sh <<'END'
$SGE_BINARY_PATH/qrsh -inherit -nostdin -cwd node2 "touch up.$JOB_ID; while kill -0 $$; do sleep 0.02; done; sleep $1" &
until [ -e up.$JOB_ID ]; do sleep 0.05; done
END
for seconds in 0.1 1000; do
  job=$(alice qsub -terse -S /bin/sh -cwd -pe openmpi 2 -masterq all.q@node1 job.sh $seconds)
  await_accounted "$job" 2
  awk -F: -v job="$job" '$6 == job { print $2, $12, $13 }' "$SGE_ROOT/default/common/accounting" | sort
done
