# shellcheck shell=bash disable=SC2016
# Parsl runs apps in a block that is a job, follows its state, and cancels it.
cp "${BASH_SOURCE[0]%/*}/parsl_apps.py" .
PATH=$CONDA_CLIENTS/bin:$PATH alice python parsl_apps.py >said 2>log || tail -n 40 log
cat said
drained
