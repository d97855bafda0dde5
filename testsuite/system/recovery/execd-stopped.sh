# A job that dies of `sgeexecd stop` says so.
# nodes: 1
quietly alice qsub -o /dev/null -j y -b y "touch $PWD/runs; sleep 600"
await 'test -e runs'
quietly on_host node1 "$SGE_ROOT/default/common/sgeexecd" stop
quietly on_host node1 "$SGE_ROOT/default/common/sgeexecd" start
await_accounted 1
qacct -j 1 | grep -E '^(exit_status|end_reason)'
