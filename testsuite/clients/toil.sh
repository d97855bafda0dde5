# shellcheck shell=bash disable=SC2016
# Toil runs a tree of jobs, learns of a failure from qacct, and cancels a job that takes too long.
cp "${BASH_SOURCE[0]%/*}/toil_flow.py" .
flow() {
  TOIL_GRIDENGINE_PE=smp alice /usr/bin/python3 toil_flow.py "$1" "store.$1" --batchSystem grid_engine --retryCount 0 \
    --statePollingWait 1 --workDir "$PWD" --defaultMemory 2G --defaultDisk 1M "${@:2}" 2>"log.$1" || tail -n 40 "log.$1"
}
flow tree
flow broken
grep -o -m 1 'Job failed with exit value [0-9]*' log.broken
flow endless --maxJobDuration 5 --rescueJobsFrequency 1
drained
