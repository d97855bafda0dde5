# shellcheck shell=bash disable=SC2016
# ipyparallel starts its controller as a job and its engines as an array, and cancels both.
cp "${BASH_SOURCE[0]%/*}/ipyparallel_engines.py" .
PATH=$CONDA_CLIENTS/bin:$PATH alice python ipyparallel_engines.py >said 2>log || tail -n 40 log
cat said
drained
