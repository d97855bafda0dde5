# shellcheck shell=bash disable=SC2016
# dask-jobqueue starts workers as jobs, computes on them, and cancels them.
cp "${BASH_SOURCE[0]%/*}/dask_cluster.py" .
alice "$CONDA_CLIENTS/bin/python" dask_cluster.py >said 2>log || tail -n 40 log
cat said
drained
